/** What a stack must offer for Muster to move a vehicle. Positions are in the site's frame. */
import { catchError, type Observable, type OperatorFunction, throwError } from "rxjs";
import { Unable } from "../agent/functions.js";
import type { Call, Point, Pose } from "../language/fleet/model.js";

export { Unable };

/** Any other error is a fault of Muster's own, and is not to be passed off as the vehicle's. */
export function orIfUnable<Value>(instead: (because: string) => Observable<Value>): OperatorFunction<Value, Value> {
  return catchError((error: unknown) => (error instanceof Unable ? instead(error.message) : throwError(() => error)));
}

/**
 * Begins on subscription, completes when done, and fails with `Unable`. Unsubscribing only stops listening: another
 * motion follows at once and replaces it, so a driver need not stop in between. Motions are not promises because
 * simulated time does not wait for the microtask queue.
 */
export type Motion = Observable<never>;

/** A pose, and the time on the body's clock at which it came in. */
export interface Fix extends Pose {
  readonly atMs: number;
}

export type BatteryReading = { readonly fraction: number } | { readonly volts: number };

/**
 * Following a path and going home are made of these, once for all stacks, so that the fence and separation apply to
 * every leg. Every target has been checked by the time a driver sees it.
 */
export interface Driver {
  /** Arms, and climbs straight up to `zM`. Asked only of a drone on the ground. */
  takeOff(zM: number): Motion;
  /** Goes in a straight line and stops there. A rover's `to.z` means nothing. */
  goTo(to: Point, speedMps: number, yawRad?: number): Motion;
  /** Brakes, completes at rest, and stays there. Also asked of a rover that has no pose. */
  hold(): Motion;
  /** Descends on the spot and disarms. Must do its best without a pose. */
  land(): Motion;
  /** Stops commanding the vehicle, because a pilot has it. The next motion takes it up again. */
  release(): void;
  /** Absent where the stack has no such command. */
  cutMotors?(): void;
  /** The latest, however old. */
  pose(): Fix | undefined;
  /** Where the stack knows. Otherwise it is judged from the motions so far and the height. */
  airborne?(): boolean | undefined;
  readonly battery$: Observable<BatteryReading>;
  /** True when a pilot takes over, words when something else does, such as a failsafe, and false on handing back. */
  readonly pilot$: Observable<boolean | string>;
}

/** How an action ended, or a service's response. Publishing on a topic succeeds with an empty body. */
export interface Reply {
  readonly status: "succeeded" | "aborted" | "canceled";
  readonly body: unknown;
}

/** Makes a call on subscription and emits one reply, or fails with `Unable`. Unsubscribing cancels an action's goal. */
export type Caller = (call: Call) => Observable<Reply>;
