/** Time as observables, on the `Clock` port. RxJS's own schedulers know only the wall's time. */
import { Observable } from "rxjs";
import type { Clock } from "./ports.js";

/** Completes after `delayMs`. */
export function after(clock: Clock, delayMs: number): Observable<never> {
  return new Observable((subscriber) => clock.at(clock.now() + delayMs, () => subscriber.complete()));
}

/** Emits at once, and then every `periodMs`. */
export function every(clock: Clock, periodMs: number): Observable<void> {
  return new Observable((subscriber) => {
    let cancel: (() => void) | undefined;
    const tick = () => {
      subscriber.next();
      if (!subscriber.closed) cancel = clock.at(clock.now() + periodMs, tick);
    };
    tick();
    return () => cancel?.();
  });
}
