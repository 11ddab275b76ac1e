// An allocator of one's own: each task goes to the worker that starts nearest to it, which does the nearest first.
import type { Task, TourProblem, Tours, Worker } from "muster-ros";

const awayM = ({ at: from }: Worker, { at: to }: Task): number =>
  from && to ? Math.hypot(from.x - to.x, from.y - to.y) : 0;

export default function allocate({ workers, tasks }: TourProblem): Tours {
  const owners = tasks.map((task) => workers.reduce((a, b) => (awayM(b, task) < awayM(a, task) ? b : a)));
  return workers.map((worker) =>
    [...tasks.keys()]
      .filter((index) => owners[index] === worker)
      .sort((a, b) => awayM(worker, tasks[a]!) - awayM(worker, tasks[b]!)),
  );
}
