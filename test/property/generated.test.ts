import { describe, expect, it } from "vitest";
import { agreement } from "./agreement.js";
import { faults } from "./faults.js";
import { slice } from "./trial.js";

describe("generated missions", { timeout: 300_000 }, () => {
  it("give the evaluator's results and start times when the radio has no delay", () => {
    const { failures, counts } = slice(agreement, 3000);
    expect(failures.slice(0, 5)).toEqual([]);
    expect(counts.unspecified ?? 0).toBeLessThan(100);
    for (const what of ["success", "failure", "nested", "with a reaction"]) expect(counts[what]).toBeGreaterThan(200);
  });

  it("keep every promise under random faults, and reach the verdicts that they owe", () => {
    const { failures, counts } = slice(faults, 1500);
    expect(failures.slice(0, 5)).toEqual([]);
    for (const what of ["owed a verdict", "owed success", "with a repair"]) expect(counts[what]).toBeGreaterThan(200);
  });
});
