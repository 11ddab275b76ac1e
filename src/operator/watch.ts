/** Follows a live team: what each agent decides, and how each process stands. */
import { auditTime, type MonoTypeOperatorFunction, Observable, Subject } from "rxjs";
import type { TraceEvent } from "../protocol/trace.js";
import type { Caller, Heard } from "./caller.js";
import { type Robot, rollCall } from "./roll-call.js";
import type { Team } from "./team.js";

const EVERY_MS = 250;
/** For the answers to one call to come in, so that their events can be put in order. */
const GATHER_MS = 20;
/** A process that has not answered for this long is left out. */
const SILENT_MS = 3000;

export interface News {
  /** Now, on the clock of the events. */
  readonly t: number;
  /** Each event once, from the oldest that its agent still has. `t` is in seconds since the order, and 0 before it. */
  readonly events: readonly TraceEvent[];
  readonly robots: readonly Robot[];
}

const SHOWS_ORDER: readonly TraceEvent["kind"][] = ["established", "whistle", "started"];
export const showsOrder = (event: TraceEvent) =>
  event.kind === "commanded" ? event.verb === "start" : SHOWS_ORDER.includes(event.kind);

/**
 * Four times a second, and as events come. Events are put on one clock by the round trip, so those of two agents may be
 * that far out. A listener that can put late events in their place gives a `pace` that does not wait for them.
 */
export function watch(
  caller: Caller,
  team: Team,
  pace: MonoTypeOperatorFunction<void> = auditTime(GATHER_MS),
): Observable<News> {
  return new Observable((subscriber) => {
    const have: Record<string, number> = {};
    const latest = new Map<string, Heard>();
    let events: TraceEvent[] = [];
    let orderS: number | undefined;
    const arrivals$ = new Subject<void>();

    subscriber.add(caller.heard$.subscribe({ complete: () => subscriber.complete() }));
    subscriber.add(
      caller.heard$.subscribe((heard) => {
        const { responder, story, atMs, roundTripMs } = heard;
        latest.set(responder, heard);
        if (!story) return;
        const known = have[responder] ?? 0;
        const answeredS = (atMs - roundTripMs / 2) / 1000;
        for (const event of story.events.slice(Math.max(known - story.from, 0))) {
          events.push({ ...event, t: answeredS + event.t });
        }
        have[responder] = Math.max(known, story.from + story.events.length);
        // Until the order has been placed in time, every agent's history is waited for.
        if (orderS !== undefined && events.length > 0) arrivals$.next();
      }),
    );
    const tell = () => {
      const news = events.sort((a, b) => a.t - b.t);
      events = [];
      orderS ??= news.find(showsOrder)?.t;
      for (const [id, { atMs }] of latest) if (performance.now() - atMs > SILENT_MS) latest.delete(id);
      subscriber.next({
        t: Math.max(0, performance.now() / 1000 - (orderS ?? Infinity)),
        events: news.map((event) => ({
          ...event,
          t: Math.max(0, Math.round((event.t - (orderS ?? Infinity)) * 1000) / 1000),
        })),
        robots: rollCall(team, [...latest.values()]),
      });
    };
    subscriber.add(arrivals$.pipe(pace).subscribe(() => events.length > 0 && tell()));
    const ticks = setInterval(() => {
      caller.call({ have });
      tell();
    }, EVERY_MS);
    caller.call({ have });
    return () => clearInterval(ticks);
  });
}
