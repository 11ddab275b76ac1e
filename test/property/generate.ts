/** Seeded missions and scenarios: nested recipes, roles, backups, delays, events and reactions. */
import type { Condition, Mission, Recipe, Role, Step } from "../../src/model/mission.js";
import type { ActionScript, Scenario } from "../../src/model/scenario.js";
import type { RandomSource } from "../../src/sim/stress/random.js";

export interface Shape {
  agents: [number, number];
  mostSteps: number;
  /** Every step has a robot, succeeds, and the recipes then succeed. */
  sunny: boolean;
  /** Adds what matters only under faults (second recipes, autonomous steps), and leaves out events that may never come. */
  forFaults: boolean;
}

/** Few and round, so that many things fall in one instant. */
const TAKES_MS = [500, 1000, 1000, 1000, 2000, 3000];
const DELAYS_MS = [500, 1000, 2000];

export function generate(dice: RandomSource, shape: Shape): { mission: Mission; scenario: Scenario } {
  const names = Array.from({ length: dice.int(...shape.agents) }, (_, i) => `r${i + 1}`);
  const can = new Map(names.map((name) => [name, new Map<string, number>()]));
  const recipes: Recipe[] = [];
  const actions = new Map<string, ActionScript>();
  const events = ["Dawn", "Tide"].slice(0, dice.int(0, 2)).map((event) => ({ event, atMs: dice.int(0, 8) * 500 }));
  const raised: string[] = [];
  /** Each basic action with the joint actions around it. */
  const within = new Map<string, string[]>();
  let count = 0;

  function raise(action: string, event: string) {
    const script = actions.get(action)!;
    const afterMs = dice.int(1, script.takesMs / 250 - 1) * 250;
    actions.set(action, { ...script, raises: [...script.raises, { event, afterMs }] });
  }

  function leaf(step: string | undefined): Condition {
    const delayMs = dice.chance(0.2) ? dice.pick(DELAYS_MS) : 0;
    if (step && dice.chance(0.85)) {
      return { kind: "step", step, on: dice.pick(["success", "success", "success", "failure", "stop"]), delayMs };
    }
    if (!shape.forFaults && actions.size > 0 && dice.chance(0.2)) {
      raised.push(`Seen${raised.length + 1}`);
      raise(dice.pick([...actions.keys()]), raised.at(-1)!);
      return { kind: "event", event: raised.at(-1)!, delayMs };
    }
    if (events.length > 0 && dice.chance(0.6)) return { kind: "event", event: dice.pick(events).event, delayMs };
    return { kind: "whistle", delayMs: dice.pick(DELAYS_MS) };
  }

  function condition(steps: (string | undefined)[], kind: "all" | "any"): Condition {
    if (steps.length <= 1) return leaf(steps[0]);
    const cut = dice.int(1, steps.length - 1);
    const inner = kind === "all" ? "any" : "all";
    if (dice.chance(0.5)) return { kind, parts: steps.map(leaf) };
    return { kind, parts: [condition(steps.slice(0, cut), inner), condition(steps.slice(cut), inner)] };
  }

  const over = (steps: string[], most: number) =>
    condition(dice.some(steps, dice.int(1, most)), dice.chance(0.65) ? "all" : "any");

  function staff(steps: readonly string[]) {
    const nobody = !shape.sunny && dice.chance(0.04);
    const able = nobody ? [] : dice.some(names, dice.int(1, shape.forFaults ? names.length : 3));
    for (const name of able) for (const step of steps) can.get(name)!.set(step, dice.pick([1, 1, 2, 3]));
  }

  function recipeFor(action: string, around: string[], deepest: number) {
    const made = Array.from(
      { length: dice.int(around.length > 1 ? 1 : 2, shape.mostSteps - around.length + 1) },
      () => {
        const joint = around.length <= deepest && dice.chance(0.25);
        return { name: `${joint ? "J" : "A"}${++count}`, joint };
      },
    );
    const steps: Step[] = [];
    const succeeding = new Set<string>();
    for (const { name, joint } of made) {
      if (joint) {
        recipeFor(name, [...around, name], deepest);
        if (shape.forFaults && dice.chance(0.25)) recipeFor(name, [...around, name], deepest);
      } else {
        const result = shape.sunny || dice.chance(0.8) ? "success" : "failure";
        actions.set(name, { takesMs: dice.pick(TAKES_MS), result, raises: [] });
        within.set(name, around);
      }
      const earlier = steps.map((step) => step.name);
      const start = dice.chance(earlier.length > 0 ? 0.7 : 0.2) ? over(earlier, 3) : undefined;
      const autonomousMs = shape.forFaults && !joint && dice.chance(0.06) ? 60_000 : undefined;
      steps.push({ name, ...(start && { start }), ...(autonomousMs && { autonomousMs }) });
      if (!start || holdsIfAllGoesWell(start, succeeding)) succeeding.add(name);
    }

    // Late steps are favoured, or most plans would end with their first result.
    const ends = steps.slice(dice.chance(0.6) ? -2 : 0).map((step) => step.name);
    let succeedWhen = over(ends, 4);
    if (succeeding.size > 1 && dice.chance(0.5)) {
      const on = () => dice.pick(["success", "stop"] as const);
      succeedWhen = {
        kind: "all",
        parts: [...succeeding].map((step) => ({ kind: "step", step, on: on(), delayMs: 0 })),
      };
    }
    while ((shape.sunny || dice.chance(0.7)) && !holdsIfAllGoesWell(succeedWhen, succeeding))
      succeedWhen = over(ends, 4);

    const listed = dice.some(steps, steps.length);
    const roles: { name: string; steps: string[] }[] = [];
    for (const { name } of listed) {
      const open = roles.filter((role) => actions.has(role.steps[0]!));
      if (actions.has(name) && open.length > 0 && dice.chance(0.25)) dice.pick(open).steps.push(name);
      else roles.push({ name, steps: [name] });
    }
    for (const role of roles) if (actions.has(role.steps[0]!)) staff(role.steps);
    const named = roles.map((role): Role => (role.steps.length > 1 ? { ...role, name: `Role${role.name}` } : role));
    recipes.push({ name: `Way${recipes.length + 1}`, achieves: [action], steps: listed, roles: named, succeedWhen });
  }

  recipeFor("Goal", ["Goal"], 2);
  const reactions = [];
  if (dice.chance(0.25)) {
    const [seer, around] = dice.pick([...within]);
    raise(seer, "Alarm");
    reactions.push({ when: "Alarm", during: dice.pick([...around, seer]), do: "React" });
    recipeFor("React", ["Goal", "React"], 0);
  }

  const able = (action: string) => names.filter((name) => can.get(name)!.has(action));
  const beliefs = { agents: new Map([...actions.keys()].map((action) => [action, able(action)])), groups: new Map() };
  const library = new Set(recipes.map((recipe) => recipe.name));
  return {
    mission: {
      goal: "Goal",
      leader: dice.pick(names),
      recipes: new Map(recipes.map((recipe) => [recipe.name, recipe])),
      agents: new Map(names.map((name) => [name, { name, can: can.get(name)!, library, beliefs }])),
      patienceMs: dice.pick([0, 5000, 60_000]),
      reactions,
    },
    scenario: {
      actions,
      events,
      radio: { delayMs: 0, jitterMs: 0, loss: 0, duplicate: 0 },
      faults: [],
      late: new Map(),
      clocks: new Map(),
      limitMs: 400_000,
    },
  };
}

/** When no step fails, each one either succeeds or is unneeded. */
function holdsIfAllGoesWell(condition: Condition, succeeding: Set<string>): boolean {
  if (condition.kind === "all") return condition.parts.every((part) => holdsIfAllGoesWell(part, succeeding));
  if (condition.kind === "any") return condition.parts.some((part) => holdsIfAllGoesWell(part, succeeding));
  if (condition.kind !== "step" || condition.on === "stop") return true;
  return condition.on === "success" && succeeding.has(condition.step);
}
