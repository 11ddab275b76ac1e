/** Short generated missions under random faults: no promise broken, and a verdict and success whenever they are owed. */
import type { Fault } from "../../src/model/scenario.js";
import { actionOf, parentPath } from "../../src/protocol/paths.js";
import { restartAfter, withRandomFaults } from "../../src/sim/stress/faults.js";
import { RandomSource } from "../../src/sim/stress/random.js";
import { addConstructs } from "./constructs.js";
import { generate } from "./generate.js";
import { ableTeams, type Case, hang, type Run, type Suite } from "./trial.js";

const HORIZON_MS = 6000;

function makeCase(seed: number, withConstructs: boolean): Case {
  const dice = new RandomSource(seed);
  const sunny = dice.chance(0.6);
  const made = {
    ...generate(dice, { agents: [2, 7], mostSteps: withConstructs ? 4 : 5, sunny, forFaults: true }),
    sunny,
  };
  const constructs = withConstructs ? addConstructs(made, dice, true) : [];
  const timing = dice.chance(0.2) ? { blackoutMs: dice.pick([0, 3000]), stoppingMs: dice.pick([0, 500]) } : undefined;
  const horizonMs = dice.chance(0.15) ? 200 : HORIZON_MS;
  const base = { ...made.scenario, radio: { ...made.scenario.radio, delayMs: dice.pick([0, 20, 20]) } };
  const scenario = withRandomFaults(base, [...made.mission.agents.keys()], () => dice.int(0, horizonMs), dice);
  return { ...made, scenario, seed, timing, constructs };
}

export const faults: Suite = {
  name: "faults",

  make: (seed) => makeCase(seed, false),

  judge(made, run, tally) {
    const { mission, scenario, sunny } = made;
    tally(run.verdict ?? "no verdict");
    if (run.events("reassigned").length > 0) tally("with a repair");
    const allHeal = scenario.faults.every((fault) => heals(fault, scenario.faults));
    const oneOfMany =
      scenario.faults.length === 1 &&
      "agent" in scenario.faults[0]! &&
      scenario.late.size === 0 &&
      mission.agents.size > 2;
    // An event that came while every robot was switched off is waited for in vain.
    const perceived = new Set(run.events("perceived").map(({ event }) => event));
    if ((allHeal || oneOfMany) && scenario.events.every(({ event, by }) => by || perceived.has(event))) {
      tally("owed a verdict");
      if (!run.verdict) return hang(run);
    }
    if (sunny && run.verdict && !everShortHanded(made, run)) {
      tally("owed success");
      if (run.verdict === "failure") {
        const message = `failed with someone for every step: ${run.events("finished")[0]?.because}`;
        return { kind: "needless failure", message };
      }
    }
  },
};

export const constructFaults: Suite = { ...faults, name: "construct-faults", make: (seed) => makeCase(seed, true) };

/** Whether at some time before the verdict a role had nobody who was on the deciding side, running and fit. */
function everShortHanded(made: Case, run: Run): boolean {
  const { mission, scenario } = made;
  const teams = [...mission.recipes.values()].flatMap((recipe) => ableTeams(made, recipe));
  const [down, out, unfit] = [new Set(scenario.late.keys()), new Set<string>(), new Set<string>()];
  const present = (name) => !down.has(name) && !out.has(name) && !unfit.has(name);
  for (const event of run.trace) {
    if (teams.some(({ able, size }) => able.filter(present).length < size)) return true;
    if (event.kind === "finished") break;
    // Nobody may take the place of a member of a crew once another's part is over.
    if (event.kind === "unfilled" && lateForCrew(made, run, event)) return true;
    if (event.kind === "killed" || event.kind === "crashed") down.add(event.agent);
    if (event.kind === "restarted" || event.kind === "switched-on") down.delete(event.agent);
    if (event.kind === "given-up") out.add(event.member);
    if (event.kind === "joined") out.delete(event.member);
    if (event.kind === "fault" && event.fault === "unable") unfit.add(event.agent);
    if (event.kind === "healed" && event.fault === "unable") unfit.delete(event.agent);
  }
  return false;
}

function lateForCrew({ mission }: Case, run: Run, { action, step, t }): boolean {
  const steps = [...mission.recipes.values()].flatMap((recipe) => recipe.steps);
  const together = steps.some(
    ({ name, series }) => actionOf(name) === action && series?.kind === "crew" && series.together,
  );
  const over = [...run.events("ended", action), ...run.events("concluded", action)].filter(
    ({ result }) => result === "success",
  );
  return together && over.some((other) => other.t <= t && parentPath(other.step) === parentPath(step));
}

function heals(fault: Fault, faults: readonly Fault[]): boolean {
  if (fault.kind === "restart" || restartAfter(fault, faults)) return true;
  return "forMs" in fault && fault.forMs !== undefined;
}
