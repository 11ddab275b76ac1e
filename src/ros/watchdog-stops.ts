/** What a guard's watchdog has told it. A stop by the watchdog looks to a driver just like one by a person. */
import { setImmediate as nextTurn } from "node:timers/promises";
import { BehaviorSubject, distinctUntilChanged, filter, firstValueFrom, skip } from "rxjs";

/** A guard that has been frozen needs this long to hear where its vehicle is now, and how it moves. */
const CATCH_UP_MS = 500;

/** A stop lasts from before the watchdog's first command until the guard steers again. */
export class WatchdogStops {
  private readonly state$ = new BehaviorSubject(false);
  /** True as a stop begins, and false as it ends. */
  readonly changes$ = this.state$.pipe(distinctUntilChanged(), skip(1));
  private catchingUp: NodeJS.Timeout | undefined;

  get underWay(): boolean {
    return this.state$.value;
  }

  begin(): void {
    clearTimeout(this.catchingUp);
    this.state$.next(true);
  }

  /** The watchdog has sent its last command. */
  end(): void {
    clearTimeout(this.catchingUp);
    this.catchingUp = setTimeout(() => this.state$.next(false), CATCH_UP_MS).unref();
  }

  /**
   * The watchdog speaks before it acts, but a process that wakes may run its timers and read DDS before it reads that.
   * This resolves once the event loop has polled for input again, and so knows of any stop whose effects it has seen.
   */
  async heard(): Promise<void> {
    await nextTurn();
    await nextTurn();
  }

  /** Whether what has just been seen may be the watchdog's doing. If so, it resolves only when the stop has ended. */
  async explains(): Promise<boolean> {
    await this.heard();
    if (!this.underWay) return false;
    await firstValueFrom(this.state$.pipe(filter((underWay) => !underWay)));
    return true;
  }
}
