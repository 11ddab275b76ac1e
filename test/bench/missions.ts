/** Missions of any size for the benchmark. */
import { compileInline } from "../support/compile.js";

export const LINK = { delay: "20ms" };
const range = (count: number) => Array.from({ length: count }, (_, i) => i);
const team = (robots: number, can: (i: number) => unknown) =>
  Object.fromEntries(range(robots).map((i) => [`r${i}`, { can: can(i) }]));
const scripts = (steps: string[], takes: string) => Object.fromEntries(steps.map((step) => [step, { takes }]));

/** Each step follows the one before, on the next robot. The first is not the leader's. */
export function chain(length: number, robots: number, takes: string, radio: object = LINK) {
  const steps = range(length).map((i) => `S${i}`);
  const links = steps.slice(1).map((step, i) => `${step} := ${steps[i]}`);
  return compileInline({
    recipes: ["Chain => Goal", `SUBACTIONS: ${steps}`, `SUCCEED_WHEN: ${steps.at(-1)}`, ...links].join("\n"),
    mission: { goal: "Goal", agents: team(robots, (robot) => steps.filter((_, i) => (i + 1) % robots === robot)) },
    scenario: { actions: scripts(steps, takes), radio },
  });
}

/** The first step lies `depth` sub-plans down. */
export function nested(depth: number, above: string[] = []) {
  const level = (i: number) => {
    const first = i === depth ? "First" : `Level${i + 1}`;
    return `Way${i} => Level${i}\nSUBACTIONS: ${first}, Then${i}\nSUCCEED_WHEN: Then${i}\nThen${i} := ${first}`;
  };
  return compileInline({
    recipes: [...above, ...range(depth + 1).map(level)].join("\n\n"),
    mission: {
      goal: above.length > 0 ? "Goal" : "Level0",
      agents: team(depth + 3, (i) =>
        i > depth + 1 ? ["First"] : [`Then${Math.max(0, i - 1)}`, ...(above.length > 0 && i === 1 ? ["Own"] : [])],
      ),
    },
    scenario: { radio: LINK },
  });
}

/** The first step is the goal's own, and beside it lies a chain of `depth` sub-plans. */
export function besideNested(depth: number) {
  return nested(depth, ["Top => Goal\nSUBACTIONS: Own, Level0\nSUCCEED_WHEN: Own * Level0"]);
}

/** Every robot has one long step of its own. */
export function everyoneAtWork(robots: number, takes: string, radio: object) {
  const steps = range(robots).map((i) => `S${i}`);
  return compileInline({
    recipes: `Fan => Goal\nSUBACTIONS: ${steps}\nSUCCEED_WHEN: ${steps.join(" * ")}`,
    mission: { goal: "Goal", agents: team(robots, (i) => [steps[i]]) },
    scenario: { actions: scripts(steps, takes), radio },
  });
}

/** One long step, which is cheapest for `holder`. All the others are spares. */
export function oneAtWork(robots: number, holder: number, radio: object, takes = "100s") {
  const agents = team(robots, () => ["Work"]);
  Object.assign(agents[`r${holder}`], { costs: { Work: 0 } });
  return compileInline({
    recipes: "Solo => Goal\nSUBACTIONS: Work\nSUCCEED_WHEN: Work",
    mission: { goal: "Goal", agents },
    scenario: { actions: { Work: { takes } }, radio },
  });
}

/** Three robots in a diamond, two of them with two steps each. */
export const launch = () =>
  compileInline({
    recipes: `
      Launch => Goal
      SUBACTIONS: Inspect, Fuel, Fly, Watch, Call
      SUCCEED_WHEN: Call
      Fuel := Inspect
      Fly := Fuel
      Watch := Fuel
      Call := Fly * Watch`,
    mission: { goal: "Goal", agents: team(3, (i) => [["Inspect", "Fuel"], ["Fly", "Call"], ["Watch"]][i]) },
    scenario: { radio: LINK },
  });

/** The whole team lifts at once, after one robot has rigged the load. */
export function crew(robots: number, radio: object) {
  const compiled = compileInline({
    recipes: "Hoist => Goal\nSUBACTIONS: Rig, Lift\nSUCCEED_WHEN: Lift\nLift := Rig",
    mission: { goal: "Goal", agents: team(robots, () => ["Rig", "Lift"]) },
    scenario: { radio },
  });
  const series = { kind: "crew", size: robots, together: true, item: { name: "Lift" } };
  Object.assign(compiled.mission.recipes.get("Hoist")!.steps[1], { series });
  return compiled;
}
