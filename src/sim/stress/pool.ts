/** Spreads jobs over one worker thread for each core. */
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { parentPort, Worker } from "node:worker_threads";

/** A run's objects live until it ends. With four times the usual room for new ones, few are copied before then. */
const HEAP = { maxYoungGenerationSizeMb: 192 };

export class Pool<Job, Result> {
  private readonly workers: Worker[] = [];

  /** `script` calls `serve`, and finds `shared` in its `workerData`. Threads start when there is work for them. */
  constructor(
    private readonly script: URL,
    private readonly shared: unknown,
    private readonly threads = availableParallelism(),
  ) {}

  /** Results come in any order. */
  async performAll(jobs: Iterator<Job>, onResult: (result: Result, job: Job) => void): Promise<void> {
    const work = async (_: unknown, thread: number) => {
      for (let job = jobs.next(); !job.done; job = jobs.next()) {
        const worker = (this.workers[thread] ??= new Worker(this.script, {
          workerData: this.shared,
          resourceLimits: HEAP,
        }));
        worker.postMessage(job.value);
        const [result] = (await once(worker, "message")) as [Result];
        onResult(result, job.value);
      }
    };
    await Promise.all(Array.from({ length: this.threads }, work));
  }

  async close(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.terminate()));
  }
}

export function serve<Job>(perform: (job: Job) => unknown): void {
  parentPort!.on("message", (job: Job) => parentPort!.postMessage(perform(job)));
}
