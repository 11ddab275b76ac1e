/** The chain of work that set the mission's length: each link is the last thing that the next one had to wait for. */
import type { AgentName } from "../model/mission.js";
import { pathOf, type TraceEvent } from "../protocol/trace.js";
import type { History } from "../trace/history.js";
import { isRunning, type Span, type Status } from "../trace/robots.js";
import { explain, MISHAPS } from "./why/causes.js";
import { isExpiry } from "./why/ends.js";
import { latestFirst, RECOVERIES } from "./why/starts.js";

/**
 * A stretch of work. A step that was suspended or handed over has several. Where the verdict came well after the last,
 * the path ends with a link of no length for the goal.
 */
export interface Link {
  readonly step: string;
  readonly agent: AgentName;
  readonly startT: number;
  readonly endT: number;
  readonly status: Status;
  /** It ended at a moment that its own length did not set: a loss, a deadline, or a sighting on the way. */
  readonly cutShort: boolean;
  /** From the end of the link before it, or from the order. */
  readonly waitS: number;
  /** The part of the wait that the recipe asks for. */
  readonly delayS: number;
  /** The fault, event or command that accounts for the rest, if that is more than messages take. */
  readonly waitedFor?: TraceEvent;
}

type Draft = Omit<Link, "waitS" | "delayS" | "waitedFor"> & { delayS: number; waitedFor?: TraceEvent };

/** A wait that is no longer needs no other reason than the radio. */
const MESSAGES_S = 0.3;
/** The team may take this long to get going again after the last sign of a fault. */
const RECOVERY_S = 5;
/** The path goes by work, and a fault only accounts for a wait. */
const UPSETS = [
  "reassigned",
  "given-up",
  "elected",
  "unfilled",
  "charger",
  "announced",
  "fitness",
  ...MISHAPS,
  ...RECOVERIES,
];
const FROM_OUTSIDE = new Set(["perceived", "believed", "accepted", "finishing", "commanded"]);

const isUpset = (event: TraceEvent): boolean =>
  event.kind === "commanded" ? event.verb === "resume" : event.kind !== "unfilled" && UPSETS.includes(event.kind);

export function criticalPath(history: History): Link[] {
  const { finish, mission, index } = history;
  const last = finish ?? index.all("ended").at(-1) ?? history.events.at(-1);
  if (!last) return [];
  const { status } = history.steps.get(mission.goal)!;
  const verdict = { step: mission.goal, agent: last.agent, startT: last.t, endT: last.t, status, cutShort: false };
  const chain = walkBack(history, last, { ...verdict, delayS: 0 }).reverse();
  const links = chain.map((link, at): Link => {
    const sinceT = chain[at - 1]?.endT ?? 0;
    const waitS = Math.max(0, link.startT - sinceT);
    const delayS = Math.min(link.delayS, waitS);
    const waitedFor = link.waitedFor ?? (waitS - delayS > MESSAGES_S ? upsetBefore(history, link, sinceT) : undefined);
    return { ...link, waitS, delayS, waitedFor };
  });
  return finish && (links.length === 1 || links.at(-1)!.waitS > MESSAGES_S) ? links : links.slice(0, -1);
}

function walkBack(history: History, last: TraceEvent, verdict: Draft): Draft[] {
  const chain = [verdict];
  /** Earlier stretches of steps on the path. Each is next once the path has gone back through the break after it. */
  const broken: Span[] = [];
  const seen = new Set<TraceEvent>();
  let event = last;
  const take = (span: Span, endT: number, cutShort: boolean) => {
    const { step, began, fromT: startT, status } = span;
    while (broken.length > 0 && broken.at(-1)!.toT! > startT) broken.pop();
    chain.push({ step, agent: began.agent, startT, endT, status, cutShort, delayS: 0 });
    event = began;
  };
  while (!seen.has(event)) {
    seen.add(event);
    const { causes, after = [] } = explain(history, event);
    const [cause] = latestFirst([...causes, ...after].filter((it) => !isUpset(it.event) && !seen.has(it.event)));
    const stretches = stretchesOf(history, event);
    const own = stretches.find(({ began }) => began === cause?.event);
    if (own && event.kind === "ended") {
      const isWhole = own.status === "success" || own.status === "failure";
      take(own, own.toT ?? event.t, !isWhole || isExpiry(event));
      continue;
    }
    const before = stretches.findLast(({ began }) => history.index.precedes(began, event));
    if (before?.toT !== undefined && ["started", "resumed", "unfilled"].includes(event.kind)) broken.push(before);
    const floorT = broken.at(-1)?.toT ?? -Infinity;
    const seer = event.kind === "perceived" ? stretchOfSighting(history, event) : undefined;
    if (cause) chain.at(-1)!.delayS += Math.max(0, cause.dueT - Math.max(cause.event.t, floorT));
    if (seer && seer.fromT >= floorT) take(seer, event.t, true);
    else if (cause && cause.event.t > floorT) event = cause.event;
    else if (broken.length > 0) {
      const span = broken.pop()!;
      take(span, span.toT!, span.status !== "success" && span.status !== "failure");
    } else if (FROM_OUTSIDE.has(event.kind) && event.t > 0) chain.at(-1)!.waitedFor = event;
  }
  return chain;
}

function stretchesOf({ steps }: History, event: TraceEvent): Span[] {
  const { attempts = [] } = steps.get(pathOf(event) ?? "") ?? {};
  return attempts.flatMap(({ spans }) => spans.filter(isRunning)).sort((a, b) => a.fromT - b.fromT);
}

/** The work that brought it into view. What several agents perceive at one instant has come by itself. */
function stretchOfSighting({ index, robots }: History, sighting: TraceEvent & { kind: "perceived" }): Span | undefined {
  const { t, agent, event } = sighting;
  if (index.all("perceived").some((it) => it.t === t && it.event === event && it.agent !== agent)) return undefined;
  return robots.get(agent)?.spans.findLast((span) => isRunning(span) && span.fromT < t && t <= (span.toT ?? t));
}

/** The fault or the pause behind a wait, if the team was then dealing with one. */
function upsetBefore(history: History, { step, startT }: Draft, sinceT: number): TraceEvent | undefined {
  const { index } = history;
  const latest = (events: readonly TraceEvent[]) =>
    events.reduce<TraceEvent | undefined>((a, b) => (b.t <= startT && b.t >= (a?.t ?? -Infinity) ? b : a), undefined);
  const repair = history.repairOf(step);
  if (repair && repair.cause.t <= startT && (repair.toT ?? startT) >= sinceT) return repair.cause;
  const pauses = index.all("commanded").filter(({ verb }) => verb === "pause" || verb === "resume");
  const signs = [...UPSETS.flatMap((kind) => index.all(kind as TraceEvent["kind"])), ...pauses].filter(
    ({ t }) => t > 0,
  );
  const sign = latest(signs);
  if (!sign || sign.t < sinceT - RECOVERY_S) return undefined;
  if (sign.kind === "commanded") return latest(pauses.filter(({ verb }) => verb === "pause"));
  return latest(signs.filter(({ kind }) => MISHAPS.has(kind))) ?? sign;
}
