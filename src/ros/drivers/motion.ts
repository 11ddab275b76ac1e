/** What drivers build their motions from. They wait on the wall's time, as real stacks do. */
import { setTimeout as sleep } from "node:timers/promises";
import { Observable } from "rxjs";
import { wrapRad } from "../../geometry/frames.js";
import { distanceM } from "../../geometry/shapes.js";
import type { Point } from "../../model/fleet.js";
import { type Fix, type Motion, Unable } from "../../motion/driver.js";
import { ANSWER_MS, unanswered } from "../goals.js";
import type { Service } from "../node.js";
import { timeLimit } from "../time-limit.js";
import type { DriverContext } from "./context.js";
import { stackMs } from "./stack-time.js";

export const POLL_MS = 25;
/** A vehicle that has not moved for this long is not going to arrive. */
const STALL_MS = 10_000;
/** At rest, it covers less than this speed's worth in this time. */
const REST = { mps: 0.1, forMs: 400 };
const FACING_RAD = 0.15;

/** `signal` aborts when the motion is replaced, after which the work must send nothing. */
export function motion(work: (signal: AbortSignal) => Promise<unknown>): Motion {
  return new Observable((subscriber) => {
    const replaced = new AbortController();
    work(replaced.signal).then(
      () => subscriber.complete(),
      (error: unknown) => replaced.signal.aborted || subscriber.error(error),
    );
    return () => replaced.abort();
  });
}

/** Whether `holds` came true in time. */
export async function inTime(limitMs: number, holds: () => boolean, signal: AbortSignal): Promise<boolean> {
  const untilMs = stackMs() + limitMs;
  for (signal.throwIfAborted(); !holds(); await sleep(POLL_MS, undefined, { signal })) {
    if (stackMs() > untilMs) return false;
  }
  return true;
}

/** Sends a command that may be lost or ignored, once a second, until its effect shows. */
export async function resendUntil(send: () => unknown, done: () => boolean, failure: string, signal: AbortSignal) {
  for (let tries = 0; tries < ANSWER_MS / 1000; tries++) {
    signal.throwIfAborted();
    await send();
    if (await inTime(1000, done, signal)) return;
  }
  throw new Unable(failure);
}

/** A client whose call fails with `Unable` when there is no answer. */
export function serviceClient<Response>({ node }: DriverContext, service: Service<object, Response>) {
  const client = node.client(service);
  const call = (request: object, signal = node.closed) =>
    client(request, timeLimit(ANSWER_MS, signal)).catch(unanswered(service.name));
  return Object.assign(call, { available: client.available });
}

/** For a command that nobody waits for. */
export const ignore = (): undefined => undefined;

/** Judges from the pose what a stack does not report: arrival, rest, and getting nowhere. */
export class Progress {
  constructor(
    private readonly context: DriverContext,
    private readonly pose: () => Fix | undefined,
  ) {}

  /** The pose, unless it is too old to go by. */
  fresh(): Fix | undefined {
    const fix = this.pose();
    return fix && this.context.clock.now() - fix.atMs <= this.context.vehicle.pose.timeoutMs ? fix : undefined;
  }

  here(): Fix {
    const fix = this.fresh();
    if (!fix) throw new Unable("it has no pose");
    return fix;
  }

  /** Waits for as long as the vehicle keeps moving or turning. A slow leg has `extraMs` more to show that. */
  async until(done: () => boolean, aim: string, signal: AbortSignal, extraMs = 0): Promise<void> {
    for (let from = this.pose(); ; from = this.pose()) {
      const moved = () => {
        const fix = this.pose();
        if (!fix || !from) return fix !== from;
        const turnedRad = Math.abs(wrapRad(fix.yawRad - from.yawRad));
        return distanceM(fix, from) > this.context.vehicle.shape.marginM || turnedRad > 2 * FACING_RAD;
      };
      if (!(await inTime(STALL_MS + extraMs, () => done() || moved(), signal)))
        throw new Unable(`it stopped short of ${aim}`);
      if (done()) return;
    }
  }

  at(to: Point, yawRad?: number): boolean {
    const fix = this.fresh();
    if (!fix || distanceM(fix, to) > 0.6 * this.context.vehicle.shape.marginM) return false;
    return yawRad === undefined || Math.abs(wrapRad(yawRad - fix.yawRad)) < FACING_RAD;
  }

  /** Waits for the vehicle to stand still. With no pose, or a restless one, it waits as long as braking could take. */
  async rest(signal: AbortSignal): Promise<void> {
    const { speedMps, accelerationMps2 } = this.context.vehicle.limits;
    const brakingMs = (1000 * speedMps) / accelerationMps2;
    let from = this.fresh();
    const still = () => {
      const fix = this.fresh();
      if (!fix || !from || distanceM(fix, from) > (REST.mps * REST.forMs) / 1000) from = fix;
      return !!fix && fix.atMs - from!.atMs >= REST.forMs;
    };
    await inTime(from ? 2 * brakingMs + 2000 : brakingMs, still, signal);
  }
}
