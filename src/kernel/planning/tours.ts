/** The built-in ways of sharing out tasks. Each is deterministic, and bounded in its work so that no heartbeat is late. */
import FlatQueue from "flatqueue";
import type { Allocator } from "../../model/mission.js";
import { randomIndexes } from "../random.js";
import { stretches } from "./curve.js";
import { Routes, withOverrunS } from "./routes.js";
import { legM } from "./sites.js";
import type { TourProblem, Tours } from "./tour-problem.js";

/** How many places an allocator may try tasks in: some tens of milliseconds. */
const BUDGET = 400_000;
const MOST_SHAKES_FOR_EACH_TASK = 40;
const MOST_REMOVED = 8;
const LONG_TOUR = 30;
/** Too little to change a choice. It puts workers that are free together in the problem's order. */
const TIE_S = 1e-9;

export const makespanS = (problem: TourProblem, tours: Tours): number =>
  Math.max(0, ...new Routes(problem, tours as number[][]).finishesS());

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
  const { workers, tasks } = problem;
  if (allocator === "random") return random(problem);
  if ((allocator === "auction" || allocator === "negotiated") && tasks.length * workers.length <= BUDGET)
    return auction(problem);
  if (allocator !== "optimal" || tasks.every(({ at }) => !at)) return greedy(problem);
  const small = tasks.length * (tasks.length + workers.length) <= BUDGET;
  // With this many each, the way to a stretch counts for little.
  if (!small && tasks.length > LONG_TOUR * workers.length) return stretches(problem);
  const starts = [greedy(problem), stretches(problem), ...(small ? [auction(problem)] : [])];
  const best = starts.reduce((a, b) => (makespanS(problem, b) < makespanS(problem, a) ? b : a));
  return small ? search(problem, best) : best;
}

function random({ workers, tasks, seed }: TourProblem): Tours {
  const draw = randomIndexes(seed);
  const tours = workers.map((): number[] => []);
  tasks.forEach((_, task) => tours[draw(workers.length)]!.push(task));
  return tours;
}

/** Whoever would be done soonest takes the task nearest to it. Of very many, it looks only at the next in the list. */
function greedy({ workers, tasks }: TourProblem): number[][] {
  const states = workers.map((worker, rank) => ({
    worker,
    rank,
    at: worker.at,
    totalS: worker.busyS,
    tour: [] as number[],
  }));
  const queue = new FlatQueue<(typeof states)[number]>();
  const enqueue = (state: (typeof states)[number]) =>
    queue.push(state, withOverrunS(state.worker, state.totalS + state.worker.taskS) + state.rank * TIE_S);
  states.forEach(enqueue);
  const left = tasks.map((_, index) => tasks.length - 1 - index);
  const reach = Math.ceil(BUDGET / tasks.length);
  while (left.length > 0) {
    const state = queue.pop()!;
    let nearest = left.length - 1;
    let nearestM = Infinity;
    const last = state.at ? Math.max(0, left.length - reach) : nearest;
    for (let place = nearest; place >= last; place--) {
      const awayM = legM(state.at, tasks[left[place]!]!.at);
      if (awayM >= nearestM) continue;
      nearest = place;
      nearestM = awayM;
    }
    const task = left.splice(nearest, 1)[0]!;
    const { at, endsAt, lengthM } = tasks[task]!;
    state.totalS += state.worker.taskS + (nearestM + lengthM) / (state.worker.speedMps ?? Infinity);
    state.at = endsAt ?? at ?? state.at;
    state.tour.push(task);
    enqueue(state);
  }
  return states.map(({ tour }) => tour);
}

/** Sells the tasks one at a time, each to the worker that would then finish soonest. */
function auction(problem: TourProblem): number[][] {
  const { workers, tasks } = problem;
  const routes = new Routes(
    problem,
    workers.map(() => []),
  );
  const reach = Math.ceil(BUDGET / (tasks.length * workers.length));
  tasks.forEach((_, task) => routes.insert(task, (afterS) => afterS, reach));
  return routes.tours;
}

/** A high power makes the last to finish count for nearly all. It multiplies, since `**` may differ between machines. */
function weigh(seconds: number): number {
  const cube = seconds * seconds * seconds;
  return cube * cube;
}

/** Takes a few tasks out and puts each back where it costs least, again and again, and keeps the best that it meets. */
function search(problem: TourProblem, start: number[][]): Tours {
  const { workers, tasks, seed } = problem;
  const draw = randomIndexes(seed);
  const judge = (routes: Routes) => {
    const finishesS = routes.finishesS();
    const strain = finishesS.reduce((sum, seconds) => sum + weigh(seconds), 0);
    return { tours: routes.tours, strain, lengthS: Math.max(...finishesS) };
  };
  let current = judge(new Routes(problem, start));
  let best = current;
  for (let tried = 0, shakes = 0; tried < BUDGET / 4 && shakes < MOST_SHAKES_FOR_EACH_TASK * tasks.length; shakes++) {
    // Tasks that follow one another can move to another worker only if they come out together.
    const row = ([] as number[]).concat(...current.tours);
    const [first, count, together] = [draw(row.length), 2 + draw(MOST_REMOVED), draw(MOST_REMOVED)];
    const removed = new Set<number>();
    for (let nth = 0; nth < count; nth++)
      removed.add(row[nth < together ? (first + nth) % row.length : draw(row.length)]!);
    const routes = new Routes(
      problem,
      current.tours.map((tour) => tour.filter((task) => !removed.has(task))),
    );
    for (const left = [...removed]; left.length > 0;)
      routes.insert(left.splice(draw(left.length), 1)[0]!, (afterS, beforeS) => weigh(afterS) - weigh(beforeS));
    tried += (removed.size + 2) * (tasks.length + workers.length);
    const next = judge(routes);
    // Taking a slightly worse one now and then gets out of a dead end.
    if (next.strain < current.strain * (1 + (0.2 * draw(10)) / tasks.length)) current = next;
    if (next.lengthS < best.lengthS) best = next;
  }
  return best.tours;
}
