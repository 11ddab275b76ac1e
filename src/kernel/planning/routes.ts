/** Tours under construction. Each knows its running time, so that trying a task in a place costs three distances. */
import { legM } from "./sites.js";
import type { TourProblem, Worker } from "./tour-problem.js";

/** Work beyond a battery's endurance counts this many times over, since somebody else would have to finish it. */
const OVERRUN_WEIGHT = 10;

export const withOverrunS = ({ enduranceS = Infinity, busyS }: Worker, totalS: number): number =>
  totalS + OVERRUN_WEIGHT * Math.max(0, totalS - Math.max(enduranceS, busyS));

/** When the worker would finish these tasks in this order, if its battery lasted. */
function runningS({ workers, tasks }: TourProblem, worker: number, tour: readonly number[]): number {
  const { at: start, speedMps = Infinity, busyS, taskS } = workers[worker]!;
  let [at, lengthM] = [start, 0];
  for (const index of tour) {
    const task = tasks[index]!;
    lengthM += legM(at, task.at) + task.lengthM;
    at = task.endsAt ?? task.at ?? at;
  }
  return busyS + tour.length * taskS + lengthM / speedMps;
}

export class Routes {
  private readonly totalsS: number[];

  constructor(
    private readonly problem: TourProblem,
    readonly tours: number[][],
  ) {
    this.totalsS = tours.map((tour, worker) => runningS(problem, worker, tour));
  }

  finishesS(): number[] {
    return this.problem.workers.map((worker, index) => withOverrunS(worker, this.totalsS[index]!));
  }

  /** Puts the task where `price` of the worker's finish, after and before, is least. Tries each tour's last `reach` places. */
  insert(task: number, price: (afterS: number, beforeS: number) => number, reach = Infinity): void {
    const { workers, tasks } = this.problem;
    const { at, endsAt = at, lengthM } = tasks[task]!;
    let best = { worker: 0, place: 0, totalS: Infinity, price: Infinity };
    for (let index = 0; index < workers.length; index++) {
      const worker = workers[index]!;
      const tour = this.tours[index]!;
      let place = tour.length;
      let detourM = Infinity;
      for (let next = tour.length; next >= 0 && next > tour.length - reach; next--) {
        const before = next > 0 ? tasks[tour[next - 1]!]! : undefined;
        const from = before ? (before.endsAt ?? before.at) : worker.at;
        const to = next < tour.length ? tasks[tour[next]!]!.at : undefined;
        const moreM = legM(from, at) + legM(endsAt, to) - legM(from, to);
        if (moreM >= detourM) continue;
        place = next;
        detourM = moreM;
      }
      const beforeS = this.totalsS[index]!;
      const totalS = beforeS + worker.taskS + (detourM + lengthM) / (worker.speedMps ?? Infinity);
      const cost = price(withOverrunS(worker, totalS), withOverrunS(worker, beforeS));
      if (cost < best.price) best = { worker: index, place, totalS, price: cost };
    }
    this.tours[best.worker]!.splice(best.place, 0, task);
    this.totalsS[best.worker] = best.totalS;
  }
}
