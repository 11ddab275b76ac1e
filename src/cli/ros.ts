/** What the commands that run ROS 2 nodes have in common. */
import { RosUnavailable } from "../ros/ament.js";
import { InputError } from "./errors.js";
import { endQuietlyOnClosedPipe } from "./output.js";

/** Runs `work`, which is to wind down when `stopped` aborts. Further signals do not cut a landing short. */
export async function untilStopped(work: (stopped: AbortSignal) => Promise<void>): Promise<void> {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());
  endQuietlyOnClosedPipe(() => stop.abort());
  try {
    await work(stop.signal);
  } catch (error) {
    throw error instanceof RosUnavailable ? new InputError(error.message) : error;
  }
}
