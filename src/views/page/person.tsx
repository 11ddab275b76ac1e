/** A person's page, made for a phone: the task in hand, and the few things that they can say about it. */
import { useEffect, useState } from "preact/hooks";
import { formatTime } from "../../analysis/narration/phrases.js";
import type { Reply, RunEnd, Task, Tasks } from "../../members/tasks.js";
import { PERSON_BEAT_MS } from "../feed.js";
import { Form, formFieldOf, spaced, useDraft } from "./form.js";
import { Line, type Send } from "./line.js";
import { Badge, Icon, Notice } from "./parts.js";

/** A tap must not count twice, nor land on a task that has just taken the place of the one that it was meant for. */
const SETTLE_MS = 600;
const HURRY_MS = 20_000;
const DELAYS_MIN = [2, 5, 15];
const ENDS: Record<RunEnd, string> = {
  success: "The mission has succeeded.",
  failure: "The mission has failed.",
  aborted: "The mission was aborted.",
  undecided: "The run is over, with no verdict.",
};

export class Inbox extends Line<Tasks, Reply> {
  tasks: Tasks | undefined;
  /** An answer has only just been taken. */
  isSettling = false;
  private isSending = false;

  constructor(redraw: () => void) {
    super(redraw, PERSON_BEAT_MS);
  }

  /** One at a time. */
  readonly answer: Send<Reply> = (reply, onAnswer) => {
    if (this.isSending || this.isSettling) return onAnswer?.({ taken: false });
    this.isSending = true;
    this.send(reply, (answer) => {
      [this.isSending, this.isSettling] = [false, answer.taken];
      if (answer.taken) setTimeout(() => ((this.isSettling = false), this.redraw()), SETTLE_MS);
      onAnswer?.(answer);
    });
  };

  protected take(tasks: Tasks): void {
    const { task, name } = tasks;
    if (task && task.id !== this.tasks?.task?.id && navigator.userActivation?.hasBeenActive)
      navigator.vibrate?.([200, 100, 200]);
    document.title = task ? `● ${spaced(task.action)}` : `${name} · Muster`;
    this.tasks = tasks;
    this.redraw();
  }
}

export function PersonPage({ inbox }: { inbox: Inbox }) {
  const { tasks, refused, silentS, isSettling, answer: send } = inbox;
  if (refused) return <p class="splash">This link is not valid. Ask for your own, and open it whole.</p>;
  if (!tasks) return <p class="splash">Connecting…</p>;
  const { name, goal, task, away, past, verdict, outage } = tasks;
  const isStale = silentS !== undefined && verdict === undefined;
  const isShut = silentS !== undefined || isSettling;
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
      {!isStale && outage !== undefined && verdict === undefined && (
        <p class="banner red" role="alert">
          You are cut off from the team, which may give your work to somebody else. Your proxy {outage}.
        </p>
      )}
      {away !== undefined && (
        <section class="sheet">
          <p>{away}</p>
          <button class="blue solid" disabled={isShut} onClick={() => send({ verb: "back" })}>
            I am available again
          </button>
        </section>
      )}
      {task ? (
        <TaskSheet key={`${task.id} ${task.stage}`} {...{ task, send, isShut }} />
      ) : (
        <p class="idle" role="status">
          {verdict === undefined ? "Nothing to do for now." : ENDS[verdict]}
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
        <button class="quiet" disabled={isShut} onClick={() => send({ verb: "away" })}>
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
  readonly send: Send<Reply>;
}

const STAGES = { question: "Your decision", offered: "New task", accepted: "Your task" };

function TaskSheet({ task, send, isShut }: Answering & { isShut: boolean }) {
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
      <fieldset disabled={!settled || held || isShut}>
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
  const [outputs, failure] = [useDraft("outputs", id), useDraft("failure", id)];
  if (failure.texts.reason !== undefined) {
    return (
      <Form
        key="failure"
        fields={[{ name: "reason", label: "What went wrong?", maxLength: 200 }]}
        draft={failure}
        action="Report failure"
        look="red solid"
        onSubmit={({ reason }, onAnswer) => send({ verb: "failed", task: id, reason }, onAnswer)}
      >
        <button type="button" onClick={() => failure.clear()}>
          Back
        </button>
      </Form>
    );
  }
  return (
    <>
      <Form
        fields={gives.map(formFieldOf)}
        draft={outputs}
        action="Done"
        look="green solid"
        onSubmit={(texts, onAnswer) => send({ verb: "done", task: id, outputs: texts }, onAnswer)}
      />
      <div class="delays" role="group" aria-label="Running late by">
        Late by
        {DELAYS_MIN.map((minutes) => (
          <button onClick={() => send({ verb: "late", task: id, byMs: minutes * 60_000 })}>{minutes} min</button>
        ))}
      </div>
      <button class="red" onClick={() => failure.enter("reason", "")}>
        It failed
      </button>
    </>
  );
}
