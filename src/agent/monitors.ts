/** From a topic's messages to an event, the same at the desk and under ROS. */
import {
  combineLatest,
  concat,
  connect,
  distinctUntilChanged,
  map,
  type Observable,
  of,
  scan,
  skipWhile,
  startWith,
  switchMap,
} from "rxjs";
import { type Comparison, passesAll } from "../model/comparison.js";
import type { Monitor } from "../model/fleet.js";
import type { Clock } from "./ports.js";
import { after } from "./timers.js";

export const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || ArrayBuffer.isView(value);

/** What a path names in a message: several values if it passes through `*`, and none if the message lacks it. */
export function valuesAt(message: unknown, path: readonly string[], depth = 0): unknown[] {
  const key = path[depth];
  if (key === undefined) return [message];
  if (key === "*" && depth === path.length - 1) return isList(message) ? Array.from(message) : [];
  if (key === "*") return isList(message) ? Array.from(message).flatMap((item) => valuesAt(item, path, depth + 1)) : [];
  const has = typeof message === "object" && message !== null && key in message;
  return has ? valuesAt(Reflect.get(message, key), path, depth + 1) : [];
}

/** Whether any value of the field passes, with the thresholds eased by `slack`. */
export function passes({ field, above, below, equals, differs }: Comparison, message: unknown, slack = 0): boolean {
  const eased = (threshold: number | undefined, by: number) => (threshold === undefined ? undefined : threshold + by);
  const test = passesAll({ above: eased(above, -slack), below: eased(below, slack), equals, differs });
  const pass = (raw: unknown) => test(typeof raw === "bigint" ? Number(raw) : raw);
  if (field.at(-1) !== "*") return valuesAt(message, field).some(pass);
  // In place, since copying a scan takes longer than judging it.
  return valuesAt(message, field.slice(0, -1)).some((list) => isList(list) && Array.prototype.some.call(list, pass));
}

/** The things in a message that pass the monitor's comparison: elements of its list, or else the message itself. */
export function passing({ each, when }: Monitor, message: unknown, slack = 0): unknown[] {
  const items = each ? valuesAt(message, [...each, "*"]) : [message];
  return when.kind === "compares" ? items.filter((item) => passes(when, item, slack)) : [];
}

const trueAfter = (clock: Clock, delayMs: number) => (delayMs > 0 ? concat(after(clock, delayMs), of(true)) : of(true));

function silence(messages$: Observable<unknown>, clock: Clock, forMs: number): Observable<boolean> {
  return messages$.pipe(
    startWith(undefined),
    switchMap(() => concat(of(false), trueAfter(clock, forMs))),
    distinctUntilChanged(),
  );
}

function truth(monitor: Monitor, messages$: Observable<unknown>, clock: Clock): Observable<boolean> {
  const { when } = monitor;
  if (when.kind === "silent") return silence(messages$, clock, when.forMs);
  return messages$.pipe(
    scan((held, message) => passing(monitor, message, held ? when.hysteresis : 0).length > 0, false),
    distinctUntilChanged(),
    switchMap((holds) => (holds ? trueAfter(clock, when.holdMs) : of(false))),
    distinctUntilChanged(),
  );
}

/** Emits true when the monitor's event happens, and false when its cause has gone, so that it can happen again. */
export function watch(monitor: Monitor, messages$: Observable<unknown>, clock: Clock): Observable<boolean> {
  return truth(monitor, messages$, clock).pipe(skipWhile((raised) => !raised));
}

/** Emits each change in the monitor's fact, with null once the topic has been silent for `staleMs`. */
export function observe(
  monitor: Monitor,
  messages$: Observable<unknown>,
  clock: Clock,
  staleMs: number,
): Observable<boolean | null> {
  if (staleMs === Infinity || monitor.when.kind === "silent") return truth(monitor, messages$, clock);
  return messages$.pipe(
    // In this order, a message that ends a silence is judged before the old truth could show through.
    connect((shared$) => combineLatest([truth(monitor, shared$, clock), silence(shared$, clock, staleMs)])),
    map(([is, silent]) => (silent ? null : is)),
    distinctUntilChanged(),
  );
}

/** The one value that a path names, or a list if it passes through `*`. */
export function foundAt(data: unknown, path: readonly string[]): unknown {
  const found = valuesAt(data, path);
  return path.includes("*") ? found : found[0];
}
