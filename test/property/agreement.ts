/** With no radio delay and no faults, a team does exactly what the evaluator says that its mission means. */
import { RandomSource } from "../../src/sim/stress/random.js";
import { addConstructs } from "./constructs.js";
import { allocationOf, ms } from "./evaluator/allocation.js";
import { evaluate } from "./evaluator/evaluate.js";
import { generate } from "./generate.js";
import { ableTeams, hang, type Suite } from "./trial.js";

const argsText = (args = {}) =>
  Object.keys(args)
    .sort()
    .map((name) => ` ${name}=${JSON.stringify(args[name])}`)
    .join("");

export const agreement: Suite = {
  name: "agreement",

  make(seed) {
    const dice = new RandomSource(seed);
    const sunny = dice.chance(0.2);
    return { ...generate(dice, { agents: [1, 6], mostSteps: 6, sunny, forFaults: false }), seed, sunny };
  },

  judge(made, run, tally) {
    const { mission, scenario, sunny } = made;
    const allocation = allocationOf(run);
    // The evaluator trusts the allocation, so this much is checked of it here.
    for (const [plan, { recipe, roles }] of allocation.plans) {
      const written = mission.recipes.get(recipe);
      for (const { steps, able, size } of written ? ableTeams(made, written) : []) {
        const holders = new Set(steps.map(({ name }) => roles[name]?.[0]));
        const [holder] = holders;
        const fits = steps[0].series || able.includes(holder);
        if (holders.size > 1 || (holder ? !fits : able.length >= size)) {
          return {
            kind: "allocation",
            message: `${steps[0].name} of ${plan} went to [${[...holders]}], and [${able}] can do it`,
          };
        }
      }
    }

    const meant = evaluate(mission, scenario, allocation);
    if (meant.verdict && !run.verdict) return hang(run);
    if (meant.unspecified) return void (tally("unspecified"), tally(`unspecified: ${meant.unspecified}`));
    if (meant.objection) return { kind: "choice", message: meant.objection };
    tally(meant.verdict ?? "stalled");
    if (run.events("reacted").length > 0) tally("with a reaction");
    if (allocation.plans.size > 1) tally("nested");

    const linesOf = ({ path, performer, startedMs, outcome, endedMs, parent, args }) => {
      const started = startedMs === undefined ? [] : [[startedMs, `${performer} started ${path}${argsText(args)}`]];
      // A step that never started may be passed over or cancelled, if its plan ends in that very instant.
      const certain =
        outcome && (startedMs !== undefined || (outcome !== "cancelled" && endedMs !== parent!.windingMs));
      return certain ? [...started, [endedMs, `${performer} ended ${path}: ${outcome}`]] : started;
    };
    // Where steps take no time, the news that a plan is over may outrun a start of the same instant.
    const instant = [...scenario.actions.values()].some(({ takesMs }) => takesMs === 0);
    const outrun = ({ startedMs, lineage }) =>
      instant && startedMs !== undefined && lineage.slice(1).some(({ windingMs }) => windingMs === startedMs);
    const expected = meant.steps.filter((step) => !outrun(step)).flatMap(linesOf);
    const allowed = meant.steps.filter(outrun).flatMap(linesOf);
    if (meant.verdict) {
      for (const agent of mission.agents.keys()) expected.push([meant.endMs, `${agent} finished: ${meant.verdict}`]);
    }
    const line = (e) =>
      `${e.agent} ${e.kind}${e.step ? ` ${e.step}` : ""}${e.result ? `: ${e.result}` : ""}${argsText(e.args)}`;
    const seen = (...kinds) => kinds.flatMap((kind) => run.events(kind)).map((e) => [ms(e.t), line(e)]);
    const missingFrom = (lines, others) => {
      const have = new Set(others.map(String));
      return lines.filter((entry) => !have.has(String(entry)));
    };
    const [first] = [
      ...missingFrom(expected, seen("started", "ended", "finished")).map((entry) => [...entry, "missing"]),
      ...missingFrom(seen("started", "finished"), [...expected, ...allowed]).map((entry) => [...entry, "unexpected"]),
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

export const constructs: Suite = {
  ...agreement,
  name: "constructs",

  make(seed) {
    const dice = new RandomSource(seed);
    const sunny = dice.chance(0.4);
    const made = { ...generate(dice, { agents: [1, 5], mostSteps: 4, sunny, forFaults: false }), seed, sunny };
    const constructs = addConstructs(made, dice, false);
    return { ...made, constructs };
  },
};
