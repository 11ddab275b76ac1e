/** A small mission as a user would write it, around one step, `Work`, to which any features of the language can be added. */
import type { RandomSource } from "../../src/sim/stress/random.js";
import type { Inline } from "../support/compile.js";

const seconds = (ms: number) => `${ms / 1000}s`;

class Sketch {
  readonly declarations = ["ACTION Work(x: number) GIVES (n: number)"];
  readonly steps = ["Before", "Rival"];
  readonly ends = ["Rival @ STOP"];
  readonly clauses: string[] = [];
  readonly lines: string[] = [];
  readonly recipes: string[] = [];
  readonly mission: any = { goal: "Goal", patience: "5s", agents: {}, reactions: [] };
  readonly scenario: any = { actions: {}, events: [], facts: [], limit: "400s" };
  readonly names: string[];
  /** The argument of `Work`. */
  x = "1";
  /** The basic action that `Work` is, or that its recipe begins with. */
  basic = "Work";
  isCleanup = false;
  /** Whether the verdict can turn on how long messages take. */
  timed = false;

  constructor(
    readonly features: string[],
    readonly dice: RandomSource,
    readonly forFaults: boolean,
  ) {
    this.names = Array.from({ length: dice.int(4, 5) }, (_, i) => `r${i + 1}`);
    for (const name of this.names) this.mission.agents[name] = { can: [], observes: [] };
    this.mission.leader = dice.pick(this.names);
    for (const action of this.steps) this.action(action);
  }

  /** An odd number of quarter seconds, which few other things fall on. */
  oddMs = (most = 8) => 250 + 500 * this.dice.int(0, most);
  able = (action: string) => this.names.filter((name) => this.mission.agents[name].can.includes(action));

  get script() {
    return this.scenario.actions[this.basic];
  }

  action(name: string, fewest = 1, more = {}) {
    const { dice, names } = this;
    for (const agent of dice.some(names, dice.int(fewest, names.length))) this.mission.agents[agent].can.push(name);
    this.scenario.actions[name] = { takes: dice.pick([0.5, 1, 2]), raises: [], ...more };
  }

  /** Another step of the goal, which the goal waits for. */
  step(name: string, line: string, args = "") {
    this.action(name);
    this.steps.push(name + args);
    this.lines.push(line);
    this.ends.push(`${name} @ STOP`);
  }

  /** Under faults its one perceiver may be lost, so a condition does not wait for it alone. */
  event(event: string) {
    this.timed = true;
    this.scenario.events.push({ at: seconds(this.oddMs(12)), event, by: this.dice.pick(this.names) });
    return this.forFaults ? `${event} + 8.25s` : event;
  }

  /** It changes a few times, and is true in the end. Each change is seen by one of its observers, or by all. */
  fact(fact: string) {
    const { dice, names } = this;
    const observers = this.forFaults ? names : dice.some(names, dice.int(1, 3));
    for (const name of observers) this.mission.agents[name].observes.push(fact);
    let atMs = this.oddMs(3);
    for (let left = dice.int(0, 2); left >= 0; left--, atMs += 500 * dice.int(1, 4)) {
      const by = !this.forFaults && dice.chance(0.6) && { by: dice.pick(observers) };
      this.scenario.facts.push({ at: seconds(atMs), fact, is: left % 2 === 0, ...by });
    }
    return fact;
  }

  sightings(event: string, payload: () => object) {
    for (let count = this.dice.int(1, 3), atMs = 0; count > 0; count--) {
      atMs += 1500 * this.dice.int(1, 2);
      this.scenario.events.push({ at: seconds(atMs), event, by: this.dice.pick(this.names), with: payload() });
    }
  }

  reaction(event: string, action: string, more = {}) {
    this.declarations.push(`EVENT ${event}(depth: number)`);
    this.action(`Notice${event}`, 1, { takes: 2 });
    this.steps.push(`Notice${event}`);
    this.ends.push(`Notice${event} @ STOP`);
    for (const after of this.dice.some([0.25, 0.75, 1.25], this.dice.int(1, 2)))
      this.scenario.actions[`Notice${event}`].raises.push({ event, after, with: { depth: this.dice.int(1, 2) } });
    this.mission.reactions.push({ when: event, during: "Goal", do: action, each: this.dice.chance(0.5), ...more });
    this.timed = true;
  }

  written(): Inline {
    const { isCleanup, clauses } = this;
    const follows = !isCleanup && this.dice.chance(0.5) ? ["Work := Before"] : [];
    const recipes = [
      ...this.declarations,
      "Way => Goal",
      `SUBACTIONS: ${this.dice.some([...this.steps, `Work(${this.x})`], this.steps.length + 1).join(", ")}`,
      `SUCCEED_WHEN: ${[...(isCleanup ? [] : ["Work"]), ...this.ends].join(" * ")}`,
      ...follows,
      ...this.lines,
      ...(clauses.length > 0 ? [`STEP Work ${clauses.join(" ")}`] : []),
      ...this.recipes,
    ];
    return { recipes: recipes.join("\n"), mission: this.mission, scenario: this.scenario };
  }
}

type Feature = (sketch: Sketch, dice: RandomSource) => unknown;

function repetition(sketch: Sketch, clause: string, x?: string) {
  sketch.clauses.push(clause);
  sketch.x = x ?? sketch.x;
}

/** Each clause of a `STEP` line, and then what else can bear on a step. Repetitions nest in the order that they are added. */
const FEATURES: Record<string, Feature> = {
  "FOR EACH item": (sketch, dice) => repetition(sketch, `FOR EACH i IN range(${dice.pick([0, 1, 2, 2, 3])})`, "i"),
  "AT LEAST": (sketch, dice) => repetition(sketch, `FOR EACH j IN [4, 5, 6] AT LEAST ${dice.int(1, 3)}`, "j"),
  "FOR EACH thing"(sketch, dice) {
    sketch.declarations.push("EVENT Spotted(at: place, size: number) SAME WITHIN 5m");
    sketch.sightings("Spotted", () => ({ at: [dice.pick([0, 1, 100]), 0], size: 7 }));
    repetition(sketch, `FOR EACH thing IN Spotted UNTIL ${sketch.event("Dusk")}`, "thing.size");
  },
  "FOR EACH occurrence"(sketch, dice) {
    sketch.declarations.push("EVENT Ordered(count: number)");
    sketch.sightings("Ordered", () => ({ count: dice.int(8, 9) }));
    repetition(sketch, `FOR EACH order IN Ordered UNTIL ${sketch.event("Closed")}`, "order.count");
  },
  "REPEAT TIMES": (sketch, dice) => repetition(sketch, `REPEAT 2 TIMES${dice.chance(0.3) ? " EVERY 1.5s" : ""}`),
  "REPEAT UNTIL": (sketch) => repetition(sketch, `REPEAT UNTIL ${sketch.event("Enough")}`),
  RETRY(sketch, dice) {
    repetition(sketch, `RETRY ${dice.int(1, 2)} TIMES`);
    sketch.script.first = Array(dice.int(0, 2)).fill("failure");
    sketch.timed = true;
  },
  "BY ANY": (sketch) => repetition(sketch, "BY ANY OF 2", "member"),
  "BY TOGETHER": (sketch) => repetition(sketch, "BY 2 TOGETHER", "member"),
  WITHIN(sketch) {
    sketch.clauses.push(`WITHIN ${seconds(sketch.oddMs(10))}`);
    sketch.timed = true;
  },
  // What is worth waiting for is a matter of estimates, so without faults it is worth any wait.
  OPTIONAL: (sketch) => sketch.clauses.push(`OPTIONAL WORTH ${sketch.forFaults ? seconds(sketch.oddMs()) : "3h"}`),
  PRIORITY: (sketch, dice) => sketch.clauses.push(`PRIORITY ${dice.pick([-1, 2])}`),
  CRITICAL: (sketch) => sketch.clauses.push("CRITICAL"),
  CLEANUP(sketch) {
    sketch.clauses.push("CLEANUP");
    sketch.isCleanup = true;
  },
  USES(sketch, dice) {
    const fewest = sketch.features.includes("BY TOGETHER") ? 2 : 1;
    sketch.mission.resources = { Pad: dice.int(fewest, fewest + 1) };
    sketch.clauses.push("USES Pad");
    sketch.lines.push("STEP Rival USES Pad");
  },
  NEEDS: (sketch) => sketch.clauses.push(`NEEDS ${sketch.fact("Calm")}`),
  MAKES(sketch) {
    sketch.clauses.push("MAKES Made");
    sketch.step("Use", `STEP Use NEEDS Made WITHIN 8.25s`);
  },
  IF(sketch, dice) {
    sketch.clauses.push(`IF ${dice.chance(0.3) ? "NOT " : ""}${sketch.fact("Light")}`);
    sketch.timed = true;
  },
  FROM(sketch, dice) {
    sketch.mission.groups = { ...sketch.mission.groups, Fit: dice.some(sketch.names, sketch.names.length - 1) };
    sketch.clauses.push("FROM Fit");
  },
  WITH(sketch, dice) {
    for (const name of dice.some(sketch.names, sketch.names.length - 1)) sketch.mission.agents[name].has = ["thermal"];
    sketch.clauses.push("WITH thermal");
  },
  CHECKPOINTS(sketch) {
    sketch.clauses.push("CHECKPOINTS Passed WITHIN 0.4s");
    sketch.script.raises.push({ event: "Passed", after: 0.25 });
  },
  JOINS(sketch) {
    sketch.mission.groups = { ...sketch.mission.groups, Done: [sketch.names[0]] };
    sketch.clauses.push("JOINS Done");
  },
  AUTONOMOUS: (sketch) => sketch.lines.push("AUTONOMOUS: Work WITHIN 1min"),

  "a recipe"() {},
  "no time": (sketch) => (sketch.script.takes = 0),
  "a failure": (sketch) => (sketch.script.result = "failure"),
  outputs(sketch) {
    const lists = sketch.features.filter((name) => LISTING.includes(name));
    sketch.declarations.push(`ACTION Tally(n: ${"list of ".repeat(lists.length)}number)`);
    sketch.step("Tally", "", "(Work.n)");
  },
  "an ending": (sketch, dice) =>
    sketch.lines.push(`${dice.pick(["ACHIEVED", "UNACHIEVABLE", "IRRELEVANT"])}_WHEN: ${sketch.event("News")}`),
  "a basic reaction"(sketch, dice) {
    sketch.declarations.push("ACTION Help(depth: number)");
    sketch.action("Help");
    sketch.reaction("Cry", "Help", { priority: dice.int(0, 1) });
  },
  "a reaction's recipe"(sketch) {
    sketch.declarations.push("ACTION Pump(depth: number)");
    sketch.action("Pump");
    sketch.recipes.push("Bailing => Bail(depth: number)", "SUBACTIONS: Pump(depth)", "SUCCEED_WHEN: Pump");
    sketch.reaction("Leak", "Bail");
  },
};

export const FEATURE_NAMES = Object.keys(FEATURES);
/** Those that give each output as a list. */
const LISTING = FEATURE_NAMES.filter((name) => /FOR EACH|AT LEAST|TOGETHER/.test(name));
const REPETITIONS = [...LISTING, "REPEAT TIMES", "REPEAT UNTIL", "RETRY", "BY ANY"];

/** What the language refuses together, or what could not be scripted. */
const CLASHES = [
  ["AUTONOMOUS", "USES"],
  ["BY ANY", "BY TOGETHER"],
  ["CLEANUP", "outputs"],
  ["CHECKPOINTS", "no time"],
  ["CHECKPOINTS", "a recipe"],
  ...[...REPETITIONS, "a recipe"].map((name) => ["JOINS", name]),
];

export const compatible = (features: string[]) =>
  new Set(features).size === features.length && !CLASHES.some((pair) => pair.every((name) => features.includes(name)));

export function sketch(features: string[], dice: RandomSource, forFaults: boolean) {
  const draft = new Sketch(features, dice, forFaults);
  if (features.includes("a recipe")) {
    draft.basic = "Part";
    draft.declarations.push("ACTION Part(x: number) GIVES (n: number)");
    draft.recipes.push("Parts => Work", "SUBACTIONS: Part(x), Other", "SUCCEED_WHEN: Part * Other");
    draft.recipes.push("RETURNS: n = Part.n");
    draft.action("Other", draft.names.length);
  }
  // Enough can do it that FROM and WITH leave a crew.
  const narrowings = features.filter((name) => name === "FROM" || name === "WITH").length;
  draft.action(draft.basic, Math.min(draft.names.length, 2 + narrowings), { gives: { n: 3 } });
  for (const name of features) FEATURES[name](draft, dice);
  return { inline: draft.written(), timed: draft.timed };
}
