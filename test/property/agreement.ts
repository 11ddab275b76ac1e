/** With no radio delay and no faults, a team does exactly what the evaluator says that its mission means. */
import { Dice } from "../../src/sim/stress/dice.js";
import { type Allocation, evaluate } from "./evaluator.js";
import { generate } from "./generate.js";
import type { Suite } from "./trial.js";

const ms = (t: number) => Math.round(t * 1e6) / 1e3;

export const agreement: Suite = {
  name: "agreement",

  make(seed) {
    const dice = new Dice(seed);
    const sunny = dice.chance(0.2);
    return { ...generate(dice, { agents: [1, 6], mostSteps: 6, sunny, forFaults: false }), seed, sunny };
  },

  judge({ mission, scenario, sunny }, run, tally) {
    const allocation: Allocation = new Map(run.events("established").map((event) => [event.plan, event]));
    // The evaluator trusts the allocation, so this much is checked of it here.
    for (const [plan, { recipe, roles, joint }] of allocation) {
      for (const { name, steps } of mission.recipes.get(recipe)!.roles) {
        if (!scenario.actions.has(steps[0]!)) continue;
        const able = [...mission.agents.values()].filter((agent) => steps.every((step) => agent.can.has(step)));
        const holders = new Set(steps.map((step) => (joint.includes(step) ? "a sub-team" : roles[step]?.[0])));
        const [holder] = holders;
        if (holders.size > 1 || (holder ? !able.some((agent) => agent.name === holder) : able.length > 0)) {
          const message = `${name} of ${plan} went to [${[...holders]}], and [${able.map((a) => a.name)}] can do it`;
          return { kind: "allocation", message };
        }
      }
    }

    const meant = evaluate(mission, scenario, allocation);
    if (meant.unspecified) return void tally("unspecified");
    tally(meant.verdict ?? "stalled");
    if (run.events("reacted").length > 0) tally("with a reaction");
    if (allocation.size > 1) tally("nested");

    const expected = meant.steps.flatMap(({ path, performer, startedMs, outcome, endedMs, parent }) => {
      const started = startedMs === undefined ? [] : [[startedMs, `${performer} started ${path}`]];
      // A step that never started may be passed over or cancelled, if its plan ends in that very instant.
      const certain = outcome && (startedMs !== undefined || (outcome !== "cancelled" && endedMs !== parent!.endedMs));
      return certain ? [...started, [endedMs, `${performer} ended ${path}: ${outcome}`]] : started;
    });
    if (meant.verdict) {
      for (const agent of mission.agents.keys()) expected.push([meant.endMs, `${agent} finished: ${meant.verdict}`]);
    }
    const line = (e) => `${e.agent} ${e.kind}${e.step ? ` ${e.step}` : ""}${e.result ? `: ${e.result}` : ""}`;
    const seen = (...kinds) => kinds.flatMap((kind) => run.events(kind)).map((e) => [ms(e.t), line(e)]);
    const missingFrom = (lines, others) => {
      const have = new Set(others.map(String));
      return lines.filter((entry) => !have.has(String(entry)));
    };
    const [first] = [
      ...missingFrom(expected, seen("started", "ended", "finished")).map((entry) => [...entry, "missing"]),
      ...missingFrom(seen("started", "finished"), expected).map((entry) => [...entry, "unexpected"]),
    ].sort((a, b) => a[0] - b[0]);
    if (first) {
      const [atMs, what, how] = first;
      return { kind: `${how} ${what.split(" ")[1]}`, message: `${how} at ${atMs / 1000} s: ${what}` };
    }
    if (run.verdict !== meant.verdict || (sunny && run.verdict === "failure")) {
      return { kind: "verdict", message: `the verdict is ${run.verdict}, not ${sunny ? "success" : meant.verdict}` };
    }
  },
};
