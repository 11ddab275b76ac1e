/** ROS 2 actions. None of rclnodejs's promises settles when a server dies, so each wait here takes a signal. */
import { randomBytes, randomFillSync } from "node:crypto";
import { builtAhead, deafToStatus } from "./action-types.js";
import { forgivingServer } from "./lost-responses.js";
import { type RosNode, discovered } from "./node.js";
import type { RclServerGoal } from "./rcl.js";

/** Every change of a goal's state sends a list of all the goals kept, which would grow for the usual 15 minutes. */
const KEEP_RESULTS_S = 1;

/** A goal's id says who sent it, so that a watchdog or a restarted guard can tell Muster's goals from a person's. */
const MUSTER = Buffer.from("MSTR");
const THIS_PROCESS = Buffer.concat([MUSTER, randomBytes(4)]);

export type Sender = "this process" | "muster" | "somebody else";

export function senderOf(id: Uint8Array): Sender {
  const begins = (mark: Buffer) => mark.equals(id.subarray(0, mark.length));
  return begins(THIS_PROCESS) ? "this process" : begins(MUSTER) ? "muster" : "somebody else";
}

function goalId(): { uuid: Uint8Array } {
  const uuid = randomFillSync(new Uint8Array(16));
  uuid.set(THIS_PROCESS);
  return { uuid };
}

export interface Action<Goal, Result, Feedback> {
  readonly name: string;
  readonly type: string;
  /** Its clients build their messages ahead, which allows no list in a goal. */
  readonly urgent?: boolean;
  readonly shape?: [Goal, Result, Feedback];
}

export type Ending = "succeeded" | "canceled" | "aborted";
const ENDINGS: Partial<Record<number, Ending>> = { 4: "succeeded", 5: "canceled", 6: "aborted" };

export interface SentGoal<Result> {
  /** Never settles if the server dies. The ending is absent if the server no longer knows the goal. */
  readonly ended: Promise<{ ending: Ending | undefined; result: Result }>;
  /** Another request for the same, which a restarted server does answer. */
  askAgain(): SentGoal<Result>["ended"];
  /** Resolves when the server has answered, which may be before the goal ends. */
  cancel(deadline: AbortSignal): Promise<void>;
}

export interface ActionClient<Goal, Result, Feedback> {
  /** DDS takes about 10 s to notice that a server was killed. */
  available(): boolean;
  /** Waits for the server to appear. Resolves to nothing when the goal is refused. */
  send(goal: Goal, onFeedback: (feedback: Feedback) => void, by: AbortSignal): Promise<SentGoal<Result> | undefined>;
}

function unlessAborted<Value>(promise: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason as Error);
    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

export function actionClient<Goal, Result, Feedback>(
  node: RosNode,
  action: Action<Goal, Result, Feedback>,
): ActionClient<Goal, Result, Feedback> {
  const client = node.alter((owner, rcl) => {
    const type = deafToStatus(rcl, action.type);
    return new rcl.ActionClient(owner, action.urgent ? builtAhead(type) : type, action.name);
  });
  const available = () => !node.closed.aborted && client.isActionServerAvailable();
  const send: ActionClient<Goal, Result, Feedback>["send"] = async (goal, onFeedback, deadline) => {
    await discovered(available, deadline);
    const handle = await unlessAborted(client.sendGoal(goal, onFeedback, goalId()), deadline);
    if (!handle.isAccepted()) return undefined;
    const ask = () =>
      handle.getResult().then((result) => {
        for (const kept of [client._feedbackCallbacks, client._goalHandles]) kept.delete(handle.goalId.uuid.join());
        return { ending: ENDINGS[handle.status], result: result as Result };
      });
    return {
      ended: ask(),
      askAgain: ask,
      async cancel(cancelBy) {
        cancelBy.throwIfAborted();
        if (!node.closed.aborted) await unlessAborted(handle.cancelGoal(), cancelBy);
      },
    };
  };
  return { available, send };
}

export interface ServedGoal<Result, Feedback> {
  feedback(feedback: Feedback): void;
  end(ending: "succeeded" | "aborted", result: Result): void;
}

export interface ActionHandler<Goal, Result, Feedback> {
  accepts(goal: Goal): boolean;
  /** Returns what cancels the goal, at once, and gives the result to end it with. */
  begin(goal: Goal, served: ServedGoal<Result, Feedback>): () => Result;
}

export function serveAction<Goal, Result, Feedback>(
  node: RosNode,
  action: Action<Goal, Result, Feedback>,
  handler: ActionHandler<Goal, Result, Feedback>,
): void {
  const cancellers = new WeakMap<RclServerGoal, () => void>();
  const execute = (handle: RclServerGoal) =>
    new Promise<Result>((resolve) => {
      const end = (ending: Ending, result: Result) => {
        if (node.closed.aborted) return;
        handle[({ succeeded: "succeed", canceled: "canceled", aborted: "abort" } as const)[ending]]();
        resolve(result);
      };
      const feedback = (message: Feedback) => {
        if (!node.closed.aborted) handle.publishFeedback(message);
      };
      const cancel = handler.begin(handle.request.toPlainObject() as Goal, { feedback, end });
      // The goal may be marked cancelled only once rclnodejs has marked it cancelling, which is after we return.
      cancellers.set(handle, () => setImmediate(end, "canceled", cancel()));
    });
  node.alter(
    (owner, rcl) =>
      new (forgivingServer(rcl))(
        owner,
        action.type,
        action.name,
        execute,
        (goal) => (handler.accepts(goal) ? rcl.GoalResponse.ACCEPT : rcl.GoalResponse.REJECT),
        undefined,
        (handle) => {
          cancellers.get(handle)?.();
          cancellers.delete(handle);
          return rcl.CancelResponse.ACCEPT;
        },
        { resultTimeout: KEEP_RESULTS_S },
      ),
  );
}
