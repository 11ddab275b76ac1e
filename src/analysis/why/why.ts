/** The chain of causes behind one step: why this robot, why then, why never. It may be asked while a run is under way. */
import type { AgentName } from "../../model/mission.js";
import { listOf } from "../../model/names.js";
import { isTask, lineage, nameOf, parentPath, stepPath } from "../../protocol/paths.js";
import { pathOf, type TraceEvent } from "../../protocol/trace.js";
import { grantsAt, judge } from "../../trace/conditions.js";
import type { History } from "../../trace/history.js";
import { type Attempt, runningSpanOf } from "../../trace/robots.js";
import { isOpen, outcomeOf, type StepState } from "../../trace/steps.js";
import { formatTime } from "../narration/phrases.js";
import { explain } from "./causes.js";
import { ableFor } from "./losses.js";
import type { Explanation } from "./starts.js";
import { fullTitleOf, PAST, sentence, wantsOf } from "./words.js";

/** At depth 0 stand the answer in short and then each question. Below a question, each line is caused by the next. */
export interface Reason {
  readonly depth: number;
  readonly text: string;
  readonly t?: number;
  readonly agent?: AgentName;
  readonly step?: string;
}

/** In one chain. */
const MOST_LINKS = 30;
/** A shorter wait for a robot is only the team at its planning. */
const WAIT_S = 2;
/** The other questions cover these. */
const ROUTINE: ReadonlySet<string> = new Set(["heard", "closed", "whistle", "established", "reassigned", "allotted"]);

/** For an end with no start. Somebody performed what has succeeded. */
const isHearsay = (end: TraceEvent): boolean => end.kind === "heard" && end.result === "success";

/** A vehicle tells of these with no word of any step. */
function isHoldUp(event: TraceEvent): boolean {
  if (event.kind === "fitness") return event.because !== undefined;
  return event.kind === "charger" ? event.is !== "left" : event.kind === "obstructed" && !("step" in event);
}

export function why(history: History, path: string): Reason[] {
  const step = history.steps.get(path);
  return step
    ? new Inquiry(history).answer(step)
    : [{ depth: 0, text: `${nameOf(path)} has not started.`, step: path }];
}

class Inquiry {
  private readonly reasons: Reason[] = [];
  /** In the present chain. */
  private told = new Set<TraceEvent>();
  private readonly toldSoFar = new Set<TraceEvent>();

  constructor(private readonly history: History) {}

  answer(step: StepState): Reason[] {
    const { index, echoes } = this.history;
    const { path, start, end } = step;
    this.reasons.push({ depth: 0, text: summaryOf(step), step: path });
    this.ask(start?.kind === "started" ? `Why ${start.agent}?` : "Who has it, and why?", () => this.holders(path));
    if (start) this.ask(`Why did it start at ${formatTime(start.t)}?`, () => this.follow(start));
    if (!end) this.ask("What is it waiting for?", () => this.waits(step));
    else if (!start)
      this.ask(isHearsay(end) ? "How is that known?" : "Why did it never start?", () => this.follow(end));
    else if (outcomeOf(end) !== "success" || start.kind === "whistle" || end.kind !== "ended" || end.because)
      this.ask("Why did it end so?", () => this.follow(end, start));
    this.ask("What kept robots from it?", () => this.list(this.holdUps(step)));
    const rest = this.about(path).filter(
      (event) => !ROUTINE.has(event.kind) && event !== start && event !== end && !this.toldSoFar.has(event),
    );
    const within = lineage(path);
    const reactions = index
      .all("reacted")
      .filter(({ during, plan }) => within.includes(during) && !within.includes(plan));
    this.ask("What else happened to it?", () => this.list([...rest, ...reactions].filter((it) => !echoes.has(it))));
    return this.reasons;
  }

  /** A task of one action is asked about as a whole, and it is the action that things happen to. */
  private about(path: string): readonly TraceEvent[] {
    const { index } = this.history;
    return isTask(path) ? [...index.about(path), ...index.about(stepPath(path, nameOf(path)))] : index.about(path);
  }

  /** A question with nothing under it is left out. */
  private ask(text: string, answer: () => void): void {
    const length = this.reasons.push({ depth: 0, text });
    this.told = new Set();
    answer();
    if (this.reasons.length === length) this.reasons.pop();
  }

  private say(text: string, depth = 1): void {
    this.reasons.push({ depth, text });
  }

  private tell(event: TraceEvent): void {
    const step = pathOf(event);
    this.reasons.push({ depth: 1, text: sentence(event), t: event.t, agent: event.agent, step });
    this.told.add(event);
    this.toldSoFar.add(event);
  }

  private list(events: readonly TraceEvent[]): void {
    for (const event of events.toSorted((a, b) => a.t - b.t).slice(0, MOST_LINKS)) this.tell(event);
  }

  /** The last allocation first. */
  private holders(path: string): void {
    const { index, echoes } = this.history;
    const [plan = "", name] = [parentPath(path), nameOf(path)];
    const moves = this.about(path).filter(({ kind }) => kind === "reassigned" || kind === "allotted");
    for (const move of moves.toReversed().slice(0, MOST_LINKS)) this.follow(move);
    const plans = index.about(plan).filter((event) => event.kind === "established");
    const established = plans.find(({ roles }) => Object.hasOwn(roles, name));
    if (!established) {
      const own = index.about(path).filter((event) => event.kind === "established" && !echoes.has(event));
      for (const event of own.toReversed().slice(0, MOST_LINKS)) this.tell(event);
      return;
    }
    const role =
      this.history.mission.recipes.get(established.recipe)?.roles.find(({ steps }) => steps.includes(name))?.name ??
      name;
    const reason = Object.hasOwn(established.why, role) ? `: ${established.why[role]}` : "";
    const what = role === name ? fullTitleOf(path) : `the role ${role}, which has ${fullTitleOf(path)},`;
    const text = `${established.agent} gives ${what} to ${listOf(established.roles[name]!) || "nobody"}${reason}`;
    this.reasons.push({ depth: 1, text, t: established.t, agent: established.agent, step: plan });
    for (const event of index.about(plan)) if (event.kind === "vetoed") this.tell(event);
  }

  /** Tells an event, then what brought it about, and so on back to the order or to `last`. */
  private follow(from: TraceEvent, last?: TraceEvent): void {
    for (let event: TraceEvent | undefined = from; event && !this.told.has(event);) {
      if (this.told.size >= MOST_LINKS) return this.say("The chain goes on. Ask about the last step above.");
      this.tell(event);
      if (event === last || (last && event.t < last.t)) return;
      const { remark, causes }: Explanation = explain(this.history, event);
      for (const text of [remark, causes[0]?.remark]) if (text) this.say(text, 2);
      // What held a step up is for a question of its own.
      const attempts: readonly Attempt[] = event.kind === "resumed" ? this.history.steps.get(event.step)!.attempts : [];
      event = attempts.find(({ spans }) => spans.some(({ began }) => began === event))?.start ?? causes[0]?.event;
    }
  }

  /** What those who could have done the step were about, while it was due and had nobody at work on it. */
  private holdUps(step: StepState): TraceEvent[] {
    const { history } = this;
    const { index, steps, tasks } = history;
    const task = tasks.get(lineage(step.path).find(isTask) ?? "");
    const repairs = history.repairs.filter((repair) => lineage(repair.step).includes(step.path));
    const waits = repairs.map(({ fromT, toT = history.t }) => [fromT, toT]);
    const queued = task && steps.get(task.plan);
    if (queued) waits.push([task.notBeforeT ?? task.acceptedT, queued.startT ?? queued.endT ?? history.t]);
    const during = waits.filter(([fromT, toT]) => toT! - fromT! > WAIT_S);
    return ableFor(history, step.path).flatMap((agent) => {
      const found: TraceEvent[] = [];
      // Each lasts until the vehicle's next word on that matter, or its next step.
      const untilT = new Map<string, number>();
      for (const event of during.length > 0 ? index.concerning(agent).toReversed() : []) {
        const matter = event.kind === "unobstructed" ? "obstructed" : event.kind;
        const endT = Math.min(untilT.get(matter) ?? Infinity, untilT.get("started") ?? Infinity);
        if (isHoldUp(event) && during.some(([fromT, toT]) => event.t <= toT! && endT > fromT!)) found.push(event);
        untilT.set(matter, event.t);
      }
      return found.reverse();
    });
  }

  private waits(step: StepState): void {
    const { history } = this;
    const { path, parent, written, start } = step;
    const task = history.tasks.get(path);
    if (task && !start) {
      const until = task.notBeforeT === undefined ? "" : ` until ${formatTime(task.notBeforeT)}, and from then on`;
      this.say(`It waits in the backlog${until} for a free robot.`);
    }
    const action = task && start && history.isLone(path) && history.steps.get(stepPath(path, nameOf(path)));
    if (action && !action.end) return this.waits(action);
    const around = lineage(path)
      .slice(1)
      .map((each) => history.steps.get(each)!);
    const unbegun = start ? undefined : around.findLast((each) => !each.start);
    if (unbegun) {
      this.say(`It is a part of ${fullTitleOf(unbegun.path)}, which has not begun.`);
      return this.waits(unbegun);
    }
    for (const { fact, is } of start ? [] : [...(written?.onlyIf ?? []), ...(written?.needs ?? [])]) {
      const belief = history.index.all("believed").findLast((each) => each.fact === fact);
      if ((belief ? belief.is : history.mission.facts?.get(fact)?.initially) !== is)
        this.say(`It needs ${fact} to be ${is}.`);
    }
    for (const resource of start ? [] : (written?.uses ?? []))
      this.list(grantsAt(history, resource, history.t).filter((grant) => grant.step !== path));
    const [condition, plan] = start ? [history.recipeOf(path)?.succeedWhen, path] : [written?.start, parent?.path];
    const judged = condition && judge(history, condition, plan!, { t: history.t });
    for (const { text, ground } of judged && judged.value === undefined ? wantsOf(judged).slice(0, MOST_LINKS) : []) {
      const awaited = ground.leaf.kind === "step" ? stepPath(ground.plan, ground.leaf.step) : undefined;
      this.reasons.push({ depth: 1, text: `It waits for ${text}.`, step: awaited });
    }
    for (const stranded of (step.joint ? history.stranded(path) : [step]).slice(0, MOST_LINKS)) this.loss(stranded);
    this.holderOf(step, judged?.value !== undefined || !condition);
    for (const { name: agent, waits: all } of history.robots.values()) {
      const waits = all.filter((wait) => wait.step === path);
      const said = waits.length > 0 && history.index.concerning(agent).findLast(({ kind }) => kind === "waiting");
      if (said)
        this.tell({ t: said.t, agent, kind: "waiting", waits: [...waits, ...all.filter((wait) => !wait.step)] });
    }
  }

  /** What befell the robot of a basic step. */
  private loss({ path, parent, holders: [holder], status }: StepState): void {
    const { history } = this;
    if (!isOpen(status)) return;
    const repair = history.repairOf(path);
    const troubles = [...(history.robots.get(holder ?? "")?.troubles.values() ?? [])].map(({ event }) => event);
    if (parent && history.stranded(parent.path).some((each) => each.path === path))
      this.reasons.push({ depth: 1, text: `Nobody is there to do ${fullTitleOf(path)}.`, step: path });
    this.list((repair?.outcome === "open" ? [repair.cause] : troubles).filter((event) => !this.told.has(event)));
  }

  /** What the robot that has a basic step is doing. */
  private holderOf({ path, holders: [holder], joint, status }: StepState, isDue: boolean): void {
    const { history } = this;
    const robot = history.robots.get(holder ?? "");
    if (joint || !isOpen(status)) return;
    const other = robot && runningSpanOf(robot)?.step;
    if (other === path) this.say(`${holder} is at work on it.`);
    else if (other !== undefined && isDue)
      this.reasons.push({ depth: 1, text: `${holder} is busy with ${fullTitleOf(other)}.`, step: other });
  }
}

function summaryOf({ path, start, end, status }: StepState): string {
  const name = fullTitleOf(path).replace(/^task /, "Task ");
  const began =
    start && `${start.kind === "started" ? "started by" : "begun under"} ${start.agent} at ${formatTime(start.t)}`;
  const owner = end && (pathOf(end) ?? lineage(path).at(-1)!);
  const how = owner === path ? PAST[status as keyof typeof PAST] : `ended with ${fullTitleOf(owner ?? "")}`;
  const ended = end && `${how} at ${formatTime(end.t)}`;
  if (began) return `${name} was ${began}, and ${ended ?? "has not ended"}.`;
  if (end && isHearsay(end)) return `${name} ${ended}. Its performer's recording is missing.`;
  return ended ? `${name} never started. It ${ended}.` : `${name} has not started.`;
}
