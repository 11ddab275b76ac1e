/** Workarounds for bugs in the actions of rclnodejs 2.2. test/ros/rclnodejs-bugs.test.ts shows each bug. */
import type { Rcl, RclClientGoal } from "./rcl.js";

/** The middlewares word it differently, but rcl ends each message with a place in its own source. */
const isLostResponse = (error: unknown) => error instanceof Error && /\bservice\.c:\d+/.test(error.message);

function unlessLost(respond: () => void): void {
  try {
    respond();
  } catch (error) {
    if (!isLostResponse(error)) throw error;
  }
}

/** Any other rejection ends the process, as it would have without this listener. */
function onRejection(error: unknown): void {
  if (!isLostResponse(error) && process.listenerCount("unhandledRejection") === 1) throw error;
}

/**
 * DDS gives up a response after 100 ms if it has not yet matched the client, as happens just after a restart or on bad
 * Wi-Fi. rclnodejs's action server then throws, which would end the process. A client's own time limit covers the loss,
 * and a goal whose acceptance is lost is never begun.
 */
export function forgivingServer({ ActionServer }: Rcl): Rcl["ActionServer"] {
  // It answers cancellations, and sends results, from promises that it gives to nobody.
  process.off("unhandledRejection", onRejection).on("unhandledRejection", onRejection);
  return class extends ActionServer {
    override processGoalRequest(header: unknown, request: unknown): void {
      unlessLost(() => super.processGoalRequest(header, request));
    }

    override processResultRequest(header: unknown, request: unknown): void {
      unlessLost(() => super.processResultRequest(header, request));
    }
  };
}

/**
 * The result with the status that came in the same response. A server that has dropped a result answers with an empty
 * one and the status "unknown", which rclnodejs hides if it has heard on the status topic that the goal succeeded.
 */
export async function resultWithStatus(goal: RclClientGoal): Promise<{ status: number; result: unknown }> {
  const asked = Object.create(goal, { status: { value: 0, writable: true } }) as RclClientGoal;
  const result = await asked.getResult();
  return { status: asked.status, result };
}
