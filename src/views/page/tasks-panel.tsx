/** The queue of a team that takes tasks: those at work, those that wait in their turn, and the last to end. */
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { detail, formatTime } from "../../analysis/narration/phrases.js";
import { listOf } from "../../model/names.js";
import type { TaskState } from "../../trace/tasks.js";
import type { History, Status } from "../../trace/history.js";
import { hueOf, wordFor } from "../palette.js";
import type { Words } from "../wording.js";
import { finish } from "./confirmations.js";
import { Badge, Card, type Commandable, Unlisted, type Viewed } from "./parts.js";
import { draftedGoal, TaskForm } from "./task-form.js";

const MOST_ROWS = { open: 200, ended: 50 };
/** A deadline that is nearer than this is amber. */
const SOON_S = 60;

const minutes = (seconds: number) => formatTime(Math.round(seconds)).slice(0, -3);
const needsRobot = (status: Status | "queued") => status === "lost" || status === "unable";
const ascending = (a = Infinity, b = Infinity) => (a === b ? 0 : a - b);

export function TasksPanel({ viewing, send, tabs }: Commandable & { tabs: ComponentChildren }) {
  const { present, versions, selection } = viewing;
  const [isDrafting, setDrafting] = useState(() => draftedGoal(viewing) !== undefined);
  const { running, stranded, queued, ended } = useMemo(() => {
    const tasks = [...present.tasks.values()];
    const begun = tasks.filter(({ status }) => status === "running");
    return {
      running: begun.filter(({ plan }) => !needsRobot(present.standingOf(plan))),
      stranded: begun.filter(({ plan }) => needsRobot(present.standingOf(plan))),
      queued: tasks
        .filter(({ status }) => status === "queued")
        .sort((a, b) => b.priority - a.priority || ascending(a.dueT, b.dueT)),
      ended: tasks.filter(({ endT }) => endT !== undefined).sort((a, b) => b.endT! - a.endT!),
    };
  }, [present, versions.present]);
  const list = useMemo(() => {
    const open = [...running, ...stranded, ...queued];
    const rows = (tasks: readonly TaskState[], most: number) => (
      <>
        {tasks.slice(0, most).map((task) => (
          <TaskRow key={task.plan} {...{ viewing, send, task }} history={present} t={viewing.t} />
        ))}
        <Unlisted count={tasks.length - most} noun="task" />
      </>
    );
    return (
      <>
        {open.length === 0 && <p class="hint">No task is in hand.</p>}
        {rows(open, MOST_ROWS.open)}
        {rows(ended, MOST_ROWS.ended)}
      </>
    );
  }, [present, running.length, stranded.length, queued.length, ended.length, selection, send, viewing.pace(1000)]);
  const takesTasks = send && !present.finishing && !present.finish && present.lastCommand !== "abort";
  const tools = takesTasks && (
    <div class="tools">
      <button class="primary" disabled={isDrafting} onClick={() => setDrafting(true)}>
        New task
      </button>
      <button onClick={() => finish(send)}>Finish</button>
    </div>
  );
  return (
    <Card name="Tasks" title={tabs} tools={tools}>
      <div class="scroll">
        {takesTasks && isDrafting && <TaskForm viewing={viewing} send={send} onClose={() => setDrafting(false)} />}
        <p class="hint">
          {`${running.length} running, `}
          {stranded.length > 0 && `${stranded.length} without a robot, `}
          {`${queued.length} queued, ${ended.length} ended.`}
          {present.finishing && " The team takes no more."}
        </p>
        {list}
      </div>
    </Card>
  );
}

/** As they stand at the end, in the order in which they came. */
export function AllTasks({ viewing }: Viewed) {
  return (
    <Card name="Tasks">
      {[...viewing.whole.tasks.values()].map((task) => (
        <TaskRow {...{ viewing, task }} history={viewing.whole} t={viewing.run.t} />
      ))}
    </Card>
  );
}

function TaskRow({ viewing, send, task, history, t }: Commandable & { task: TaskState; history: History; t: number }) {
  const { id, plan, action, args, priority, notBeforeT = 0, endT, because } = task;
  const status = task.status === "running" ? history.standingOf(plan) : task.status;
  const deadline = deadlineOf(task, t);
  const performers = (history.children.get(plan) ?? []).flatMap((step) => history.steps.get(step)!.holders);
  const remarks = [
    needsRobot(status) ? "waits for a robot" : status !== "queued" && listOf([...new Set(performers)], "and", 3),
    status === "queued" && notBeforeT > t && `not for ${minutes(notBeforeT - t)}`,
    priority !== 0 && `priority ${priority}`,
    status === "failure" && because,
  ];
  return (
    <div class="task" data-task={id}>
      <button aria-pressed={viewing.selection.step === plan} onClick={() => viewing.select({ step: plan })}>
        <span>
          <b>{action}</b>
          {detail(args)}
        </span>
        <small>
          {[id, ...remarks].filter(Boolean).join(" · ")}
          {deadline && <span class={`deadline ${deadline.hue}`}> · {deadline.text}</span>}
        </small>
      </button>
      <div class="tools">
        <Badge hue={status === "queued" ? "faint" : hueOf(status)}>
          {status === "queued" ? status : wordFor(status)}
        </Badge>
        {send && endT === undefined && (
          <button class="risky" aria-label={`Cancel task ${id}`} onClick={() => send({ verb: "cancel", task: id })}>
            Cancel
          </button>
        )}
      </div>
    </div>
  );
}

function deadlineOf({ dueT, endT, lateS, status }: TaskState, t: number): Words | undefined {
  if (dueT === undefined || status === "cancelled") return undefined;
  if (endT !== undefined && lateS) return { text: `ended ${minutes(Math.ceil(lateS))} late`, hue: "red" };
  if (endT !== undefined) return status === "success" ? { text: "on time", hue: "green" } : undefined;
  if (t > dueT) return { text: `late by ${minutes(Math.ceil(t - dueT))}`, hue: "red" };
  return { text: `due in ${minutes(Math.floor(dueT - t))}`, hue: dueT - t < SOON_S ? "amber" : "soft" };
}
