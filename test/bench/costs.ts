/** What a plan costs as it grows. The tests use these missions too. */
import { World } from "../../src/sim/simulate.js";
import { compileInline } from "../support/compile.js";
import { type Figure, short } from "./figures.js";
import { range } from "./shapes.js";
import { timed } from "./timing.js";

const workers = (can: string[], robots = 4) => Object.fromEntries(range(robots).map((i) => [`r${i}`, { can }]));
const LINK = { delay: "20ms" };
const JOINT = "ByParts => Work\nSUBACTIONS: Part\nSUCCEED_WHEN: Part";

/** The robots share one repeated step, each instance of which takes a second. */
export const repeated = (clauses: string, scenario: object = {}, joint = false, robots = 4) =>
  compileInline({
    recipes: `R => Goal\nSUBACTIONS: Work\nSUCCEED_WHEN: Work\nSTEP Work ${clauses}\n${joint ? JOINT : ""}`,
    mission: { goal: "Goal", resources: { Pad: 1 }, agents: workers([joint ? "Part" : "Work"], robots) },
    scenario: { radio: LINK, ...scenario },
  });

/** A scout sees ten things a second, and each takes one of four robots `takes` to visit. */
export function sightings(count: number, takes: string, scenario: object = {}, clauses = "") {
  const compiled = compileInline({
    recipes: [
      "ACTION Visit(at: place)\nEVENT Seen(at: place) SAME WITHIN 1m",
      "R => Goal\nSUBACTIONS: Scan, Visit(thing.at)\nSUCCEED_WHEN: Visit",
      `STEP Visit FOR EACH thing IN Seen UNTIL Scan @ STOP ${clauses}`,
    ].join("\n"),
    mission: { goal: "Goal", agents: { ...workers(["Visit"]), scout: { can: ["Scan"] } } },
    scenario: {
      radio: LINK,
      actions: { Scan: { takes: count / 10 + 2 }, Visit: { takes } },
      events: [{ at: "1s", event: "Seen", by: "scout", with: { at: [0, 0] } }],
      ...scenario,
    },
  });
  // More than a scenario file may hold.
  const [first] = compiled.scenario.events;
  const events = range(count).map((i) => ({
    ...first,
    atMs: 1000 + 100 * i,
    payload: { at: { kind: "place", x: 5 * (i % 100), y: 5 * Math.floor(i / 100) } },
  }));
  return { ...compiled, scenario: { ...compiled.scenario, events } };
}

export const GROWING = {
  "sightings that the robots keep up with": (count: number) => sightings(count, "200ms"),
  "sightings that pile up": (count: number) => sightings(count, "1s"),
  "steps that queue for a resource": (count: number) => repeated(`FOR EACH i IN range(${count}) USES Pad`),
  "sub-plans that queue for a resource": (count: number) =>
    repeated(`FOR EACH i IN range(${count}) USES Pad`, {}, true),
  repetitions: (count: number) => repeated(`REPEAT ${count} TIMES`),
};

/** The bytes are of every packet and journal entry of every agent. */
export function costOf(compiled) {
  let [sent, journaled] = [0, 0];
  const tap = (_agent, _input, _nowMs, effects) => {
    for (const effect of effects) {
      if (effect.kind === "send") sent += effect.bytes.length;
      if (effect.kind === "write") journaled += effect.entry.length;
    }
  };
  const { result: verdict, processorS } = timed(() => {
    const world = new World({ ...compiled, seed: 1, tap, onEvent: () => undefined });
    while (world.advance());
    return world.finish().verdict;
  });
  return { verdict, sent, journaled, processorS };
}

export function* costs(): Iterable<Figure> {
  for (const [what, missionOf] of Object.entries(GROWING)) {
    // Warms the compiler up.
    costOf(missionOf(1000));
    for (const count of [100, 1000, 10_000]) {
      // Ten small runs, so that they collect their own garbage as a large one does.
      const runs = range(count < 10_000 ? 10 : 1).map(() => costOf(missionOf(count)));
      const { verdict, sent, journaled } = runs[0];
      const processorS = runs.reduce((sum, run) => sum + run.processorS, 0) / runs.length;
      const bytes = `${short(sent / 1e6)} MB sent, ${short(journaled / 1e6)} MB journaled`;
      yield [`${count} ${what}`, `${verdict}, ${bytes}, ${short(processorS)} s of processor time`];
    }
  }
}
