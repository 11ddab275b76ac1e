import { asyncScheduler, audit, bindCallback, type MonoTypeOperatorFunction, pipe, throttleTime } from "rxjs";

const endOfTurn = bindCallback((done: () => void) => void setImmediate(done));

/** Passes on the first of a burst once the event loop's turn is over, and then at most one in each `everyMs`. */
export function inBursts(everyMs: number): MonoTypeOperatorFunction<void> {
  return pipe(
    throttleTime(everyMs, asyncScheduler, { leading: true, trailing: true }),
    audit(() => endOfTurn()),
  );
}
