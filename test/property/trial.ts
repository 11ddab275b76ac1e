/** What the generated suites have in common. */
import { describeViolation } from "../../src/analysis/promises/violation.js";
import type { Timing } from "../../src/kernel/io.js";
import { nestOf } from "../../src/language/recipe/series.js";
import { qualifies } from "../../src/model/abilities.js";
import type { Mission, Recipe } from "../../src/model/mission.js";
import type { Scenario } from "../../src/model/scenario.js";
import { actionOf } from "../../src/protocol/paths.js";
import { runAndJudge } from "../support/run.js";

export interface Case {
  mission: Mission;
  scenario: Scenario;
  seed: number;
  timing?: Timing;
  sunny: boolean;
  /** What it uses beyond the thesis's language. */
  constructs?: string[];
  /** Whether its verdict can turn on how long messages take. */
  timed?: boolean;
  /** Its recipes, if they were written as text. */
  text?: string;
}

export interface Finding {
  /** The same for failures that are likely to have one cause. */
  kind: string;
  message: string;
}

export type Run = ReturnType<typeof runAndJudge>;

export interface Suite {
  name: string;
  make(seed: number): Case;
  /** What is wrong with a run that kept its promises. `tally` counts what the run was held to. */
  judge(made: Case, run: Run, tally: (what: string) => void): Finding | undefined;
}

/** For each role of basic steps, the agents that may fill it and how many it takes. */
export function ableTeams({ mission, scenario }: Case, recipe: Recipe) {
  return recipe.roles.flatMap((role) => {
    const steps: any[] = recipe.steps.filter(({ name }) => role.steps.includes(name));
    if (!scenario.actions.has(actionOf(steps[0].name))) return [];
    const may = (agent) => steps.every((step) => agent.can.has(actionOf(step.name)) && qualifies(agent, step));
    return [
      {
        steps,
        able: [...mission.agents.values()].filter(may).map(({ name }) => name),
        size: Math.max(...nestOf(steps[0]).map(({ series }: any) => series?.size ?? 1)),
      },
    ];
  });
}

/** For a run that owes a verdict. That its agents can say what they wait for is no excuse. */
export function hang(run: Run): Finding | undefined {
  if (run.verdict) return;
  const waits = run.events("waiting").map((e) => `${e.agent}: ${e.waits.map((wait) => wait.for).join("; ")}`);
  return { kind: "no verdict", message: `no verdict, although one is owed. ${waits.join(" | ")}` };
}

const MOST_INPUTS_AT_ONCE = 100_000;

export function trial(suite: Suite, made: Case, traceLink = false) {
  const tallies = (made.constructs ?? []).map((name) => `with ${name}`);
  const lastMs = new Map<string, number>();
  let inputs = 0;
  const tap = (agent: string, _input: unknown, nowMs: number) => {
    inputs = lastMs.get(agent) === nowMs ? inputs + 1 : 0;
    lastMs.set(agent, nowMs);
    if (inputs > MOST_INPUTS_AT_ONCE)
      throw new Error(`Time stands still: ${agent} keeps getting inputs at ${nowMs} ms`);
  };
  try {
    const run = runAndJudge({ ...made, tap, traceLink });
    const [broken] = run.violations;
    const finding = broken
      ? { kind: broken.promise, message: describeViolation(broken) }
      : suite.judge(made, run, (what) => tallies.push(what));
    return { run, finding, tallies };
  } catch (error: any) {
    const kind = `threw ${error.message.replace(/\S*\d\S*/g, "_")}`;
    return { finding: { kind, message: error.stack.split("\n").slice(0, 5).join("\n") }, tallies };
  }
}

export const replayCommand = (suite: Suite, seed: number) =>
  `npm run script -- test/property/campaign.ts ${suite.name} --seed ${seed}`;

/** Runs seeds 1 to `runs` here, for a test. */
export function slice(suite: Suite, runs: number) {
  const failures: string[] = [];
  const counts: Record<string, number> = {};
  for (let seed = 1; seed <= runs; seed++) {
    const { finding, tallies } = trial(suite, suite.make(seed));
    if (finding) failures.push(`${finding.message}\nreplay: ${replayCommand(suite, seed)}`);
    for (const what of tallies) counts[what] = (counts[what] ?? 0) + 1;
  }
  return { failures, counts };
}
