/** The chain of causes behind one step: why this robot, why then, why never. It needs only the trace, or a start of it. */
import type { AgentName } from "../language/model.js";
import { listOf } from "../language/names.js";
import { actionOf, isReaction, lineage, nameOf, parentPath } from "../protocol/paths.js";
import type { TraceEvent } from "../protocol/trace.js";
import { clock } from "./narrate-phrases.js";
import { Facts, type Ground, outcomeOf, pathsOf, type Recipes, SLACK_S } from "./why-facts.js";
import { demand, moment, PAST, sentence } from "./why-words.js";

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
const MISHAPS: ReadonlySet<string> = new Set(["killed", "crashed", "paused", "fault"]);
const RECOVERIES: ReadonlySet<string> = new Set(["restarted", "switched-on", "unpaused", "healed", "joined"]);
/** The other questions cover these. */
const ROUTINE: ReadonlySet<string> = new Set(["heard", "closed", "whistle", "established", "reassigned", "allotted"]);

/** `step` is a path. */
export function why(mission: Recipes, trace: readonly TraceEvent[], step: string): Reason[] {
  return new Inquiry(new Facts(mission, trace)).answer(step);
}

/** The paths that a person may mean by a name, or by the end of a path. */
export function stepsNamed(mission: Recipes, trace: readonly TraceEvent[], name: string): string[] {
  const paths = [...new Facts(mission, trace).paths()];
  const exact = paths.filter((path) => path === name);
  const ending = paths.filter((path) => path.endsWith(`/${name}`) || nameOf(path) === name);
  return [exact, ending].find((some) => some.length > 0) ?? paths.filter((path) => actionOf(path) === name);
}

class Inquiry {
  private readonly reasons: Reason[] = [];
  /** In the present chain. */
  private told = new Set<TraceEvent>();

  constructor(private readonly facts: Facts) {}

  answer(path: string): Reason[] {
    const { facts } = this;
    const end = facts.endOf(path);
    const start = facts.startOf(path, end?.t, end?.agent);
    const outcome = end && outcomeOf(end);
    this.reasons.push({ depth: 0, text: this.summary(path, start, end), step: path });
    this.ask(start?.kind === "started" ? `Why ${start.agent}?` : "Who has it, and why?", () => this.holders(path));
    if (start) this.ask(`Why did it start at ${clock(start.t)}?`, () => this.follow(start));
    if (!end) this.ask("What is it waiting for?", () => this.waits(path, start));
    else if (!start) this.ask("Why did it never start?", () => this.follow(end));
    else if (outcome !== "success" || start.kind === "whistle")
      this.ask("Why did it end so?", () => this.follow(end, start));
    const rest = facts.about(path).filter((event) => !ROUTINE.has(event.kind) && event !== start && event !== end);
    const within = lineage(path);
    const reactions = facts
      .all("reacted")
      .filter(({ during, plan }) => within.includes(during) && !within.includes(plan));
    this.ask("What else happened to it?", () => {
      for (const event of [...rest, ...reactions].sort((a, b) => a.t - b.t).slice(0, MOST_LINKS)) this.tell(event);
    });
    return this.reasons;
  }

  private summary(path: string, start: TraceEvent | undefined, end: TraceEvent | undefined): string {
    const name = nameOf(path);
    const began =
      start && `${start.kind === "started" ? "started by" : "begun under"} ${start.agent} at ${clock(start.t)}`;
    const ended = end && `${PAST[outcomeOf(end)]} at ${clock(end.t)}`;
    if (began) return `${name} was ${began}, and ${ended ?? "has not ended"}.`;
    return ended ? `${name} never started. It ${ended}.` : `${name} has not started.`;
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
    const step = "step" in event ? event.step : "plan" in event ? event.plan : undefined;
    this.reasons.push({ depth: 1, text: sentence(event), t: event.t, agent: event.agent, step });
    this.told.add(event);
  }

  /** The last allocation first. */
  private holders(path: string): void {
    const { facts } = this;
    const [plan = "", name] = [parentPath(path), nameOf(path)];
    const moves = facts.about(path).filter(({ kind }) => kind === "reassigned" || kind === "allotted");
    for (const move of moves.toReversed().slice(0, MOST_LINKS)) this.follow(move);
    const established = facts.first(plan, "established");
    if (!established || !Object.hasOwn(established.roles, name)) {
      const own = facts.first(path, "established");
      return own && this.tell(own);
    }
    const role = facts.recipeOf(plan)?.roles.find(({ steps }) => steps.includes(name))?.name ?? name;
    const reason = Object.hasOwn(established.why, role) ? `: ${established.why[role]}` : "";
    const what = role === name ? name : `the role ${role}, which has ${name},`;
    const text = `${established.agent} gives ${what} to ${listOf(established.roles[name]!) || "nobody"}${reason}`;
    this.reasons.push({ depth: 1, text, t: established.t, agent: established.agent, step: plan });
    for (const event of facts.about(plan)) if (event.kind === "vetoed") this.tell(event);
  }

  /** Tells an event, then what brought it about, and so on back to the order or to `last`. */
  private follow(from: TraceEvent | undefined, last?: TraceEvent): void {
    for (let event = from; event && !this.told.has(event); event = event === last ? undefined : this.causeOf(event)) {
      if (this.told.size >= MOST_LINKS) return this.say("The chain goes on. Ask about the last step above.");
      this.tell(event);
      if (last && event.t <= last.t) return;
    }
  }

  /** Adds what the recipe has to do with it. */
  private causeOf(event: TraceEvent): TraceEvent | undefined {
    const { facts } = this;
    const lastOf = (agent: AgentName, test: (each: TraceEvent) => boolean) =>
      facts.concerning(agent).findLast((each) => each.t <= event.t + SLACK_S && each !== event && test(each));
    switch (event.kind) {
      case "started":
        return this.releaseOf(event.step, event);
      case "whistle":
        return this.releaseOf(event.plan, event);
      case "ended":
      case "concluded":
      case "closed":
        return this.causeOfEnd("step" in event ? event.step : event.plan, event);
      case "heard": {
        const end = facts.endOf(event.step);
        return end === event ? undefined : end;
      }
      case "reassigned":
      case "unfilled":
        return this.lossBefore(event);
      case "given-up":
        return lastOf(event.member, ({ kind }) => MISHAPS.has(kind));
      case "reacted":
      case "sighted":
        return facts.all("perceived").findLast((each) => each.event === event.event && each.t <= event.t + SLACK_S);
      case "believed":
        return lastOf(event.from ?? "", (each) => each.kind === "believed" && each.fact === event.fact);
      case "acquired":
        return facts
          .all("released")
          .findLast(({ t, resources }) => t <= event.t && resources.some((name) => event.resources.includes(name)));
      default:
        return undefined;
    }
  }

  /** Of all that had to come before a start, the last to come. */
  private releaseOf(path: string, start: TraceEvent): TraceEvent | undefined {
    const { facts } = this;
    const plan = parentPath(path);
    if (isReaction(path)) return facts.first(path, "reacted");
    const step = facts.stepOf(path);
    const judged = step?.start && facts.judge(step.start, plan!, start.t, start.agent);
    const grounds = judged?.value ? judged.grounds : [];
    const mine = facts.concerning(start.agent);
    const claims = [...(step?.needs ?? []), ...(step?.onlyIf ?? [])];
    const enabling = (event: TraceEvent) =>
      RECOVERIES.has(event.kind) ||
      (event.kind === "commanded" && (event.verb === "start" || event.verb === "resume")) ||
      (event.kind === "believed" && claims.some(({ fact, is }) => fact === event.fact && is === event.is)) ||
      (event.kind === "ended" && start.kind === "started" && facts.startOf(event.step, event.t)?.agent === start.agent);
    const candidates = [
      facts.first(plan ?? "", "whistle"),
      plan === undefined ? facts.first(path, "established") : undefined,
      facts
        .about(path)
        .findLast(({ kind, t }) => t <= start.t && ["reassigned", "allotted", "acquired"].includes(kind)),
      mine.slice(0, mine.indexOf(start)).findLast(enabling),
    ];
    const latest = candidates.reduce((a, b) => (!a || (b && b.t > a.t) ? b : a), undefined);
    const [ground] = grounds;
    if (grounds.length > 0) this.say(`It was due ${listOf(grounds.map(moment))}.`, 2);
    if (ground?.cause && ground.t + SLACK_S >= (latest?.t ?? -Infinity))
      return this.newsOf(ground, start) ?? ground.cause;
    if (latest?.kind === "ended") this.say(`${start.agent} was busy with ${nameOf(latest.step)}.`, 2);
    return latest;
  }

  /** The report of a step's outcome, if it came later than the delay ran out. */
  private newsOf({ cause, t }: Ground, start: TraceEvent): TraceEvent | undefined {
    if (!cause || !("step" in cause)) return undefined;
    const heard = this.facts.about(cause.step).find(({ kind, agent }) => kind === "heard" && agent === start.agent);
    return heard && heard.t > t && heard.t <= start.t ? heard : undefined;
  }

  private causeOfEnd(path: string, end: TraceEvent): TraceEvent | undefined {
    const { facts } = this;
    const [plan = "", outcome] = [parentPath(path), outcomeOf(end)];
    if (end.kind === "ended" && end.result === "unable") {
      return facts.concerning(end.agent).findLast(({ kind, t }) => kind === "fault" && t <= end.t);
    }
    if (outcome === "cancelled") {
      const closing = lineage(plan).flatMap((each) => facts.endOf(each) ?? []);
      return (
        closing.find(({ t }) => t <= end.t + SLACK_S) ?? facts.all("commanded").find(({ verb }) => verb === "abort")
      );
    }
    const start = facts.startOf(path, end.t, end.agent);
    const reaction = facts.all("reacted").flatMap((each) => (each.during === path && facts.endOf(each.plan)) || []);
    const failed = outcome === "failure" && reaction.find((each) => outcomeOf(each) === "failure");
    if (failed) return failed;
    const ran = outcome === "success" || outcome === "failure";
    const condition = ran ? facts.recipeOf(path)?.succeedWhen : facts.stepOf(path)?.start;
    const judged = condition && facts.judge(condition, ran ? path : plan, end.t, end.agent);
    if (judged?.value !== (outcome === "success")) return ran ? (this.lastPartOf(path, end) ?? start) : undefined;
    const needs = listOf(judged.grounds.map(demand), judged.value ? "and" : "or");
    this.say(`${ran ? "Its success" : "Its start"} needed ${needs}.`, 2);
    return judged.grounds[0]?.cause;
  }

  /** Of a plan that has no condition to go by, such as a repeated step. */
  private lastPartOf(plan: string, end: TraceEvent): TraceEvent | undefined {
    const within = (each: TraceEvent & { step: string }) => parentPath(each.step) === plan && each.t <= end.t;
    return end.kind === "ended" ? undefined : this.facts.all("ended").findLast(within);
  }

  /** What took a step's last holder away. */
  private lossBefore(event: TraceEvent & { kind: "reassigned" | "unfilled" }): TraceEvent | undefined {
    const { facts } = this;
    const steps = pathsOf(event);
    const before = (events: readonly TraceEvent[]) => events.filter(({ t }) => t <= event.t + SLACK_S);
    const history = steps.flatMap((step) => before(facts.about(step)));
    const [path = ""] = steps;
    const earlier = facts.about(path).slice(0, facts.about(path).indexOf(event));
    const move = earlier.findLast((each) => each.kind === "reassigned" && each.to.length > 0);
    const roles = facts.first(parentPath(path) ?? "", "established")?.roles ?? {};
    const holders =
      move?.kind === "reassigned" ? move.to : Object.hasOwn(roles, nameOf(path)) ? roles[nameOf(path)]! : [];
    const losses = [
      ...history.filter((each) => each.kind === "ended" && each.result === "unable"),
      ...holders.flatMap((holder) => before(facts.concerning(holder))).filter(isLoss),
    ];
    return losses.sort((a, b) => a.t - b.t).at(-1);
  }

  private waits(path: string, start: TraceEvent | undefined): void {
    const { facts } = this;
    const plan = parentPath(path);
    const condition = start ? facts.recipeOf(path)?.succeedWhen : facts.stepOf(path)?.start;
    const judged = condition && facts.judge(condition, start ? path : plan!, facts.endT);
    const unplanned = lineage(path).findLast((each) => each !== path && !facts.first(each, "whistle"));
    if (unplanned !== undefined && !start) {
      const end = facts.endOf(unplanned);
      this.say(`It is a part of ${nameOf(unplanned)}, which ${end ? "never began" : "has not begun"}.`);
      return end ? this.follow(end) : this.waits(unplanned, undefined);
    }
    for (const ground of judged?.value === undefined ? (judged?.grounds.slice(0, MOST_LINKS) ?? []) : []) {
      const step = ground.leaf.kind === "step" ? `${ground.plan}/${ground.leaf.step}` : undefined;
      const due = ground.cause ? `, which is at ${clock(ground.t)}` : "";
      this.reasons.push({ depth: 1, text: `It waits for ${demand(ground)}${due}.`, step });
    }
    const holder = facts.about(path).findLast(({ kind }) => ["started", "resumed", "suspended"].includes(kind));
    const mishap =
      holder && facts.concerning(holder.agent).findLast(({ kind }) => MISHAPS.has(kind) || RECOVERIES.has(kind));
    if (mishap && MISHAPS.has(mishap.kind)) this.tell(mishap);
    else if (holder && holder.kind !== "suspended") this.say(`${holder.agent} is at work on it.`);
    const said = new Map(facts.all("waiting").map((event) => [event.agent, event]));
    for (const event of said.values()) {
      const waits = event.waits.filter(({ step }) => step === path);
      if (waits.length > 0) this.tell({ ...event, waits: [...waits, ...event.waits.filter(({ step }) => !step)] });
    }
    const over = plan === undefined ? undefined : facts.endOf(plan);
    if (over) this.follow(over);
  }
}

const isLoss = (event: TraceEvent) =>
  event.kind === "given-up" ||
  (event.kind === "fault" && event.fault === "unable") ||
  (event.kind === "ended" && event.result === "unable");
