/** The built-in ways of sharing out tasks. Each is deterministic, and bounded in its work so that no heartbeat is late. */
import type { Allocator } from "../../language/model.js";
import { drawLots } from "../lots.js";
import { travelS } from "./sites.js";
import type { TourProblem, Tours } from "./tour-problem.js";

/** Work beyond a battery's endurance counts this many times over, since somebody else would have to finish it. */
const OVERRUN_WEIGHT = 10;
/** A greedy worker looks at this many of the tasks that are left. */
const MOST_CONSIDERED = 256;
/** Legs of tours that the search may add up: some tens of milliseconds. */
const SEARCH_BUDGET = 400_000;
const MOST_SHAKES_FOR_EACH_TASK = 30;
const MOST_REMOVED = 8;

/** When the worker would finish, doing these tasks in this order. */
export function finishS({ workers, tasks }: TourProblem, worker: number, tour: readonly number[]): number {
  const { at: start, speedMps, busyS, taskS, enduranceS = Infinity } = workers[worker]!;
  let [at, totalS] = [start, busyS];
  for (const index of tour) {
    const task = tasks[index]!;
    totalS += taskS + travelS(at, task, speedMps);
    at = task.endsAt ?? task.at ?? at;
  }
  return tour.length === 0 ? busyS : totalS + OVERRUN_WEIGHT * Math.max(0, totalS - enduranceS);
}

export const makespanS = (problem: TourProblem, tours: Tours): number =>
  tours.reduce((latest, tour, worker) => Math.max(latest, finishS(problem, worker, tour)), 0);

/** Whether an outside answer gives every task to exactly one worker. */
export function isComplete({ workers, tasks }: TourProblem, tours: Tours): boolean {
  const given = tours.flat();
  return (
    tours.length === workers.length &&
    given.length === tasks.length &&
    new Set(given).size === tasks.length &&
    given.every((index) => Number.isInteger(index) && index in tasks)
  );
}

export function planTours(problem: TourProblem, allocator: Exclude<Allocator, "outside">): Tours {
  if (allocator === "random") return random(problem);
  const { workers, tasks } = problem;
  const large = tasks.length ** 2 * (1 + tasks.length / workers.length) > 5 * SEARCH_BUDGET;
  if (allocator === "greedy" || (allocator === "optimal" && (large || tasks.every(({ at }) => !at))))
    return greedy(problem);
  return allocator === "auction" ? auction(problem) : search(problem);
}

function random({ workers, tasks, seed }: TourProblem): Tours {
  const draw = drawLots(seed);
  const tours = workers.map((): number[] => []);
  tasks.forEach((_, task) => tours[draw(workers.length)]!.push(task));
  return tours;
}

/** Whoever would be done soonest takes the task nearest to it. */
function greedy({ workers, tasks }: TourProblem): number[][] {
  const states = workers.map((worker) => ({ worker, at: worker.at, freeS: worker.busyS, tour: [] as number[] }));
  const left = tasks.map((_, index) => index).reverse();
  while (left.length > 0) {
    const state = states.reduce((a, b) => (b.freeS + b.worker.taskS < a.freeS + a.worker.taskS ? b : a));
    const { speedMps, taskS, enduranceS = Infinity } = state.worker;
    const costS = (place: number): number => travelS(state.at, tasks[left[place]!]!, speedMps);
    let nearest = left.length - 1;
    const last = state.at ? Math.max(0, left.length - MOST_CONSIDERED) : nearest;
    for (let place = nearest - 1; place >= last; place--) if (costS(place) < costS(nearest)) nearest = place;
    state.freeS += (taskS + costS(nearest)) * (state.freeS > enduranceS ? OVERRUN_WEIGHT : 1);
    const [task = 0] = left.splice(nearest, 1);
    state.at = tasks[task]!.endsAt ?? state.at;
    state.tour.push(task);
  }
  return states.map(({ tour }) => tour);
}

/** Sells the tasks one at a time, each to the worker that would then finish soonest. */
function auction(problem: TourProblem): number[][] {
  const tours = problem.workers.map((): number[] => []);
  problem.tasks.forEach((_, task) => insert(problem, tours, task, (after) => after));
  return tours;
}

/** Puts the task where `price` of the worker's finish, after and before, is least. Gives the legs that it added up. */
function insert(
  problem: TourProblem,
  tours: number[][],
  task: number,
  price: (afterS: number, beforeS: number) => number,
): number {
  let best = { worker: 0, place: 0, price: Infinity };
  let legs = 0;
  tours.forEach((tour, worker) => {
    const beforeS = finishS(problem, worker, tour);
    for (let place = tour.length; place >= Math.max(0, tour.length - 4 * MOST_REMOVED); place--) {
      const cost = price(finishS(problem, worker, tour.toSpliced(place, 0, task)), beforeS);
      legs += tour.length + 1;
      if (cost < best.price) best = { worker, place, price: cost };
    }
  });
  tours[best.worker]!.splice(best.place, 0, task);
  return legs;
}

/** Takes a few tasks out and puts each back where it costs least, again and again, and keeps the best that it meets. */
function search(problem: TourProblem): Tours {
  const { tasks, seed } = problem;
  const draw = drawLots(seed);
  // A high power makes the last to finish count for nearly all, and still rewards shortening the others.
  const weigh = (seconds: number): number => seconds ** 6;
  const strain = (tours: Tours): number =>
    tours.reduce((sum, tour, worker) => sum + weigh(finishS(problem, worker, tour)), 0);
  let current = [greedy(problem), auction(problem)].reduce((a, b) =>
    makespanS(problem, b) < makespanS(problem, a) ? b : a,
  );
  let best = current;
  for (let legs = 0, shakes = 0; legs < SEARCH_BUDGET && shakes < MOST_SHAKES_FOR_EACH_TASK * tasks.length; shakes++) {
    const removed = new Set(Array.from({ length: 2 + draw(MOST_REMOVED) }, () => draw(tasks.length)));
    const next = current.map((tour) => tour.filter((task) => !removed.has(task)));
    for (const task of removed) legs += insert(problem, next, task, (after, before) => weigh(after) - weigh(before));
    // Taking a slightly worse one now and then gets out of a dead end.
    if (strain(next) < strain(current) * (1 + 0.02 * draw(10))) current = next;
    if (makespanS(problem, next) < makespanS(problem, best)) best = next;
  }
  return best;
}
