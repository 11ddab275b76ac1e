/** The embedded world: a whole team in one process, in simulated time. The same seed gives the same trace. */
import type { FlightReport } from "../analysis/promises/flight.js";
import type { Proposal, Report, Status } from "../kernel/io.js";
import { randomSource } from "../kernel/random.js";
import { VEHICLE_FAULT_KINDS } from "../language/scenario/file.js";
import type { AgentName } from "../model/mission.js";
import type { KernelVerb, OperatorCommand } from "../model/operator-commands.js";
import type { Fault } from "../model/scenario.js";
import { isTaskRequest, type TaskRequest } from "../model/tasks.js";
import type { Values } from "../model/value.js";
import type { Decision, Incident, TraceEvent, Verdict } from "../protocol/trace.js";
import { SimulatedRadio, type Outage } from "./radio.js";
import { Requester } from "./requester.js";
import { Robot, type RobotPorts } from "./robot.js";
import { sees, settingsOf, type Field, type FieldFault, type RunOptions, type RunResult } from "./run.js";
import { Schedule } from "./schedule.js";
import { Scripts } from "./scripts.js";

/** With nothing under way and nothing to come, a team that decides nothing for this long never will. */
const STALL_MS = 40_000;
/** These can go on for ever on a bad link, and are no sign of progress. */
const CHATTER: ReadonlySet<TraceEvent["kind"]> = new Set(["sent", "refused", "elected"] as const);

const isFieldFault = (fault: Fault): fault is FieldFault =>
  fault.kind === "wind" || VEHICLE_FAULT_KINDS.some((kind) => kind === fault.kind);

export function simulate(options: RunOptions): RunResult {
  const world = new World(options);
  while (world.advance());
  return world.finish();
}

export class World implements RobotPorts {
  readonly schedule = new Schedule();
  readonly radio: SimulatedRadio;
  readonly field: Field | undefined;
  readonly scripts: Scripts;
  readonly inPlainSight: Report[] = [];
  private readonly robots = new Map<AgentName, Robot>();
  private readonly requester = new Requester(this.schedule, this.robots);
  private readonly trace: TraceEvent[] = [];
  private verdict: Verdict | undefined;
  /** When the last scripted thing happens, or the team last did anything. */
  private activeMs = 0;
  private commands = 0;
  private readonly stallMs: number;
  private readonly flight: (() => FlightReport) | undefined;

  constructor(readonly options: RunOptions) {
    const { mission, scenario, seed } = options;
    const { schedule, robots } = this;
    this.scripts = new Scripts(scenario.actions, seed);
    const field = (this.field = options.field?.(schedule));
    this.radio = new SimulatedRadio(schedule, scenario.radio, {
      random: randomSource(seed),
      randomForClaims: randomSource(~seed),
      distanceM: field && ((a, b) => field.distanceM(a, b)),
      relays: () =>
        [...robots.keys()].filter((name) => robots.get(name)?.powered && field?.distanceM(name, name) !== undefined),
      receive: (agent, bytes) => robots.get(agent)?.give({ kind: "packet", bytes }),
    });
    field?.tune?.(this.radio);
    this.flight = options.inspect ? field?.inspect?.() : undefined;
    const { delayMs, jitterMs } = scenario.radio;
    const { blackoutMs, stoppingMs } = settingsOf(options).timing;
    this.stallMs = STALL_MS + 4 * (blackoutMs + stoppingMs) + 40 * (delayMs + jitterMs);
    for (const name of mission.agents.keys()) robots.set(name, new Robot(name, this));
    for (const robot of robots.values()) {
      const lateMs = scenario.late.get(robot.name);
      this.script(lateMs ?? 0, () => {
        if (robot.host) return;
        if (lateMs !== undefined) this.note(robot.name, { kind: "switched-on" });
        robot.boot();
      });
    }
    for (const { atMs, event, by, payload } of scenario.events) this.script(atMs, () => this.raise(event, by, payload));
    for (const { atMs, fact, is, by } of scenario.facts ?? []) this.script(atMs, () => this.reveal(fact, is, by));
    for (const { atMs, ...command } of scenario.commands ?? []) this.script(atMs, () => this.command(command));
    for (const fault of scenario.faults) this.script(fault.atMs, () => this.inflict(fault));
  }

  /** Runs the next instant. False once the run is over. */
  advance(): boolean {
    const { nextMs } = this.schedule;
    if (nextMs > this.activeMs + this.stallMs) {
      if (!this.field?.busy() && ![...this.robots.values()].some(({ busy }) => busy)) return false;
      this.activeMs = nextMs;
    }
    const { limitMs } = this.options.scenario;
    if (nextMs > limitMs) {
      if (nextMs < Infinity && !this.verdict) this.schedule.nowMs = limitMs;
      return false;
    }
    this.schedule.advance();
    return true;
  }

  finish(): RunResult {
    for (const robot of this.robots.values()) {
      if (!robot.host || robot.verdict) continue;
      if (robot.awake) robot.give({ kind: "explain" });
      else this.note(robot.name, { kind: "waiting", waits: [{ for: "its frozen process to run again" }] });
    }
    return {
      verdict: this.verdict,
      trace: this.trace,
      endMs: this.schedule.nowMs,
      ...(this.flight && { flight: this.flight() }),
    };
  }

  note(agent: AgentName, what: Decision | Incident): void {
    const { nowMs } = this.schedule;
    if (what.kind === "sent" && what.purpose === "link" && !this.options.traceLink) return;
    if (what.kind === "finished") this.verdict ??= what.result;
    if (!CHATTER.has(what.kind)) this.activeMs = Math.max(this.activeMs, nowMs);
    const event = { t: nowMs / 1000, agent, ...what };
    if (this.options.onEvent) this.options.onEvent(event);
    else this.trace.push(event);
  }

  raise(event: string, by?: AgentName, payload?: Values): void {
    const percept = { kind: "percept", event, ...(payload && { payload }) } as const;
    if (by !== undefined) return this.robots.get(by)?.give(percept);
    const plain = { ...percept, everyone: true, occurrence: this.inPlainSight.length };
    this.inPlainSight.push(plain);
    for (const robot of this.robots.values()) robot.give(plain);
  }

  /** A fact changes, in view of `by` or else of every agent that observes it. */
  reveal(fact: string, is: boolean | null, by?: AgentName): void {
    for (const agent of this.options.mission.agents.values())
      if (sees(agent, { fact, by })) this.robots.get(agent.name)?.sense({ kind: "observation", fact, is });
  }

  /** An operator's command, which reaches `to` or else every agent and guard. Like `raise` and `inflict`, it may come between instants. */
  command(command: OperatorCommand<KernelVerb | "release"> | TaskRequest, to?: Iterable<AgentName>): void {
    const atMs = this.schedule.nowMs + this.options.scenario.radio.delayMs;
    if (isTaskRequest(command)) return this.script(atMs, () => this.requester.request(command));
    const id = String(++this.commands);
    const robots = [...(to ?? this.robots.keys())].map((name) => this.robots.get(name));
    this.script(atMs, () => {
      if (!to) this.field?.obey?.(command);
      if (command.verb === "release") return;
      for (const robot of robots) robot?.give({ kind: "command", command: { ...command, id } });
    });
  }

  reply(id: string): void {
    this.requester.onReply(id);
  }

  /** Nothing while the agent is not running. */
  status(agent: AgentName): Status | undefined {
    return this.robots.get(agent)?.host?.kernel.status();
  }

  /** The roles of the open plans that the agent has a part in. */
  castings(agent: AgentName): Proposal[] {
    return this.robots.get(agent)?.host?.kernel.castings() ?? [];
  }

  wouldReact(agent: AgentName, event: string): boolean {
    return this.robots.get(agent)?.host?.kernel.wouldReact(event) ?? false;
  }

  /** Gives the function that heals it, for a fault that can heal. */
  inflict(fault: Fault): (() => void) | undefined {
    const heal = isFieldFault(fault) ? this.afflict(fault) : "agent" in fault ? this.strike(fault) : this.jam(fault);
    if (heal && "forMs" in fault && fault.forMs !== undefined) this.script(this.schedule.nowMs + fault.forMs, heal);
    return heal;
  }

  private strike({ kind, agent }: Exclude<Fault, FieldFault | Outage>): (() => void) | undefined {
    const robot = this.robots.get(agent);
    if (!robot) return undefined;
    if (kind === "pause") return robot.pause();
    if (kind === "unable") {
      this.note(agent, { kind: "fault", fault: kind });
      const enable = robot.disable();
      return () => {
        this.note(agent, { kind: "healed", fault: kind });
        enable();
      };
    }
    if (kind === "kill" || robot.host) this.note(agent, { kind: kind === "kill" ? "killed" : "crashed" });
    if (kind === "kill") robot.kill();
    else robot.stop();
    if (kind !== "restart") return undefined;
    this.note(agent, { kind: "restarted" });
    robot.boot();
    return undefined;
  }

  private afflict(fault: FieldFault): (() => void) | undefined {
    const agents = fault.kind === "wind" ? [...this.robots.keys()] : [fault.agent];
    for (const agent of agents) this.note(agent, { kind: "fault", fault: fault.kind });
    const heal = this.field?.inflict?.(fault);
    return (
      heal &&
      (() => {
        for (const agent of agents) this.note(agent, { kind: "healed", fault: fault.kind });
        heal();
      })
    );
  }

  private jam(outage: Outage): () => void {
    const agents = outage.kind === "blackout" ? [...this.robots.keys()] : outage.agents;
    for (const agent of agents) this.note(agent, { kind: "fault", fault: outage.kind });
    this.radio.begin(outage);
    return () => {
      for (const agent of agents) this.note(agent, { kind: "healed", fault: outage.kind });
      this.radio.heal(outage);
    };
  }

  /** The run does not count as stalled before then. */
  script(atMs: number, happening: () => void): void {
    this.activeMs = Math.max(this.activeMs, atMs);
    this.schedule.add(atMs, happening);
  }
}
