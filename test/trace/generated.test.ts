import { describe, expect, it } from "vitest";
import { constructFaults, faults } from "../property/faults.js";
import { memberFaults } from "../property/members.js";
import { taskFaults } from "../property/tasks.js";
import { faultOfCause, faultOfPath, mishapCase, timedCase } from "./explanations.js";
import { firstUntruth, type Tally } from "./truth.js";
import { firstUntruthOfVehicles, fleetCase } from "./vehicles.js";

/** `MODEL_SEEDS=20` runs twenty times as many. */
const TIMES = Number(process.env.MODEL_SEEDS ?? 1);

/** Each of `looked` must have been looked at, or the seeds prove nothing of it. */
function sweep<Made>(
  seeds: number,
  make: (seed: number) => Made,
  check: (made: Made, tally: Tally) => unknown,
  looked: string[],
) {
  const counts: Record<string, number> = {};
  const tally = (what: string) => (counts[what] = (counts[what] ?? 0) + 1);
  const found = Array.from({ length: seeds * TIMES }, (_, index) => check(make(index + 1), tally));
  expect(found.flatMap((fault, index) => (fault ? `seed ${index + 1}: ${fault}` : [])).slice(0, 5)).toEqual([]);
  expect(Object.keys(counts)).toEqual(expect.arrayContaining(looked));
}

describe("the model of a generated run", { timeout: 120_000 * TIMES }, () => {
  it.each(
    [
      [faults, 15],
      [constructFaults, 20],
      [memberFaults, 5],
      [taskFaults, 4],
    ].map(([suite, seeds]: any) => [suite.name, suite, seeds]),
  )("has each step and team as the simulator has them: %s", (_, suite, seeds) => {
    sweep(seeds, suite.make, firstUntruth, ["running steps", "open steps", "ended steps", "moved steps", "teams"]);
  });

  it("has each vehicle doing what it does", () => {
    sweep(12, fleetCase, firstUntruthOfVehicles, [
      "working",
      "idle",
      "returning",
      "landing",
      "landed",
      "stopped",
      "cut-off",
    ]);
  });

  it("has a critical path from start to end, of just those steps that lengthen the mission", () => {
    sweep(20, timedCase, faultOfPath, ["steps on a path", "steps off a path", "paths through a loss"]);
  });

  it("names as the cause of a failure a mishap without which it does not come about", () => {
    sweep(40, mishapCase, faultOfCause, ["failed steps", "lost robots", "failures that one mishap decides"]);
  });
});
