/** Every goal that an action server is working on, whoever sent it. */
import { type Observable, Subject } from "rxjs";
import { feedbackOn, type Sender, senderOf } from "./actions.js";
import { ANSWER_MS } from "./goals.js";
import { LATCHED, LATEST, type RosNode } from "./node.js";
import { timeLimit } from "./time-limit.js";

interface GoalInfo {
  readonly goal_id: { readonly uuid: Uint8Array };
}

interface Statuses {
  readonly status_list: readonly { readonly goal_info: GoalInfo; readonly status: number }[];
}

export interface ActiveGoal {
  readonly id: Uint8Array;
  readonly sender: Sender;
}

/** Accepted, executing and cancelling. */
const ACTIVE = [1, 2, 3];
/** No goal has this id. One of all zeros would stand for every goal. */
const NO_GOAL = new Uint8Array(16).fill(255);

export class GoalTracker {
  /** As last heard. A server that has died never takes this back. */
  active: readonly ActiveGoal[] = [];
  /** Each goal once, when it is first seen. The server repeats its last list to a newcomer. */
  readonly begun$ = new Subject<ActiveGoal>();
  /** Feedback on any goal, unread. */
  readonly feedback$: Observable<unknown>;
  private readonly cancelGoal;

  constructor(
    node: RosNode,
    readonly action: { readonly name: string; readonly type: string },
  ) {
    const part = (name: string) => `${action.name}/_action/${name}`;
    this.cancelGoal = node.client({ name: part("cancel_goal"), type: "action_msgs/srv/CancelGoal" });
    this.feedback$ = feedbackOn(node, action, LATEST);
    node
      .listen<Statuses>({ name: part("status"), type: "action_msgs/msg/GoalStatusArray", qos: LATCHED, direct: true })
      .subscribe(({ status_list }) => {
        const known = new Set(this.active.map(({ id }) => id.join()));
        this.active = status_list
          .filter(({ status }) => ACTIVE.includes(status))
          .map(({ goal_info: { goal_id } }) => ({ id: Uint8Array.from(goal_id.uuid), sender: senderOf(goal_id.uuid) }));
        for (const goal of this.active) if (!known.has(goal.id.join())) this.begun$.next(goal);
      });
  }

  get musters(): ActiveGoal[] {
    return this.active.filter(({ sender }) => sender !== "somebody else");
  }

  get others(): ActiveGoal[] {
    return this.active.filter(({ sender }) => sender === "somebody else");
  }

  /** Waits for no answer, since the server may be dead. */
  cancel(goals: readonly ActiveGoal[]): void {
    for (const { id } of goals) void this.request(id);
  }

  /** Whether the server answers, which takes no goal to find out. */
  answers(): Promise<boolean> {
    return this.request(NO_GOAL);
  }

  private async request(uuid: Uint8Array): Promise<boolean> {
    if (!this.cancelGoal.available()) return false;
    const request = { goal_info: { goal_id: { uuid }, stamp: { sec: 0, nanosec: 0 } } };
    return this.cancelGoal(request, timeLimit(ANSWER_MS)).then(
      () => true,
      () => false,
    );
  }
}
