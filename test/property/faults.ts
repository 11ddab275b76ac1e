/** Short generated missions under random faults: no promise broken, and a verdict and success whenever they are owed. */
import { Dice } from "../../src/sim/stress/dice.js";
import { heals, withRandomFaults } from "../../src/sim/stress/faults.js";
import { generate } from "./generate.js";
import type { Case, Run, Suite } from "./trial.js";

const HORIZON_MS = 6000;

export const faults: Suite = {
  name: "faults",

  make(seed) {
    const dice = new Dice(seed);
    const sunny = dice.chance(0.6);
    const { mission, scenario } = generate(dice, { agents: [2, 7], mostSteps: 5, sunny, forFaults: true });
    const timing = dice.chance(0.2) ? { blackoutMs: dice.pick([0, 3000]), stoppingMs: dice.pick([0, 500]) } : undefined;
    const horizonMs = dice.chance(0.15) ? 200 : HORIZON_MS;
    const base = { ...scenario, radio: { ...scenario.radio, delayMs: dice.pick([0, 20, 20]) } };
    return {
      mission,
      scenario: withRandomFaults(base, [...mission.agents.keys()], () => dice.int(0, horizonMs), dice),
      seed,
      timing,
      sunny,
    };
  },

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
    if ((allHeal || oneOfMany) && scenario.events.every(({ event }) => perceived.has(event))) {
      tally("owed a verdict");
      if (!run.verdict) {
        const waits = run.events("waiting").map((e) => `${e.agent}: ${e.waits.map((wait) => wait.for).join("; ")}`);
        return { kind: "no verdict", message: `no verdict, although a side may decide. ${waits.join(" | ")}` };
      }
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

/** Whether at some time before the verdict a role had nobody who was on the deciding side, running and fit. */
function everShortHanded({ mission, scenario }: Case, run: Run): boolean {
  const teams = [...mission.recipes.values()]
    .flatMap((recipe) => recipe.roles.filter((role) => scenario.actions.has(role.steps[0]!)))
    .map((role) => [...mission.agents.values()].filter(({ can }) => role.steps.every((step) => can.has(step))));
  const [down, out, unfit] = [new Set(scenario.late.keys()), new Set<string>(), new Set<string>()];
  const away = ({ name }) => down.has(name) || out.has(name) || unfit.has(name);
  for (const event of run.trace) {
    if (teams.some((team) => team.every(away))) return true;
    if (event.kind === "finished") break;
    if (event.kind === "killed" || event.kind === "crashed") down.add(event.agent);
    if (event.kind === "restarted" || event.kind === "switched-on") down.delete(event.agent);
    if (event.kind === "given-up") out.add(event.member);
    if (event.kind === "joined") out.delete(event.member);
    if (event.kind === "fault" && event.fault === "unable") unfit.add(event.agent);
    if (event.kind === "healed" && event.fault === "unable") unfit.delete(event.agent);
  }
  return false;
}
