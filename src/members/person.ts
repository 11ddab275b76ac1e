/** The body of a person's proxy. It shows them one task at a time, and turns their answer or silence into its result. */
import { randomBytes } from "node:crypto";
import { auditTime, defer, EMPTY, of, Subject } from "rxjs";
import type { Body } from "../agent/ports.js";
import type { Goal, Report, Standing } from "../kernel/io.js";
import { APPROVAL } from "../language/recipe/decisions.js";
import type { Person, Types } from "../model/member.js";
import type { DecisionSpec } from "../model/mission.js";
import { listOf, printableLine } from "../model/names.js";
import { formatDuration } from "../model/units.js";
import type { Values } from "../model/value.js";
import { Refused } from "../operator/responder.js";
import type { HeldTask, PersonMemory, Remembered } from "./person-memory.js";
import type { ProxyContext } from "./program.js";
import { promptsFor } from "./prompts.js";
import { spellValue } from "./spelling.js";
import type { Reply, RunEnd, Task, Tasks } from "./tasks.js";
import { readTyped } from "./values.js";

type Hints = Pick<Task, "suggests" | "learnable">;

/** A rule's answer, with the rule in words, or else what to show beside the question. */
export type Advice = { readonly answer: string; readonly rule: string; readonly closesTeam?: boolean } | Hints;

/** May answer a decision for the person, and sees each answer of their own. An approval's are "yes" and "no". */
export interface Autonomy {
  consult(decision: string, args: Values, recruited?: boolean): Advice;
  learn(decision: string, args: Values, answer: string, alone?: boolean): void;
}

interface Held extends HeldTask {
  readonly decision: DecisionSpec | undefined;
}

type Ending = Omit<Extract<Report, { kind: "result" }>, "kind" | "goal">;

const PAST_KEPT = 10;
/** A step that is called off this near its deadline was ended by it. */
const DEADLINE_SLACK_MS = 1000;
/** Nobody can report while their proxy is down, so after a restart they have at least this long. */
const RESTART_GRACE_MS = 30_000;

export class PersonBody implements Body {
  readonly keepsGoals = true;
  readonly reports$ = new Subject<Report>();
  /** What a new incarnation of its agent needs to hear. */
  readonly monitors$ = defer(() => (this.unfit ? of(this.unfit) : EMPTY));
  /** Emits whenever `tasks` would say something new. */
  readonly changed$ = new Subject<void>();
  private readonly person: Person;
  private readonly name: string;
  private readonly held = new Map<string, Held>();
  private readonly past: Tasks["past"][number][] = [];
  /** The goals that it has remembered, until its agent takes them back. */
  private readonly unclaimed = new Set<string>();
  private running: Held | undefined;
  private count = 0;
  private pausedSinceMs: number | undefined;
  private away: string | undefined;
  private unfit: Report | undefined;
  private verdict: RunEnd | undefined;
  private cancelDue: (() => void) | undefined;
  private cancelLapse: (() => void) | undefined;

  constructor(
    private readonly context: ProxyContext,
    private readonly autonomy?: Autonomy,
    private readonly memory?: PersonMemory,
  ) {
    this.person = context.member.person!;
    this.name = context.member.name;
    if (!memory) return;
    const kept = memory.read();
    if (kept) this.recall(kept);
    // Only once the agent has journalled a result may the task that gave it be forgotten.
    this.changed$.pipe(auditTime(0)).subscribe(() => this.remember());
  }

  start(goal: Goal): void {
    const { mission, fleet, clock } = this.context;
    const decision = mission.decisions?.get(goal.action);
    const advice: Advice = (decision && this.autonomy?.consult(goal.action, goal.args ?? {}, goal.recruited)) ?? {};
    const held: Held = {
      goal,
      id: randomBytes(9).toString("base64url"),
      number: this.count + 1,
      decision,
      hints: "answer" in advice ? {} : advice,
      stage: decision ? "question" : "offered",
      dueMs: decision ? undefined : clock.now() + this.person.acceptMs,
      deadlineMs: decision && clock.now() + decision.withinMs,
    };
    if ("answer" in advice) {
      const { answer, rule, ...closing } = advice;
      // Whatever has been learned, only the person's own yes lets anything real go ahead.
      if ((decision!.options ?? (fleet.real ? ["no"] : APPROVAL)).includes(answer))
        return this.end(held, `${answer}, by your rule`, { ...endingOf(decision!, answer), because: rule, ...closing });
    }
    this.count++;
    this.held.set(goal.id, held);
    this.resume(goal);
  }

  resume({ id, leftMs }: Goal): void {
    const held = this.held.get(id);
    if (!held || held === this.running) return;
    if (this.running) this.suspend(this.running.goal);
    const nowMs = this.context.clock.now();
    if (held.dueMs !== undefined) held.dueMs += nowMs - (held.heldSinceMs ?? nowMs);
    if (leftMs !== undefined) held.deadlineMs = nowMs + Math.min(leftMs, held.decision?.withinMs ?? Infinity);
    held.heldSinceMs = undefined;
    this.run(held);
  }

  suspend({ id }: Goal): void {
    if (this.running?.goal.id !== id) return;
    this.running.heldSinceMs = this.context.clock.now();
    this.run(undefined);
  }

  cancel({ id }: Goal): void {
    const held = this.held.get(id);
    if (!held) return;
    const { decision, deadlineMs = Infinity } = held;
    const isOverdue = (this.pausedSinceMs ?? this.context.clock.now()) > deadlineMs - DEADLINE_SLACK_MS;
    const lapse = decision ? `no answer in time, which means ${silenceOf(decision)}` : "its deadline has passed";
    this.end(held, isOverdue ? lapse : "called off by the team");
  }

  adopt(goal: Goal): void {
    this.suspend(goal);
    const { id } = goal;
    this.unclaimed.delete(id);
    this.reports$.next(this.held.has(id) ? { kind: "halted", goal: id } : { kind: "result", goal: id, result: "gone" });
  }

  lease(forMs: number): void {
    const { clock } = this.context;
    this.cancelLapse?.();
    this.cancelLapse = clock.at(clock.now() + forMs, () => this.running && this.adopt(this.running.goal));
  }

  stand({ paused }: Standing): void {
    const { pausedSinceMs, unclaimed } = this;
    const { clock } = this.context;
    // An agent adopts all its goals as it boots, just after it first says how it stands.
    if (unclaimed.size > 0) clock.at(clock.now(), () => unclaimed.forEach((id) => this.drop(id)));
    if (paused === (pausedSinceMs !== undefined)) return;
    const nowMs = clock.now();
    for (const held of this.held.values())
      if (held.deadlineMs !== undefined) held.deadlineMs += nowMs - (pausedSinceMs ?? nowMs);
    this.pausedSinceMs = paused ? nowMs : undefined;
    this.changed$.next();
  }

  /** Tells them how the run has ended. The failure that an abort brings does not hide the abort. */
  conclude(verdict: RunEnd): void {
    for (const { goal } of this.held.values()) this.cancel(goal);
    if (verdict === "success" || this.verdict === undefined) this.verdict = verdict;
    this.changed$.next();
  }

  /** A new run begins, of which all that is known is whether they are away. */
  reset(): void {
    this.held.clear();
    [this.past.length, this.count, this.verdict, this.pausedSinceMs] = [0, 0, undefined, undefined];
    if (!this.unfit) this.away = undefined;
    this.run(undefined);
  }

  close(): void {
    if (this.running) this.suspend(this.running.goal);
    this.cancelLapse?.();
    this.remember();
  }

  tasks(): Tasks {
    const { name, away, past, verdict } = this;
    const held = this.running ?? [...this.held.values()].at(-1);
    return { name, goal: this.context.mission.goal, task: held && this.describe(held), away, past, verdict };
  }

  /** Throws `Refused`, with words for the person, unless the answer was taken. */
  answer(reply: Reply): void {
    if (!("task" in reply)) return this.setAway(reply.verb === "away");
    const { name, running: held, person } = this;
    const nowMs = this.context.clock.now();
    if (held?.id !== reply.task || this.leftMs(held) < 0) {
      const isHeld = [...this.held.values()].some(
        ({ id, heldSinceMs }) => id === reply.task && heldSinceMs !== undefined,
      );
      throw new Refused(
        isHeld
          ? "The team has that task on hold. Answer when it goes on."
          : "That task is over, so your answer was not taken.",
      );
    }
    const { decision, goal } = held;
    const saying = "reason" in reply && reply.reason?.trim() ? `: ${printableLine(reply.reason).trim()}` : "";
    if (reply.verb === "decline") return this.giveUp(held, "declined", `${name} declined${saying}`);
    if (reply.verb === "choose" ? !(decision && (decision.options ?? APPROVAL).includes(reply.choice)) : decision)
      throw new Refused(
        decision
          ? `The answer is ${listOf(decision.options ?? APPROVAL, "or", Infinity)}.`
          : "That task is no question.",
      );
    switch (reply.verb) {
      case "choose":
        this.end(held, reply.choice, {
          ...endingOf(decision!, reply.choice),
          because: `${name} answered ${reply.choice}`,
        });
        return this.autonomy?.learn(
          goal.action,
          goal.args ?? {},
          reply.choice,
          reply.alone === true && held.hints.learnable,
        );
      case "failed":
        return this.end(held, "failed", { result: "failure", because: `${name} reports that it failed${saying}` });
      case "done": {
        const outputs = readTyped(reply.outputs ?? {}, this.gives(goal), this.context.fleet);
        // 95 and 95% are both numbers, so they are shown what was understood.
        const taken = [...this.gives(goal)].map(
          ([output, type]) => `${output} = ${spellValue(outputs[output]!, type)}`,
        );
        if (taken.length === 0) return this.end(held, "done", { result: "success" });
        return this.end(held, `done, with ${taken.join("; ")}`, { result: "success", outputs });
      }
      default:
        if (held.stage === "offered") [held.stage, held.dueMs] = ["accepted", nowMs + person.finishMs];
        if (reply.verb === "late") this.postpone(held, reply.byMs);
        this.run(held);
    }
  }

  /** A task's time has run on meanwhile, unless it was on hold. It is on hold until the agent resumes it. */
  private recall({ isAway, count, held, past }: Remembered): void {
    const { mission, clock } = this.context;
    for (const task of held) {
      const { goal, dueMs, heldSinceMs = clock.now() } = task;
      this.unclaimed.add(goal.id);
      this.held.set(goal.id, {
        ...task,
        decision: mission.decisions?.get(goal.action),
        dueMs: dueMs && Math.max(dueMs, heldSinceMs + RESTART_GRACE_MS),
        heldSinceMs,
      });
    }
    this.count = count;
    this.past.push(...past);
    if (isAway) this.setAway(true);
  }

  private remember(): void {
    const held = [...this.held.values()].map(({ decision: _, ...task }) => task);
    this.memory?.write({ isAway: this.unfit !== undefined, count: this.count, held, past: this.past });
  }

  private drop(goal: string): void {
    this.unclaimed.delete(goal);
    this.held.delete(goal);
    this.changed$.next();
  }

  private leftMs({ dueMs = Infinity, deadlineMs = Infinity, heldSinceMs }: Held): number {
    const nowMs = this.context.clock.now();
    return Math.min(dueMs - (heldSinceMs ?? nowMs), deadlineMs - (this.pausedSinceMs ?? nowMs));
  }

  private postpone(held: Held, byMs: number): void {
    const { late } = this.person;
    held.dueMs! += byMs;
    if (late)
      this.reports$.next({
        kind: "percept",
        event: late.event,
        ...(late.carries.size > 0 && { payload: { delay: byMs / 1000 } }),
      });
  }

  private setAway(away: boolean): void {
    this.unfit = away ? { kind: "fitness", fit: false, because: `${this.name} is away` } : undefined;
    this.away = away ? "You said that you are away." : undefined;
    this.reports$.next(this.unfit ?? { kind: "fitness", fit: true });
    this.changed$.next();
  }

  private run(held: Held | undefined): void {
    this.running = held;
    this.cancelDue?.();
    this.cancelDue = held && this.context.clock.at(held.dueMs ?? held.deadlineMs!, () => this.hearSilence(held));
    this.changed$.next();
  }

  private hearSilence(held: Held): void {
    const { name, person } = this;
    const { decision, stage } = held;
    if (!decision) {
      const lapse =
        stage === "offered" ? `did not answer within ${formatDuration(person.acceptMs)}` : "did not report in time";
      return this.giveUp(held, "no answer in time", `${name} ${lapse}`);
    }
    const because = `${name} did not answer within ${formatDuration(decision.withinMs)}`;
    const ending =
      decision.fallback === undefined ? { result: "failure" as const } : endingOf(decision, decision.fallback);
    this.end(held, `no answer in time, which means ${silenceOf(decision)}`, { ...ending, because });
  }

  private giveUp(held: Held, outcome: string, because: string): void {
    this.away ??= `The team no longer asks you for ${held.goal.action}.`;
    this.end(held, outcome, { result: "unable", because });
  }

  private end(held: Held, outcome: string, ending?: Ending): void {
    this.held.delete(held.goal.id);
    if (this.past.unshift({ action: held.goal.action, outcome }) > PAST_KEPT) this.past.pop();
    this.run(held === this.running ? undefined : this.running);
    if (ending) this.reports$.next({ kind: "result", goal: held.goal.id, ...ending });
  }

  private gives({ action }: Goal): Types {
    return this.context.member.signatures.get(action)?.gives ?? new Map();
  }

  private describe(held: Held): Task {
    const { goal, id, number, decision, hints, stage, heldSinceMs } = held;
    const takes = this.context.member.signatures.get(goal.action)?.takes;
    return {
      id,
      number,
      action: goal.action,
      args: Object.entries(goal.args ?? {}).map(([name, value]) => [name, spellValue(value, takes?.get(name))]),
      stage,
      held: heldSinceMs !== undefined,
      leftMs: Math.max(0, this.leftMs(held)),
      ...(decision && { options: decision.options ?? APPROVAL, silence: silenceOf(decision), ...hints }),
      gives: decision ? [] : promptsFor(this.gives(goal)),
    };
  }
}

const silenceOf = ({ options, fallback }: DecisionSpec): string => fallback ?? (options ? "failure" : "no");

const endingOf = ({ options }: DecisionSpec, choice: string): Ending =>
  options ? { result: "success", outputs: { choice } } : { result: choice === "yes" ? "success" : "failure" };
