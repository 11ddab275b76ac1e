/** The tasks that a team has been handed while it runs. */
import type { TaskResult } from "../model/tasks.js";
import type { Values } from "../model/value.js";
import type { EventOf } from "../protocol/trace.js";

export interface TaskState {
  readonly id: string;
  /** The path of its plan. */
  readonly plan: string;
  readonly action: string;
  readonly args?: Values;
  readonly priority: number;
  readonly acceptedT: number;
  readonly notBeforeT?: number;
  readonly dueT?: number;
  status: "queued" | "running" | TaskResult;
  endT?: number;
  lateS?: number;
  because?: string;
}

export function taskOf(event: EventOf<"accepted">): TaskState {
  const { task: id, plan, action, args, priority = 0, t, notBeforeS, dueS } = event;
  const [notBeforeT, dueT] = [notBeforeS, dueS].map((afterS) => (afterS === undefined ? undefined : t + afterS));
  return { id, plan, action, args, priority, acceptedT: t, notBeforeT, dueT, status: "queued" };
}
