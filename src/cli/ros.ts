/** What the commands that run ROS 2 nodes have in common. */
import { SetupError } from "../agent/setup-error.js";
import { RosUnavailable } from "../ros/ament.js";
import { InputError } from "./errors.js";
import { endQuietlyOnClosedPipe } from "./output.js";

/** Runs `work`, which is to wind down when `stopped` aborts. Further signals do not cut a landing short. */
export async function untilStopped(work: (stopped: AbortSignal) => Promise<void>): Promise<void> {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());
  // The host's service that started this process has died, perhaps while this one was loading.
  process.on("disconnect", () => stop.abort()).channel?.unref();
  if (process.send && !process.connected) stop.abort();
  endQuietlyOnClosedPipe(() => stop.abort());
  try {
    await work(stop.signal);
  } catch (error) {
    throw error instanceof RosUnavailable || error instanceof SetupError ? new InputError(error.message) : error;
  }
}
