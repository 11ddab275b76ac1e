import { describe, expect, it } from "vitest";
import { isComplete, planTours } from "../../src/kernel/planning/tours.js";
import { exact, flySurvey, lengthS, scattered, sequentialAuction } from "../bench/surveys.js";

const ALLOCATORS = ["optimal", "auction", "greedy", "random"] as const;
const seeds = (count) => Array.from({ length: count }, (_, index) => index + 1);
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

describe("sharing out tasks", { timeout: 120_000 }, () => {
  it("is judged by a solver that agrees with trying everything", () => {
    for (const problem of seeds(5).map((seed) => scattered(5, 2, seed))) {
      const everything = problem.tasks.reduce(
        (ways, _, task) =>
          ways.flatMap((tours) =>
            tours.flatMap((tour, worker) =>
              [...tour, task].map((_, place) => tours.with(worker, tour.toSpliced(place, 0, task))),
            ),
          ),
        [[[], []]],
      );
      const bestS = Math.min(...everything.map((tours) => lengthS(problem, tours)));
      expect(lengthS(problem, exact(problem))).toBeCloseTo(bestS, 9);
    }
  });

  it("plans tours within 1% of the best on average, and ahead of a sequential auction", () => {
    const problems = seeds(40).map((seed) => scattered(6 + (seed % 5), 2 + (seed % 3), seed));
    const against = (solve) =>
      mean(problems.map((each) => lengthS(each, planTours(each, "optimal")) / lengthS(each, solve(each))));
    expect(against(exact)).toBeLessThan(1.01);
    expect(against(sequentialAuction)).toBeLessThan(0.95);
  });

  it("flies surveys within 10% of the exact tours on average, and ahead of a sequential auction", () => {
    const flights = seeds(8).map(flySurvey);
    expect(mean(flights.map(({ oursS, exactS }) => oursS / exactS))).toBeLessThan(1.1);
    expect(mean(flights.map(({ oursS, auctionS }) => oursS / auctionS))).toBeLessThan(1);
  });

  it.each(ALLOCATORS)("gives every task to one worker, the same each time, by %s", (allocator) => {
    const sizes = [
      [0, 2],
      [1, 1],
      [3, 50],
      [60, 3],
      [700, 900],
      [20_000, 7],
    ];
    for (const [tasks, workers] of sizes) {
      const problem = scattered(tasks, workers, 1);
      const partly = (things) =>
        things.map((each, i) => (i % 2 ? { ...each, at: undefined, endsAt: undefined } : each));
      for (const each of [problem, { ...problem, tasks: partly(problem.tasks), workers: partly(problem.workers) }]) {
        const tours = planTours(each, allocator);
        expect(isComplete(each, tours)).toBe(true);
        expect(planTours(each, allocator).join(";")).toBe(tours.join(";"));
      }
    }
  });

  it("keeps 20,000 tasks within half as much again as a shortest tour would take", () => {
    const problem = scattered(20_000, 10, 1);
    // A shortest tour of n random points in a square is about 0.7124 √n of its sides long.
    const legM = (0.7124 * 1000) / Math.sqrt(20_000);
    const tasksPerS = problem.workers.reduce((sum, { speedMps, taskS }) => sum + 1 / (taskS + legM / speedMps), 0);
    expect(lengthS(problem, planTours(problem, "optimal"))).toBeLessThan((1.5 * 20_000) / tasksPerS);
  });

  it.each([8, 2000])("spares a worker whose battery is nearly flat, of %i tasks", (count) => {
    const problem = scattered(count, 2, 1);
    const tired = { ...problem, workers: problem.workers.with(0, { ...problem.workers[0], enduranceS: 1 }) };
    expect(planTours(tired, "optimal")[0].length).toBeLessThan(count / 4);
  });
});
