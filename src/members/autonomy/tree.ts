/**
 * Decision trees of the C4.5 kind: tests chosen by gain ratio, thresholds on numbers, cases with a missing value shared
 * between the branches, and pessimistic pruning. Every test has two branches, which spreads few cases less thinly.
 */
import { COMPARE } from "../../model/comparison.js";

export type Feature = number | string | boolean;
/** A feature that is absent is unknown. */
export type Features = ReadonlyMap<string, Feature>;

export interface Example {
  readonly features: Features;
  readonly label: string;
}

/** A number passes if it is at most `value`, and anything else if it equals it. */
export interface Test {
  readonly feature: string;
  readonly value: Feature;
}

/** The weight of the cases with each label. */
type Tally = ReadonlyMap<string, number>;

export interface Tree {
  readonly tally: Tally;
  readonly split?: { readonly test: Test; readonly yes: Tree; readonly no: Tree };
}

interface Case extends Example {
  readonly weight: number;
}

/** C4.5's own defaults: two cases on each side of a test, and error rates taken at the 25% confidence limit. */
const LEAST_CASES = 2;
const CONFIDENCE = 0.25;
const CONFIDENCE_DEVIATE = 0.6745;
/** A test must be expected to save this many errors, or it is pruned. */
const ERRORS_PER_TEST = 0.5;
/** Among few cases the best ratio is often luck. So near the root several tests are grown out, and the best tree kept. */
const LOOKAHEAD = { tests: 3, depth: 2, mostCases: 200 };
/** Nobody reads a longer rule. */
const MOST_DEPTH = 12;
const TINY = 1e-9;

export function learnTree(examples: readonly Example[]): Tree {
  return grow(
    examples.map(({ features, label }) => ({ features, label, weight: 1 })),
    0,
  );
}

/** Nothing, for a tree that has seen no case. */
export function classify(tree: Tree, features: Features): string | undefined {
  const votes = new Map<string, number>();
  const visit = ({ tally, split }: Tree, share: number): void => {
    const total = weightOf(tally);
    if (!split) return tally.forEach((weight, label) => add(votes, label, (share * weight) / total));
    const passed = passes(split.test, features);
    if (passed !== undefined) return visit(passed ? split.yes : split.no, share);
    for (const branch of [split.yes, split.no]) visit(branch, (share * weightOf(branch.tally)) / total);
  };
  visit(tree, 1);
  return commonest(votes);
}

/** A tie goes to the first label in the alphabet, so that the order of the cases does not matter. */
export function commonest(tally: Tally): string | undefined {
  return [...tally].sort(([a, ofA], [b, ofB]) => (Math.abs(ofA - ofB) > TINY ? ofB - ofA : a < b ? -1 : 1))[0]?.[0];
}

function passes({ feature, value }: Test, features: Features): boolean | undefined {
  const actual = features.get(feature);
  return actual === undefined ? undefined : COMPARE[typeof value === "number" ? "<=" : "=="](actual, value);
}

function grow(cases: readonly Case[], depth: number): Tree {
  const tally = tallyOf(cases);
  let best: Tree = { tally };
  const tests = tally.size > 1 && depth < MOST_DEPTH ? bestTests(cases, weightOf(tally)) : [];
  const looksAhead = depth < LOOKAHEAD.depth && cases.length <= LOOKAHEAD.mostCases;
  for (const test of tests.slice(0, looksAhead ? LOOKAHEAD.tests : 1)) {
    const [yes, no] = divide(cases, test);
    const tree = { tally, split: { test, yes: grow(yes, depth + 1), no: grow(no, depth + 1) } };
    if (expectedErrors(tree) < expectedErrors(best) - TINY) best = tree;
  }
  return best;
}

function divide(cases: readonly Case[], test: Test): [Case[], Case[]] {
  const side = (passed: boolean | undefined) => cases.filter(({ features }) => passes(test, features) === passed);
  const [yes, no, unknown] = [side(true), side(false), side(undefined)];
  const [ofYes, ofNo] = [weightOf(tallyOf(yes)), weightOf(tallyOf(no))];
  const share = (part: number) => unknown.map((each) => ({ ...each, weight: (each.weight * part) / (ofYes + ofNo) }));
  return [yes.concat(share(ofYes)), no.concat(share(ofNo))];
}

interface Candidate {
  readonly test: Test;
  readonly gain: number;
  readonly ratio: number;
}

/** By gain ratio, and only those of at least average gain, since a lopsided test has a flattering ratio. */
function bestTests(cases: readonly Case[], total: number): Test[] {
  const names = new Set<string>();
  for (const { features } of cases) for (const name of features.keys()) names.add(name);
  const candidates = [...names].sort().flatMap((name) => candidateFor(name, cases, total) ?? []);
  const average = candidates.reduce((sum, { gain }) => sum + gain, 0) / candidates.length;
  return candidates
    .filter(({ gain }) => gain >= average - TINY)
    .sort((a, b) => b.ratio - a.ratio)
    .map(({ test }) => test);
}

function candidateFor(feature: string, cases: readonly Case[], total: number): Candidate | undefined {
  const byValue = new Map<Feature, Map<string, number>>();
  const known = new Map<string, number>();
  for (const { features, label, weight } of cases) {
    const value = features.get(feature);
    if (value === undefined) continue;
    add(byValue.get(value) ?? byValue.set(value, new Map()).get(value)!, label, weight);
    add(known, label, weight);
  }
  const values = [...byValue.keys()].sort((a, b) => (a < b ? -1 : 1));
  const [ofKnown, before] = [weightOf(known), bits(known.values())];
  const below = new Map<string, number>();
  let best: { value: Feature; gain: number; ofYes: number } | undefined;
  let tries = 0;
  // With two values, either test is the other's mirror.
  for (const [index, value] of values.slice(0, values.length === 2 ? 1 : undefined).entries()) {
    if (typeof value === "number") byValue.get(value)!.forEach((weight, label) => add(below, label, weight));
    const yes = typeof value === "number" ? below : byValue.get(value)!;
    const ofYes = weightOf(yes);
    if (Math.min(ofYes, ofKnown - ofYes) < LEAST_CASES - TINY) continue;
    tries++;
    const no = [...known].map(([label, weight]) => weight - (yes.get(label) ?? 0));
    const gain = (before - bits(yes.values()) - bits(no)) / total;
    if (best && gain <= best.gain + TINY) continue;
    best = { value: typeof value === "number" ? between(value, values[index + 1] as number) : value, gain, ofYes };
  }
  if (!best) return undefined;
  // The best of many tests looks good by chance alone, so it pays for the bits that name it.
  const gain = best.gain - Math.log2(tries) / total;
  const spread = bits([best.ofYes, ofKnown - best.ofYes, total - ofKnown]) / total;
  return gain > TINY ? { test: { feature, value: best.value }, gain, ratio: gain / spread } : undefined;
}

/** A round number near the middle of the gap, since a person will read it. */
function between(low: number, high: number): number {
  const middle = low / 2 + high / 2;
  for (let digits = 1; digits <= 15; digits++) {
    const round = Number(middle.toPrecision(digits));
    if (Math.abs(round - middle) <= (high - low) / 4 && round >= low && round < high) return round;
  }
  return low;
}

/** How many errors the leaves would make on as many new cases, at the upper limit of what their own errors allow. */
function expectedErrors({ tally, split }: Tree): number {
  if (split) return expectedErrors(split.yes) + expectedErrors(split.no) + ERRORS_PER_TEST;
  const cases = weightOf(tally);
  const limit = (errors: number): number => {
    if (errors === 0) return cases * (1 - CONFIDENCE ** (1 / cases));
    if (errors < 1) return limit(0) + errors * (limit(1) - limit(0));
    const [rate, z2] = [Math.min(1, (errors + 0.5) / cases), CONFIDENCE_DEVIATE ** 2];
    const margin = Math.sqrt(z2 * (cases * rate * (1 - rate) + z2 / 4));
    return (cases * (cases * rate + z2 / 2 + margin)) / (cases + z2);
  };
  return limit(cases - Math.max(...tally.values()));
}

/** The entropy of these weights, times their sum. */
function bits(weights: Iterable<number>): number {
  let [sum, parts] = [0, 0];
  for (const weight of weights) {
    if (weight < TINY) continue;
    sum += weight;
    parts += weight * Math.log2(weight);
  }
  return sum > 0 ? sum * Math.log2(sum) - parts : 0;
}

function tallyOf(cases: readonly Case[]): Tally {
  const tally = new Map<string, number>();
  for (const { label, weight } of cases) add(tally, label, weight);
  return tally;
}

function add(tally: Map<string, number>, label: string, weight: number): void {
  tally.set(label, (tally.get(label) ?? 0) + weight);
}

export function weightOf(tally: Tally): number {
  let sum = 0;
  for (const weight of tally.values()) sum += weight;
  return sum;
}
