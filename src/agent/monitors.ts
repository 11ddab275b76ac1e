/** From a topic's messages to an event, the same at the desk and under ROS. */
import { concat, distinctUntilChanged, type Observable, of, scan, skipWhile, startWith, switchMap } from "rxjs";
import type { Comparison, Monitor } from "../language/fleet/model.js";
import type { Clock } from "./ports.js";
import { after } from "./timers.js";

export const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || ArrayBuffer.isView(value);

/** What a path names in a message: several values if it passes through `*`, and none if the message lacks it. */
export function valuesAt(message: unknown, path: readonly string[], depth = 0): unknown[] {
  const key = path[depth];
  if (key === undefined) return [message];
  if (key === "*") return isList(message) ? Array.from(message).flatMap((item) => valuesAt(item, path, depth + 1)) : [];
  const has = typeof message === "object" && message !== null && key in message;
  return has ? valuesAt(Reflect.get(message, key), path, depth + 1) : [];
}

/** Whether any value of the field passes, with the thresholds eased by `slack`. NaN passes no threshold. */
export function passes({ field, above, below, equals, differs }: Comparison, message: unknown, slack = 0): boolean {
  return valuesAt(message, field).some((raw) => {
    const value = typeof raw === "bigint" ? Number(raw) : raw;
    return (
      (above === undefined || (typeof value === "number" && value > above - slack)) &&
      (below === undefined || (typeof value === "number" && value < below + slack)) &&
      (equals === undefined || value === equals) &&
      (differs === undefined || value !== differs)
    );
  });
}

/** Emits true when the monitor's event happens, and false when its cause has gone, so that it can happen again. */
export function watch({ when }: Monitor, messages$: Observable<unknown>, clock: Clock): Observable<boolean> {
  const trueAfter = (delayMs: number) => (delayMs > 0 ? concat(after(clock, delayMs), of(true)) : of(true));
  const state$ =
    when.kind === "silent"
      ? messages$.pipe(
          startWith(undefined),
          switchMap(() => concat(of(false), trueAfter(when.forMs))),
        )
      : messages$.pipe(
          scan((held, message) => passes(when, message, held ? when.hysteresis : 0), false),
          distinctUntilChanged(),
          switchMap((holds) => (holds ? trueAfter(when.holdMs) : of(false))),
        );
  return state$.pipe(
    distinctUntilChanged(),
    skipWhile((raised) => !raised),
  );
}
