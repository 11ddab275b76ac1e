/** For commands that run until they are told to stop. */
import { endQuietlyOnClosedPipe } from "../runtime/output.js";

/** Runs `work`, which is to wind down when `stopped` aborts. Further signals do not cut a landing short. */
export async function untilStopped(work: (stopped: AbortSignal) => Promise<void>): Promise<void> {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());
  // The host's service that started this process has died, perhaps while this one was loading.
  process.on("disconnect", () => stop.abort()).channel?.unref();
  if (process.send && !process.connected) stop.abort();
  endQuietlyOnClosedPipe(() => stop.abort());
  await work(stop.signal);
}
