/** A person's page, made for a phone: the task in hand, and the few things that they can say about it. */
import { useEffect, useState } from "preact/hooks";
import { formatTime } from "../../analysis/narration/phrases.js";
import type { Reply, Task, Tasks } from "../../members/tasks.js";
import { PERSON_BEAT_MS } from "../feed.js";
import { Line } from "./line.js";
import { Badge, Icon, Notice } from "./parts.js";

/** A tap that was meant for the last task must not land on the next. */
const SETTLE_MS = 600;
const HURRY_MS = 20_000;
const DELAYS_MIN = [2, 5, 15];

export class Inbox extends Line<Tasks, Reply> {
  tasks: Tasks | undefined;

  constructor(redraw: () => void) {
    super(redraw, PERSON_BEAT_MS);
  }

  protected take(tasks: Tasks): void {
    const { task, name } = tasks;
    if (task && task.id !== this.tasks?.task?.id && navigator.userActivation?.hasBeenActive)
      navigator.vibrate?.([200, 100, 200]);
    document.title = task ? `● ${spaced(task.action)}` : `${name} · Muster`;
    this.tasks = tasks;
    this.redraw();
  }
}

/** `SwapBattery` as "Swap battery". */
function spaced(name: string): string {
  const words = name
    .replaceAll("_", " ")
    .replace(/(?<=\p{Ll})\p{Lu}(?=\p{Ll})/gu, (first) => ` ${first.toLowerCase()}`);
  return words.replace(/^\p{Ll}/u, (first) => first.toUpperCase());
}

export function PersonPage({ inbox }: { inbox: Inbox }) {
  const { tasks, refused, silentS, send } = inbox;
  if (refused) return <p class="splash">This link is not valid. Ask for your own, and open it whole.</p>;
  if (!tasks) return <p class="splash">Connecting…</p>;
  const { name, goal, task, away, past, verdict } = tasks;
  const isStale = silentS !== undefined && verdict === undefined;
  return (
    <main class="person">
      <header>
        <span class="brand">
          <Icon name="logo" />
          {spaced(goal)}
        </span>
        <h1>{name}</h1>
      </header>
      {isStale && (
        <p class="banner red" role="alert">
          No news from the team for {Math.round(silentS)} s. You cannot answer until it is back.
        </p>
      )}
      {away !== undefined && verdict === undefined && (
        <section class="sheet">
          <p>{away}</p>
          <button class="blue solid" onClick={() => send({ verb: "back" })}>
            I am available again
          </button>
        </section>
      )}
      {task ? (
        <TaskSheet key={`${task.id} ${task.stage}`} {...{ task, send, isStale }} />
      ) : (
        <p class="idle" role="status">
          {verdict === undefined
            ? "Nothing to do for now."
            : `The mission has ${verdict === "success" ? "succeeded" : "failed"}.`}
        </p>
      )}
      {past.length > 0 && (
        <dl class="pairs" aria-label="Earlier">
          {past.map(({ action, outcome }) => (
            <Pair name={spaced(action)} value={outcome} />
          ))}
        </dl>
      )}
      {away === undefined && verdict === undefined && (
        <button class="quiet" onClick={() => send({ verb: "away" })}>
          I am stepping away
        </button>
      )}
      <Notice line={inbox} />
    </main>
  );
}

const Pair = ({ name, value }: { name: string; value: string }) => (
  <div>
    <dt>{name}</dt>
    <dd>{value}</dd>
  </div>
);

interface Answering {
  readonly task: Task;
  readonly send: (reply: Reply) => void;
}

const STAGES = { question: "Your decision", offered: "New task", accepted: "Your task" };

function TaskSheet({ task, send, isStale }: Answering & { isStale: boolean }) {
  const { id, action, args, stage, held, leftMs } = task;
  const [settled, setSettled] = useState(false);
  useEffect(() => void setTimeout(() => setSettled(true), SETTLE_MS), []);
  return (
    <section class="sheet task" aria-label="Task">
      <header>
        <Badge hue={held ? "amber" : "blue"}>{held ? "On hold: stop for now" : STAGES[stage]}</Badge>
        <time class={leftMs < HURRY_MS ? "red" : ""}>{formatTime(Math.floor(leftMs / 1000)).slice(0, -3)} left</time>
      </header>
      <h2>{spaced(action) + (stage === "question" ? "?" : "")}</h2>
      <dl class="pairs">
        {args.map(([name, value]) => (
          <Pair name={spaced(name)} value={value} />
        ))}
      </dl>
      <fieldset disabled={!settled || held || isStale}>
        {stage === "question" && <Question {...{ task, send }} />}
        {stage === "accepted" && <Work {...{ task, send }} />}
        {stage === "offered" && (
          <button class="blue solid" onClick={() => send({ verb: "accept", task: id })}>
            Accept
          </button>
        )}
        <button class={stage === "offered" ? "" : "quiet"} onClick={() => send({ verb: "decline", task: id })}>
          {stage === "offered" ? "Decline" : "Leave it to somebody else"}
        </button>
      </fieldset>
    </section>
  );
}

function Question({ task: { id, options = [], silence, suggests, learnable }, send }: Answering) {
  const [alone, setAlone] = useState(false);
  const hues = new Map([
    ["yes", "green solid"],
    ["no", "red solid"],
  ]);
  return (
    <>
      {learnable && (
        <label class="tick">
          <input type="checkbox" checked={alone} onChange={() => setAlone(!alone)} />
          Cases like this could be decided without me
        </label>
      )}
      {options.map((choice) => (
        <button class={hues.get(choice)} onClick={() => send({ verb: "choose", task: id, choice, alone })}>
          {spaced(choice)}
          {choice === suggests && <small> as you usually do</small>}
        </button>
      ))}
      <p class="hint">No answer means {silence}.</p>
    </>
  );
}

function Work({ task: { id, gives }, send }: Answering) {
  const [outputs, setOutputs] = useState<Record<string, string>>({});
  const [reason, setReason] = useState<string>();
  const enter = (name: string) => (event: { currentTarget: { value: string } }) =>
    setOutputs({ ...outputs, [name]: event.currentTarget.value });
  if (reason !== undefined) {
    return (
      <>
        <label>
          What went wrong?
          <input
            type="text"
            maxLength={200}
            value={reason}
            onInput={({ currentTarget }) => setReason(currentTarget.value)}
          />
        </label>
        <button class="red solid" onClick={() => send({ verb: "failed", task: id, reason })}>
          Report failure
        </button>
        <button onClick={() => setReason(undefined)}>Back</button>
      </>
    );
  }
  return (
    <>
      {gives.map(({ name, expected, isFlag }) => (
        <label>
          {spaced(name)}
          {isFlag ? (
            <select value={outputs[name] ?? ""} onInput={enter(name)}>
              {["", "yes", "no"].map((word) => (
                <option>{word}</option>
              ))}
            </select>
          ) : (
            <input type="text" placeholder={expected} value={outputs[name] ?? ""} onInput={enter(name)} />
          )}
        </label>
      ))}
      <button class="green solid" onClick={() => send({ verb: "done", task: id, outputs })}>
        Done
      </button>
      <div class="delays" role="group" aria-label="Running late by">
        Late by
        {DELAYS_MIN.map((minutes) => (
          <button onClick={() => send({ verb: "late", task: id, byMs: minutes * 60_000 })}>{minutes} min</button>
        ))}
      </div>
      <button class="red" onClick={() => setReason("")}>
        It failed
      </button>
    </>
  );
}
