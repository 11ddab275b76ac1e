/** Every ordered pair of the language's features on one step, written as text and compiled as a user's mission is. */
import { withRandomFaults } from "../../src/sim/stress/faults.js";
import { RandomSource } from "../../src/sim/stress/random.js";
import { compileInline } from "../support/compile.js";
import { runAndJudge } from "../support/run.js";
import { agreement } from "./agreement.js";
import { allocationOf } from "./evaluator/allocation.js";
import { evaluate } from "./evaluator/evaluate.js";
import { faults } from "./faults.js";
import { compatible, FEATURE_NAMES, sketch } from "./sketch.js";
import { type Case, hang, type Suite } from "./trial.js";

export const PAIRS = FEATURE_NAMES.flatMap((first) => FEATURE_NAMES.map((second) => [first, second])).filter(
  compatible,
);

/** Shares no factor with the number of pairs, so a round meets each, and its first quarter meets every feature. */
const STRIDE = 11;

/** The seeds go round the pairs. After the first round, up to two more features join them. */
function makeCase(seed: number, dice: RandomSource, forFaults: boolean): Case {
  const features = [...PAIRS[(seed * STRIDE) % PAIRS.length]];
  for (const more of seed > PAIRS.length ? dice.some(FEATURE_NAMES, dice.int(0, 2)) : [])
    if (compatible([...features, more])) features.push(more);
  const { inline, timed } = sketch(features, dice, forFaults);
  const { mission, scenario } = compileInline(inline);
  return { mission, scenario, seed, sunny: false, timed, text: inline.recipes, constructs: features };
}

/** The evaluator takes the allocation from the trace, so it would agree with a team that wrongly finds nobody able. */
function unfilled(run) {
  const [event] = run.events("unfilled");
  return event && { kind: "unfilled", message: `nobody is given ${event.step}, though enough agents can do it` };
}

/** Nothing here waits for what never comes, so every run must end. */
export const pairs: Suite = {
  name: "pairs",
  make: (seed) => makeCase(seed, new RandomSource(seed), false),
  judge: (made, run, tally) => hang(run) ?? unfilled(run) ?? agreement.judge(made, run, tally),
};

/** The same healthy teams on a radio with delay, and as narrow as a telemetry link. */
export const narrowPairs: Suite = {
  name: "narrow-pairs",

  make(seed) {
    const dice = new RandomSource(seed);
    const made = makeCase(seed, dice, false);
    const [delayMs, bitsPerSecond] = [dice.pick([5, 20, 100]), dice.pick([57_600, 250_000])];
    const radio = { ...made.scenario.radio, delayMs, bytesPerSecond: bitsPerSecond / 8 };
    return { ...made, scenario: { ...made.scenario, radio } };
  },

  judge(made, run, tally) {
    const [lost] = run.events("given-up");
    if (lost) return { kind: "given up", message: `${lost.member} is given up at ${lost.t} s, though it is healthy` };
    if (made.timed || !run.verdict) return hang(run);
    const ideal = pairs.make(made.seed);
    const meant = evaluate(ideal.mission, ideal.scenario, allocationOf(runAndJudge(ideal)));
    if (meant.unspecified) return;
    tally("held to the evaluator's verdict");
    if (run.verdict !== meant.verdict)
      return { kind: "verdict", message: `the verdict is ${run.verdict}, not ${meant.verdict}` };
  },
};

export const pairFaults: Suite = {
  ...faults,
  name: "pair-faults",

  make(seed) {
    const dice = new RandomSource(seed);
    const made = makeCase(seed, dice, true);
    const base = { ...made.scenario, radio: { ...made.scenario.radio, delayMs: dice.pick([0, 20, 20]) } };
    return {
      ...made,
      scenario: withRandomFaults(base, [...made.mission.agents.keys()], () => dice.int(0, 6000), dice),
    };
  },
};
