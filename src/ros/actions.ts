/** ROS 2 actions. None of rclnodejs's promises settles when a server dies, so each wait here takes a signal. */
import { randomBytes } from "node:crypto";
import { map } from "rxjs";
import { discovered, type Qos, RELIABLE, type RosNode } from "./node.js";
import type { RclServerGoal } from "./rcl.js";
import { forgivingServer, resultWithStatus } from "./rclnodejs-bugs.js";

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

function goalId(): Buffer {
  const id = randomBytes(16);
  id.set(THIS_PROCESS);
  return id;
}

export interface Action<Goal, Result, Feedback> {
  readonly name: string;
  readonly type: string;
  /** Otherwise its clients are told only that feedback came, which spares decoding it. */
  readonly readsFeedback?: boolean;
  readonly shape?: [Goal, Result, Feedback];
}

/** Feedback on all of an action's goals, each with its goal's id in hexadecimal. */
export function feedbackOn<Feedback>(node: RosNode, action: Action<unknown, unknown, Feedback>, qos: Qos) {
  const topic = { name: `${action.name}/_action/feedback`, type: `${action.type}_FeedbackMessage`, qos };
  return action.readsFeedback
    ? node
        .listen<{ goal_id: { uuid: Uint8Array }; feedback: Feedback }>(topic)
        .pipe(map(({ goal_id, feedback }) => ({ goal: Buffer.from(goal_id.uuid).toString("hex"), feedback })))
    : node
        .listen<Buffer>({ ...topic, raw: true })
        // The id comes first, after the four bytes of CDR's header.
        .pipe(map((cdr) => ({ goal: cdr.toString("hex", 4, 20), feedback: undefined as Feedback })));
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
  // rclnodejs would keep each goal's feedback callback for ever, so it is given none.
  const listeners = new Map<string, (feedback: Feedback) => void>();
  feedbackOn(node, action, RELIABLE).subscribe(({ goal, feedback }) => listeners.get(goal)?.(feedback));
  const client = node.alter((owner, rcl) => new rcl.ActionClient(owner, action.type, action.name));
  const available = () => !node.closed.aborted && client.isActionServerAvailable();
  const send: ActionClient<Goal, Result, Feedback>["send"] = async (goal, onFeedback, deadline) => {
    await discovered(available, deadline);
    const uuid = goalId();
    const forget = () => listeners.delete(uuid.toString("hex"));
    listeners.set(uuid.toString("hex"), onFeedback);
    const handle = await unlessAborted(client.sendGoal(goal, undefined, { uuid }), deadline);
    if (!handle.isAccepted()) {
      forget();
      return undefined;
    }
    const ask = async () => {
      const { status, result } = await resultWithStatus(handle);
      forget();
      return { ending: ENDINGS[status], result: result as Result };
    };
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
