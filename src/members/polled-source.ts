/** A program as an information agent: it is polled or it streams, and the team is told what changes. */
import {
  catchError,
  concat,
  defer,
  distinctUntilChanged,
  EMPTY,
  map,
  mergeMap,
  Observable,
  of,
  repeat,
  scan,
  switchMap,
  timer,
} from "rxjs";
import { LONGEST_TIMER_MS } from "../agent/clock.js";
import { foundAt, passes } from "../agent/monitors.js";
import type { Report } from "../kernel/io.js";
import type { Fleet } from "../model/fleet.js";
import type { ProgramMonitor } from "../model/member.js";
import type { Notice } from "../radio/station.js";
import { callProgram } from "./ask.js";
import { dataIn, faultIn } from "./exchange.js";
import { readValues } from "./values.js";

/** Before a stream that has ended is opened again. */
const REOPEN_MS = 2000;
const MOST_EVENTS_PER_S = 100;
const NO_REPLY = Symbol();

const wait = (ms: number) => timer(Math.min(ms, LONGEST_TIMER_MS));

export function poll(monitor: ProgramMonitor, fleet: Fleet, notice: Notice): Observable<Report> {
  let told: string | undefined;
  let latest = "";
  const complain = (cause: string, words = () => cause) => {
    if (cause !== told) notice(`no news of ${monitor.event}: ${words()}`);
    told = cause;
  };
  const misread = (fault: string) => complain(fault, () => faultIn(monitor.call, latest, fault));
  const data$ = replies(monitor, fleet).pipe(
    map((reply) => dataIn((latest = reply))),
    catchError((error: Error) => (complain(error.message), of(NO_REPLY))),
    repeat({ delay: () => wait(monitor.everyMs ?? REOPEN_MS) }),
  );
  return monitor.fact ? facts(monitor, data$, misread) : events(monitor, data$, fleet, misread, complain);
}

function replies({ call, everyMs }: ProgramMonitor, fleet: Fleet): Observable<string> {
  return new Observable((subscriber) => {
    const stop = new AbortController();
    const onReply = everyMs === undefined ? (text: string) => subscriber.next(text) : undefined;
    callProgram(call, { fleet, args: {}, signal: stop.signal, onReply }).then(
      (text) => {
        if (onReply) return subscriber.error(new Error("its stream has ended"));
        subscriber.next(text);
        subscriber.complete();
      },
      (error) => subscriber.error(error),
    );
    return () => stop.abort();
  });
}

/** A fact is unknown whenever its program fails, falls silent, or answers with something else than was expected. */
function facts(
  { event, fact, when }: ProgramMonitor,
  data$: Observable<unknown>,
  complain: Notice,
): Observable<Report> {
  const { staleMs, hysteresis } = fact!;
  const wanted = typeof (when.above ?? when.below ?? when.equals ?? when.differs);
  const judge = (was: boolean | null, data: unknown) => {
    if (data === NO_REPLY) return null;
    if ([foundAt(data, when.field)].flat().every((value) => typeof value === wanted))
      return passes(when, data, was ? hysteresis : 0);
    complain(`the reply has no ${wanted}${when.field.length > 0 ? ` at ${when.field.join(".")}` : ""}`);
    return null;
  };
  return data$.pipe(
    scan(judge, null),
    switchMap((is) => concat(of(is), staleMs < Infinity ? wait(staleMs).pipe(map(() => null)) : EMPTY)),
    distinctUntilChanged(),
    map((is) => ({ kind: "observation", fact: event, is })),
  );
}

/** Each message of a stream is an event. A poll raises one only if its answer differs from the last. */
function events(
  monitor: ProgramMonitor,
  data$: Observable<unknown>,
  fleet: Fleet,
  misread: Notice,
  complain: Notice,
): Observable<Report> {
  const { event, when, carries, call, everyMs } = monitor;
  return defer(() => {
    let last: string | undefined;
    let [second, count] = [0, 0];
    const raise = (data: unknown): Report[] => {
      if (data === NO_REPLY) return [];
      const payload = passes(when, data) ? readValues(data, carries, fleet, call.paths) : undefined;
      if (typeof payload === "string") return (misread(`in the reply, ${payload}`), []);
      const before = last;
      last = JSON.stringify(payload);
      if (!payload || (everyMs !== undefined && last === before)) return [];
      const now = Math.floor(performance.now() / 1000);
      [second, count] = [now, now === second ? count + 1 : 1];
      if (count > MOST_EVENTS_PER_S) return (complain(`events past ${MOST_EVENTS_PER_S} a second are dropped`), []);
      return [{ kind: "percept", event, ...(carries.size > 0 && { payload }) }];
    };
    return data$.pipe(mergeMap(raise));
  });
}
