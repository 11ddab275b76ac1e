import { describe, expect, it } from "vitest";
import { learnRules } from "../../src/members/autonomy/rules.js";
import { classify, learnTree } from "../../src/members/autonomy/tree.js";
import { accuracy } from "./accuracy.js";
import { STANDARD } from "./people.js";

const features = (values: object) => new Map(Object.entries(values));
const cases = (count: number, make: (i: number) => [object, string]) =>
  Array.from({ length: count }, (_, i) => ({ features: features(make(i)[0]), label: make(i)[1] }));

describe("a tree", () => {
  it("puts a round threshold in the gap between two kinds of case", () => {
    const tree = learnTree(cases(10, (i) => (i < 5 ? [{ wind: 3.1 + i / 10 }, "go"] : [{ wind: 6 + i / 7 }, "stay"])));
    expect(tree.split).toMatchObject({ test: { feature: "wind", value: 5 } });
    expect([5, 5.01].map((wind) => classify(tree, features({ wind })))).toEqual(["go", "stay"]);
  });

  it("is not taken in by a feature that is different in every case", () => {
    const tree = learnTree(cases(20, (i) => [{ id: `m${i}`, big: i % 2 === 0 }, i % 2 === 0 ? "delay" : "wait"]));
    expect([tree.split.test.feature, tree.split.yes.split, tree.split.no.split]).toEqual(["big", undefined, undefined]);
  });

  it("prunes a test that only explains one stray answer", () => {
    const tree = learnTree(cases(20, (i) => [{ hour: i, odd: i % 2 === 1 }, i === 0 ? "cancel" : "wait"]));
    expect(tree.split).toBeUndefined();
  });

  it("shares a case with a missing value between the branches, in proportion", () => {
    const known = cases(12, (i) => [{ away: i < 4 }, i < 4 ? "cancel" : "wait"]);
    const tree = learnTree([...known, ...cases(3, () => [{}, "wait"])]);
    expect([tree.split.yes.tally, tree.split.no.tally].map(Object.fromEntries)).toEqual([
      { wait: expect.closeTo(10) },
      { cancel: 4, wait: 1 },
    ]);
    expect([{}, { away: true }].map((each) => classify(tree, features(each)))).toEqual(["wait", "cancel"]);
  });

  it("has nothing to say with no cases, and says to ask when the person is as often for it as against", () => {
    expect([classify(learnTree([]), features({})), learnRules([])]).toEqual([undefined, []]);
    const lessons = [true, false].map((alone) => ({ features: features({}), answer: "wait", alone }));
    expect(learnRules(lessons).map(({ answer }) => answer)).toEqual([undefined, "wait"]);
  });
});

// The margin is thin, so the benchmark settles it on 9,000 people. These are the first of those.
it("picks a simulated person's action 91% of the time after 36 noisy answers", () => {
  const seeds = Array.from({ length: 1200 }, (_, i) => 1_000_000 + i);
  const { learner, majority, asking } = accuracy(seeds, STANDARD);
  expect(learner).toBeGreaterThanOrEqual(0.91);
  expect(majority).toBeLessThan(0.6);
  expect(asking).toBeGreaterThan(0.9);
}, 60_000);
