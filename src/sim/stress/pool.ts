/** Spreads jobs over one worker thread for each core. */
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { parentPort, Worker } from "node:worker_threads";

/** `script` calls `serve`, and finds `shared` in its `workerData`. Results come in any order. */
export async function inParallel<Job, Result>(
  script: URL,
  shared: unknown,
  jobs: Iterator<Job>,
  onResult: (result: Result, job: Job) => void,
  threads = availableParallelism(),
): Promise<void> {
  const workers: Worker[] = [];
  const work = async () => {
    let worker: Worker | undefined;
    for (let job = jobs.next(); !job.done; job = jobs.next()) {
      if (!worker) workers.push((worker = new Worker(script, { workerData: shared })));
      worker.postMessage(job.value);
      const [result] = (await once(worker, "message")) as [Result];
      onResult(result, job.value);
    }
  };
  try {
    await Promise.all(Array.from({ length: threads }, work));
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}

export function serve<Job>(perform: (job: Job) => unknown): void {
  parentPort!.on("message", (job: Job) => parentPort!.postMessage(perform(job)));
}

export function* seeds(from: number, count: number): Generator<number> {
  for (let i = 0; i < count; i++) yield from + i;
}
