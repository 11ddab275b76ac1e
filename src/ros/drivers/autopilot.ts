/** What flying by PX4 and by ArduPilot have in common, whatever carries the messages. */
import { setTimeout as sleep } from "node:timers/promises";
import { BehaviorSubject, distinctUntilChanged, map, type Observable, startWith, switchMap, timer } from "rxjs";
import { atHeight } from "../../language/fleet/geometry.js";
import type { Point, Pose } from "../../language/fleet/model.js";
import { type BatteryReading, type Driver, type Fix, type Motion, Unable } from "../../vehicles/driver.js";
import { ANSWER_MS } from "../goals.js";
import { chosenPose, type DriverContext, trackPose } from "./context.js";
import type { Estimator } from "./estimator.js";
import { ignore, insist, motion, Progress, inTime } from "./motion.js";
import { Setpoint } from "./setpoint.js";

/** `guided` obeys our setpoints. `other` is any mode that only a pilot or a failsafe selects. */
export type Mode = "guided" | "landing" | "holding" | "other";

export interface FlightState {
  readonly mode: Mode;
  /** The mode, in the autopilot's words. */
  readonly modeName: string;
  readonly armed: boolean;
  readonly inAir: boolean;
}

/** A command resolves when it has been sent, and fails with `Unable` if the autopilot has said no. */
export interface Autopilot {
  readonly estimator: Estimator;
  /** Nothing while the autopilot is not heard. */
  readonly state$: Observable<FlightState | undefined>;
  readonly battery$: Observable<BatteryReading>;
  /** In the local frame, with axes east, north and up. */
  steer(pose: Pose, velocity: Point): void;
  select(mode: Exclude<Mode, "other">, signal: AbortSignal): Promise<void>;
  arm(on: boolean, signal: AbortSignal): Promise<void>;
  /** Disarms even in flight. */
  kill(signal: AbortSignal): Promise<void>;
  /** For an autopilot that takes off by a command, and needs no stream of setpoints to stay guided. */
  lift?(byM: number, signal: AbortSignal): Promise<void>;
}

/** The number that makes MAVLink's command to disarm work in flight. */
export const FORCE_DISARM = 21196;
/** An autopilot tells its state at least once a second. */
const SILENCE_MS = 4000;

/** Each message, and then nothing if no other follows in time. */
export function heard<Message>(messages$: Observable<Message>): Observable<Message | undefined> {
  const silence$ = timer(SILENCE_MS).pipe(map(() => undefined));
  return messages$.pipe(switchMap((message) => silence$.pipe(startWith(message))));
}

const STREAM_MS = 50;
/** PX4 refuses Offboard until the stream has run for a while. */
const PRELUDE_MS = 1000;
/** A stalled process must not send the setpoint leaping. */
const LONGEST_STEP_S = 0.25;
const BLIND_LANDING_MS = 180_000;

export class AutopilotDriver implements Driver {
  readonly pose: () => Fix | undefined;
  readonly battery$: Observable<BatteryReading>;
  readonly pilot$: Observable<string | false>;
  private readonly takenOver$ = new BehaviorSubject<string | false>(false);
  private readonly progress: Progress;
  private state: FlightState | undefined;
  /** The last state that was heard. A drone that falls silent in the air is still in the air. */
  private known: FlightState | undefined;
  private setpoint: Setpoint | undefined;
  private streaming: NodeJS.Timeout | undefined;
  private wanted: "guided" | "landing" = "guided";
  /** A mode that we have asked it to leave. News of it can still come, and is no takeover. */
  private leaving: { readonly mode: Mode; readonly untilMs: number } | undefined;
  /** From the command to climb until it disarms. The autopilot's own detector lags behind that. */
  private launched = false;
  private latestTakeOff: AbortSignal | undefined;
  /** Whether a call of the fleet file's has the vehicle. */
  private lent = false;

  constructor(
    private readonly context: DriverContext,
    private readonly autopilot: Autopilot,
  ) {
    const chosen = chosenPose(context.vehicle);
    this.pose = chosen ? trackPose(context, chosen, context.vehicle.frame) : () => autopilot.estimator.fix;
    this.progress = new Progress(context, this.pose);
    this.battery$ = autopilot.battery$;
    this.pilot$ = this.takenOver$.pipe(distinctUntilChanged());
    autopilot.state$.subscribe((state) => this.observe(state));
    context.node.closed.addEventListener("abort", () => this.stream(undefined));
  }

  airborne(): boolean {
    return !!this.known?.armed && (this.launched || this.known.inAir);
  }

  takeOff(zM: number): Motion {
    return motion(async (signal) => {
      const { autopilot } = this;
      this.latestTakeOff = signal;
      if (!(await inTime(ANSWER_MS, () => !!this.state, signal))) throw new Unable("its autopilot is not heard");
      try {
        await this.engage(signal);
        const armed = () => !!this.state?.armed;
        if (!armed()) await insist(() => autopilot.arm(true, signal), armed, "it would not arm", signal);
        const ground = this.progress.here();
        const top = atHeight(ground, zM);
        this.launched = true;
        if (autopilot.lift) {
          await autopilot.lift(zM - ground.z, signal).catch((error: unknown) => {
            this.launched = signal.aborted;
            throw error;
          });
          // A setpoint would end its take-off.
          await this.progress.until(() => (this.pose()?.z ?? 0) > (ground.z + zM) / 2, "its height", signal);
        }
        this.stream(new Setpoint(this.context.vehicle, this.progress.here()));
        await this.travel(top, this.context.vehicle.limits.speedMps, undefined, signal);
      } catch (error) {
        // Nothing else would disarm a vehicle that is still on the ground.
        if (!this.launched && !this.takenOver$.value && this.latestTakeOff === signal) this.standDown();
        throw error;
      }
    });
  }

  goTo(to: Point, speedMps: number, yawRad?: number): Motion {
    return motion(async (signal) => {
      await this.engage(signal);
      await this.travel(to, speedMps, yawRad, signal);
    });
  }

  hold(): Motion {
    return motion(async (signal) => {
      if (!this.state?.inAir) return this.descend(signal);
      await this.engage(signal);
      await this.brake(signal);
      await this.progress.rest(signal);
    });
  }

  land(): Motion {
    return motion(async (signal) => {
      if (this.progress.fresh()) await this.brake(signal);
      await this.descend(signal);
    });
  }

  release(): void {
    const ours = this.setpoint !== undefined && this.state?.mode === "guided" && this.airborne();
    this.lent = !this.takenOver$.value;
    if (!this.lent) return;
    this.stream(undefined);
    // PX4 would take the end of the stream for a failure.
    if (ours && !this.autopilot.lift) this.autopilot.select("holding", this.context.node.closed).catch(ignore);
  }

  cutMotors(): void {
    const { closed } = this.context.node;
    this.stream(undefined);
    const send = () => this.autopilot.kill(closed).catch(ignore);
    insist(send, () => this.state?.armed === false, "it is still armed", closed).catch(ignore);
  }

  private observe(state: FlightState | undefined): void {
    this.state = state;
    if (!state) return;
    const disarmed = this.known?.armed && !state.armed;
    this.known = state;
    if (disarmed) {
      this.stream(undefined);
      this.launched = false;
      this.wanted = "guided";
    }
    const { mode } = state;
    const late = mode === this.leaving?.mode && performance.now() < this.leaving.untilMs;
    const ours = this.lent ? mode !== "other" : mode === "guided" || mode === this.wanted || late;
    const takenOver = state.armed && !ours;
    const handedBack = !takenOver && this.takenOver$.value;
    if (takenOver) [this.wanted, this.leaving, this.lent] = ["guided", undefined, false];
    if (handedBack && this.setpoint)
      this.setpoint = new Setpoint(this.context.vehicle, this.pose() ?? this.setpoint.pose);
    this.takenOver$.next(takenOver && `a pilot or a failsafe has switched it to ${state.modeName}`);
  }

  private async select(mode: "guided" | "landing", failure: string, signal: AbortSignal): Promise<void> {
    const selected = () => this.state?.mode === mode;
    const from = this.wanted === mode ? this.state?.mode : this.wanted;
    if (from === "landing" || from === "holding") this.leaving = { mode: from, untilMs: performance.now() + ANSWER_MS };
    [this.wanted, this.lent] = [mode, false];
    if (from !== mode) await insist(() => this.autopilot.select(mode, signal), selected, failure, signal);
  }

  /** Has the autopilot follow our setpoint, from where the vehicle is. */
  private async engage(signal: AbortSignal): Promise<void> {
    const leaving = this.wanted !== "guided";
    if (this.setpoint && this.state?.mode === "guided" && !leaving) return;
    const needsStream = !this.autopilot.lift;
    const running = this.setpoint !== undefined;
    const restart = () => this.stream(new Setpoint(this.context.vehicle, this.progress.here()));
    if (needsStream) restart();
    if (needsStream && !running) await sleep(PRELUDE_MS, undefined, { signal });
    // The request to land may not have shown yet, so being guided now proves nothing.
    if (leaving) await inTime(SILENCE_MS, () => this.state?.mode !== "guided", signal);
    if (needsStream) restart();
    await this.select("guided", "it would not take guidance", signal);
    if (this.airborne()) restart();
  }

  private async travel(to: Point, speedMps: number, yawRad: number | undefined, signal: AbortSignal): Promise<void> {
    const { setpoint } = this;
    if (!setpoint) throw new Unable("it has disarmed");
    setpoint.head(to, speedMps, yawRad);
    const arrived = () => {
      if (!this.state) throw new Unable("its autopilot is not heard");
      if (this.setpoint !== setpoint) throw new Unable("it has disarmed");
      return setpoint.resting && this.progress.at(to, yawRad);
    };
    await this.progress.until(arrived, "its target", signal);
  }

  private async brake(signal: AbortSignal): Promise<void> {
    this.setpoint?.brake();
    await inTime(2 * ANSWER_MS, () => this.setpoint?.resting ?? true, signal);
  }

  /** By the autopilot's own landing, which finds the ground, needs no pose of ours, and disarms. */
  private async descend(signal: AbortSignal): Promise<void> {
    const down = () => this.known?.armed === false;
    if (down()) return;
    if (this.state?.inAir === false && this.state.mode !== "landing") {
      // It refuses this if it has in fact left the ground.
      await this.autopilot.arm(false, signal).catch(ignore);
      if (await inTime(1000, down, signal)) return;
    }
    await this.select("landing", "it would not land", signal);
    this.stream(undefined);
    if (!(await inTime(BLIND_LANDING_MS, down, signal))) throw new Unable("it has not landed");
  }

  private standDown(): void {
    this.stream(undefined);
    this.autopilot.arm(false, this.context.node.closed).catch(ignore);
  }

  /** Streams this setpoint, or ends the stream. */
  private stream(setpoint: Setpoint | undefined): void {
    this.setpoint = setpoint;
    if (!setpoint) return void (this.streaming = void clearInterval(this.streaming));
    let lastMs = performance.now();
    this.streaming ??= setInterval(() => {
      const elapsedS = Math.min(LONGEST_STEP_S, (performance.now() - lastMs) / 1000);
      lastMs = performance.now();
      this.advance(elapsedS);
    }, STREAM_MS);
  }

  private advance(elapsedS: number): void {
    const { autopilot } = this;
    const fix = this.progress.fresh();
    if (this.takenOver$.value) {
      // PX4 ignores the stream in any other mode, but without it the pilot could not hand back.
      if (autopilot.lift || !fix) return;
      this.setpoint = new Setpoint(this.context.vehicle, fix);
    } else this.setpoint!.step(elapsedS, fix);
    const { pose, velocity } = this.setpoint!;
    const now = autopilot.estimator.toLocal(pose);
    const next = autopilot.estimator.toLocal({ ...pose, x: pose.x + velocity.x, y: pose.y + velocity.y });
    if (now && next) autopilot.steer(now, { x: next.x - now.x, y: next.y - now.y, z: velocity.z });
  }
}
