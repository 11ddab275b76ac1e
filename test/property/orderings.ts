/**
 * Three agents and a small recipe under every order of `plan` and `report` deliveries, with any one fault at any
 * point between them. These wait until the explorer picks one. Other packets, and all to a frozen agent, arrive at once. Kernels cannot be
 * copied, so each path is replayed from the start. Two paths have met, and only one goes on, if the fault struck at the
 * same time, the same messages have been delivered and are waiting, and every agent would restart knowing the same.
 */
import { createHash } from "node:crypto";
import { checkPromises } from "../../src/analysis/promises/check.js";
import { describeViolation } from "../../src/analysis/promises/violation.js";
import { compact } from "../../src/kernel/compaction.js";
import { decodePacket, type Packet } from "../../src/protocol/packet.js";
import { World } from "../../src/sim/simulate.js";
import { compileInline } from "../support/compile.js";

const NAMES = ["a", "b", "c"];
const { mission, scenario } = compileInline({
  recipes: "Fork => Goal\nSUBACTIONS: A, B, C\nSUCCEED_WHEN: B * C\nB := A\nC := A",
  mission: {
    goal: "Goal",
    agents: Object.fromEntries(NAMES.map((name, i) => [name, { can: ["A", "B", "C"], costs: { ["CAB"[i]]: 0 } }])),
  },
  scenario: { limit: "60s" },
});
/** The robots are switched on, and have found each other, before the order. */
const ORDER_MS = 300;
/** Long enough for the others to give a robot up, and short enough for it to come back before the verdict. */
const OUTAGE_MS = 1700;
/** Longer than a step takes. */
const DELAY_MS = 1100;

/** Each as the scenario's faults, `atMs` counting from when it strikes. */
const ROBOT_FAULTS = {
  kill: (agent) => [{ kind: "kill", agent }],
  reboot: (agent) => [
    { kind: "kill", agent },
    { kind: "restart", agent, atMs: OUTAGE_MS },
  ],
  crash: (agent) => [
    { kind: "crash", agent },
    { kind: "restart", agent, atMs: 100 },
  ],
  pause: (agent) => [{ kind: "pause", agent, forMs: OUTAGE_MS }],
  unable: (agent) => [{ kind: "unable", agent }],
  cut: (agent) => [{ kind: "cut", agents: [agent], forMs: OUTAGE_MS }],
  mute: (agent) => [{ kind: "mute", agents: [agent], forMs: OUTAGE_MS }],
  deaf: (agent) => [{ kind: "deaf", agents: [agent], forMs: OUTAGE_MS }],
};
export const FAULTS = [
  "none",
  "lose",
  "repeat",
  "delay",
  ...Object.keys(ROBOT_FAULTS).flatMap((kind) => NAMES.map((name) => `${kind}:${name}`)),
];

const hash = (data: Uint8Array | string) => createHash("md5").update(data).digest("base64");

/** The embedded world, with `plan` and `report` packets held back. */
class HeldWorld {
  readonly world: World;
  readonly trace: any[] = [];
  readonly held: { id: string; doomed(): boolean; deliver(): void }[] = [];
  /** Those that must still learn the verdict. */
  readonly unfinished = new Set(NAMES);
  private readonly journals = new Map(NAMES.map((name) => [name, [] as Uint8Array[]]));
  /** In this instant. */
  private delivered: string[] = [];

  constructor() {
    const purposes = new WeakMap<Uint8Array, string>();
    this.world = new World({
      mission,
      scenario,
      seed: 1,
      onEvent: (event) => {
        if (event.kind === "finished") this.unfinished.delete(event.agent);
        if (event.kind !== "sent") this.trace.push(event);
      },
      tap: (agent, _input, _nowMs, effects) => {
        for (const effect of effects) {
          if (effect.kind === "send") purposes.set(effect.bytes, effect.purpose);
          if (effect.kind === "write") this.journals.get(agent)!.push(effect.entry);
        }
      },
    });
    const { radio, schedule, robots } = this.world as any;
    for (const robot of robots.values()) {
      const give = robot.give.bind(robot);
      robot.give = (input) => (input.kind === "order" ? schedule.add(ORDER_MS, () => give(input)) : give(input));
    }
    const send = radio.send.bind(radio);
    radio.send = (from, to, bytes) => {
      if (purposes.get(bytes) === "link") return send(from, to, bytes);
      const { messages } = decodePacket(bytes, schedule.nowMs) as Packet;
      const content = hash(JSON.stringify(messages.filter(({ type }) => type !== "ack")));
      for (const name of to) {
        // A frozen agent does nothing with these until it runs again, and then has them in the order that they came.
        if (robots.get(name).host && !robots.get(name).awake) {
          send(from, [name], bytes);
          continue;
        }
        const doomed = () => !robots.get(name).host || !radio.reaches(from, name);
        const id = `${from}>${name}:${content}`;
        const deliver = () => {
          this.delivered.push(id);
          send(from, [name], bytes);
        };
        this.held.push({ id, doomed, deliver });
      }
    };
  }

  /** Runs until there is something to choose, or else to the end. Time stands still while a packet is held. */
  advance(): boolean {
    const { world, held, unfinished } = this;
    const { schedule } = world;
    const { nowMs } = schedule;
    do {
      // It makes no difference when a packet is lost.
      held.splice(0, held.length, ...held.filter(({ doomed }) => !doomed()));
    } while ((schedule.nextMs === schedule.nowMs || (held.length === 0 && unfinished.size > 0)) && world.advance());
    if (schedule.nowMs !== nowMs) this.delivered = [];
    held.sort((x, y) => (x.id < y.id ? -1 : 1));
    return held.length > 0;
  }

  after(ms: number, act: () => void) {
    this.world.schedule.add(this.world.schedule.nowMs + ms, act);
  }

  state(): string {
    const known = [...this.journals.values()].map((journal) => compact(journal).map(hash).sort());
    return hash(`${this.world.schedule.nowMs} ${known} ${this.delivered.toSorted()} ${this.held.map(({ id }) => id)}`);
  }
}

/** Follows `path`, and then first choices. `arrive` hears of each later branching, and can say that it is not new. */
export function follow(
  fault: string,
  path: readonly number[],
  arrive = (_state: string, _path: number[], _choices: number) => true,
) {
  const run = new HeldWorld();
  const { world, held, trace, unfinished } = run;
  const [kind, victim] = fault.split(":");
  const taken: number[] = [];
  let struck = kind === "none" ? "no fault" : "";
  while (run.advance()) {
    const distinct = held.filter(({ id }, i) => id !== held[i - 1]?.id);
    const pick = (choice: number) => held.splice(held.indexOf(distinct[choice]), 1)[0];
    const choices = distinct.length + (struck ? 0 : victim ? 1 : distinct.length);
    if (taken.length >= path.length && !arrive(`${run.state()} ${struck}`, taken, choices)) {
      // The rest is another path's to follow, but the way here was this one's own.
      const broken = checkPromises(mission, trace).find(({ promise }) => promise !== "no silent wait");
      return broken && { taken, trace, problem: describeViolation(broken) };
    }
    const choice = path[taken.length] ?? 0;
    taken.push(choice);
    if (choice < distinct.length) pick(choice).deliver();
    else if (victim) {
      struck = `at ${world.schedule.nowMs}`;
      if (kind === "kill") unfinished.delete(victim);
      for (const blow of ROBOT_FAULTS[kind](victim)) run.after(blow.atMs ?? 0, () => world.inflict(blow));
    } else {
      const packet = pick(choice - distinct.length);
      struck = `${packet.id} at ${world.schedule.nowMs}`;
      if (kind === "repeat") held.push(packet, packet);
      if (kind === "delay") run.after(DELAY_MS, packet.deliver);
    }
  }
  world.finish();
  const [problem] = [
    ...checkPromises(mission, trace).map(describeViolation),
    ...[...unfinished].map((name) => `${name} has no verdict`),
    ...trace
      .filter(({ kind, result }) => kind === "finished" && result !== "success")
      .map(({ because }) => `failure: ${because}`),
  ];
  return { taken, trace, problem };
}

export function explore(fault: string) {
  const seen = new Set<string>();
  const paths: number[][] = [[]];
  const failures: string[] = [];
  let endings = 0;
  const arrive = (state: string, path: number[], choices: number) => {
    if (seen.has(state)) return false;
    seen.add(state);
    for (let choice = 1; choice < choices; choice++) paths.push([...path, choice]);
    return true;
  };
  for (let path = paths.pop(); path && failures.length < 3; path = paths.pop()) {
    const ending = follow(fault, path, arrive);
    if (ending) endings++;
    if (!ending?.problem) continue;
    failures.push(`${ending.problem}\nreplay: npm run script -- test/property/explore.ts ${fault} ${ending.taken}`);
  }
  return { states: seen.size, endings, failures };
}
