/** The files of a mission of any size, in each shape that strains a different part. The seed says who can do what. */
import { stringify } from "yaml";
import { RandomSource } from "../../src/sim/stress/random.js";

export const STEPS_EACH = 10;
const SUB_TEAM = 10;

export const range = (count: number) => Array.from({ length: count }, (_, i) => i);
const recipe = (name: string, steps: string[], last: string[], ...more: string[]) =>
  [`By${name} => ${name}`, `SUBACTIONS: ${steps}`, `SUCCEED_WHEN: ${last.join(" * ")}`, ...more].join("\n");

/** `width` steps at a time, each of which waits for one of those before. */
const waves = (name: string, steps: string[], width: number, beside: string[] = []) =>
  recipe(
    name,
    [...steps, ...beside],
    [...steps.slice(-width), ...beside],
    steps
      .slice(width)
      .map((step, i) => `${step} := ${steps[i - (i % width) + ((i + 1) % width)]}`)
      .join("\n"),
  );

interface Shaped {
  readonly recipes: string[];
  /** Robots share out the steps in turn, unless this says what one can do. */
  readonly can?: (robot: number) => string[];
}

/** Sub-teams of ten, each with a lattice of its own. The parent of those at the top is -1. */
function subTeams(steps: string[], robots: number, parentOf: (team: number) => number): Shaped {
  const teams = range(robots / SUB_TEAM);
  const below = (parent: number) => teams.filter((team) => parentOf(team) === parent).map((team) => `Team${team}`);
  const stepsOf = (team: number) => steps.slice(team * SUB_TEAM * STEPS_EACH, (team + 1) * SUB_TEAM * STEPS_EACH);
  return {
    recipes: [
      recipe("Goal", below(-1), below(-1)),
      ...teams.map((team) => waves(`Team${team}`, stepsOf(team), SUB_TEAM, below(team))),
    ],
    can: (robot) => stepsOf(Math.floor(robot / SUB_TEAM)).filter((_, i) => i % SUB_TEAM === robot % SUB_TEAM),
  };
}

export const SHAPES = {
  chain: (steps) => ({ recipes: [waves("Goal", steps, 1)] }),
  fan: (steps) => ({ recipes: [recipe("Goal", steps, steps)] }),
  lattice: (steps, robots) => ({ recipes: [waves("Goal", steps, robots)] }),
  teams: (steps, robots) => subTeams(steps, robots, () => -1),
  /** A binary tree of them, seven deep for 1,000 robots. */
  nested: (steps, robots) => subTeams(steps, robots, (team) => (team - 1) >> 1),
  list: (steps) => ({
    recipes: [recipe("Goal", ["Visit"], ["Visit"], `STEP Visit FOR EACH x IN [${range(steps.length)}]`)],
    can: () => ["Visit"],
  }),
} satisfies Record<string, (steps: string[], robots: number) => Shaped>;

export type Shape = keyof typeof SHAPES;

/** Each step takes a second, and the link 20 ms. */
export function shaped(shape: Shape, robots: number, seed: number): Record<string, string> {
  const steps = range(robots * STEPS_EACH).map((i) => `S${i}`);
  const inTurn = (robot: number) => range(STEPS_EACH).map((turn) => steps[turn * robots + robot]);
  const { recipes, can = inTurn }: Shaped = SHAPES[shape](steps, robots);
  const parts = new RandomSource(seed).some(range(robots), robots);
  const agents = Object.fromEntries(parts.map((part, robot) => [`r${robot}`, { can: can(part) }]));
  return {
    "mission.yaml": stringify({ goal: "Goal", recipes: ["main.recipe"], agents }),
    "main.recipe": recipes.join("\n\n"),
    "scenario.yaml": "radio: { delay: 20ms }",
  };
}

/** Five steps in a diamond, for three robots that can each do any. */
export const DIAMOND = {
  "mission.yaml": "goal: Goal\nrecipes: [main.recipe]\nagents: { a: &all { can: [A, B, C, D, E] }, b: *all, c: *all }",
  "main.recipe": recipe("Goal", [..."ABCDE"], ["E"], "B := A", "C := A", "D := B + C", "E := D"),
  "scenario.yaml": "radio: { delay: 20ms }",
};
