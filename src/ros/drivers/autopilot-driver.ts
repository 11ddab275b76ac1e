/** The motions of a drone with an autopilot. Nothing but a motor cut is sent over a takeover, or on old news. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Observable } from "rxjs";
import { atHeight, distanceM } from "../../geometry/shapes.js";
import type { Point } from "../../model/fleet.js";
import {
  type BatteryReading,
  type Check,
  type Driver,
  type Fix,
  type Motion,
  type Reference,
  Unable,
} from "../../motion/driver.js";
import { ANSWER_MS } from "../goals.js";
import { AutopilotLink, GAP_MS } from "./autopilot-link.js";
import { type Request, TakeoverDetector } from "./autopilot-takeover.js";
import { type Autopilot, type FlightState, STREAM_MS } from "./autopilot.js";
import { chosenPose, type DriverContext, trackPose } from "./context.js";
import { ignore, inTime, motion, Progress } from "./motion.js";
import { Setpoint } from "./setpoint.js";
import { stackMs } from "./stack-time.js";
import { poll, silences } from "./watch.js";

/** PX4 refuses Offboard until it has had setpoints. */
const PRELUDE_MS = 200;
const RETRY_MS = 1000;
/** A stalled process must not send the setpoint leaping. */
const LONGEST_STEP_S = 0.25;
const BLIND_LANDING_MS = 180_000;
/** The share of `pose.timeout` after which the autopilot is silent, so that a dead link is not taken for lost tracking. */
const SILENT_SHARE = 0.75;
/** How far ArduPilot trails a moving position, at most, with its default accelerations. */
const LAG_S = 2;
/** ArduPilot's own take-off only gets it off the ground. */
const LIFT_M = 1;
/** A landing that is as low as this, or two margins if that is less, is finished. */
const TOUCHDOWN_M = 1;
const SLOW_MPS = 0.25;
/** The speed is judged over this many ticks. */
const TRAIL = 7;
const KILL = { everyMs: 100, forMs: 10_000 };
const NOT_HEARD = "its autopilot is not heard";

export class AutopilotDriver implements Driver {
  readonly battery$: Observable<BatteryReading>;
  readonly pilot$: Observable<string | false>;
  readonly silence$: Observable<string | false>;
  /** ArduPilot is sent only positions, and would cut every bend. */
  readonly track: Driver["track"];
  private readonly located: () => Fix | undefined;
  private readonly progress: Progress;
  private readonly link: AutopilotLink;
  private readonly takeover = new TakeoverDetector();
  private readonly openedMs = stackMs();
  /** What is streamed: a moving setpoint, zero velocity, or at most what keeps Offboard open to a pilot. */
  private steering: Setpoint | "halt" | undefined;
  /** The work in hand. There is never more than one. */
  private work = new AbortController();
  /** From the command to climb until it disarms. The autopilot's own detector lags behind that. */
  private launched = false;
  /** Whether it has been sinking in our landing. */
  private sank = false;
  /** Whether the guard has let go, and no motion has begun since. */
  private released = false;
  /** From a silence until its state is known again. */
  private unheard = false;
  private trail: Fix[] = [];
  private tickedMs = this.openedMs;

  constructor(
    private readonly context: DriverContext,
    private readonly autopilot: Autopilot,
  ) {
    const chosen = chosenPose(context.vehicle);
    this.located = chosen ? trackPose(context, chosen, context.vehicle.frame) : () => autopilot.estimator.fix;
    this.progress = new Progress(context, this.located);
    this.link = new AutopilotLink(autopilot);
    this.battery$ = autopilot.battery$;
    this.pilot$ = this.takeover.pilot$;
    this.track = autopilot.lift ? undefined : (reference) => this.motion((signal) => this.keepTo(reference, signal));
    this.silence$ = silences(context.node, () => this.silence());
    autopilot.state$.subscribe((state) => this.observe(state));
    autopilot.sticks$?.subscribe(() => this.yieldToSticks());
    autopilot.requestStatus?.();
    poll(context.node, STREAM_MS, () => this.tick());
    context.node.closed.addEventListener("abort", () => this.work.abort());
  }

  /** A drone that has landed blind is on the ground, wherever it was last seen. */
  pose(): Fix | undefined {
    const fix = this.located();
    const landedBlind = fix && this.link.last?.armed === false && !this.progress.fresh();
    return landedBlind ? { ...fix, z: this.context.vehicle.home.z } : fix;
  }

  airborne(): boolean | undefined {
    const { last } = this.link;
    return last && last.armed && (this.launched || last.inAir);
  }

  takeOff(zM: number): Motion {
    return this.motion(async (signal) => {
      const { autopilot, link, takeover } = this;
      const { limits } = this.context.vehicle;
      await link.confirm(signal);
      this.progress.here();
      try {
        await this.engage(signal);
        const arm = ({ mode, modeName }: FlightState) => {
          if (mode !== "guided") throw new Unable(`somebody has switched it to ${modeName}`);
          takeover.ask("armed", stackMs());
          autopilot.arm(true);
        };
        if (!(await this.order(arm, ({ armed }) => armed, signal))) {
          throw new Unable(`its autopilot refused to arm: ${autopilot.refusal() ?? "it gives no reason"}`);
        }
        const ground = this.progress.here();
        [this.launched, takeover.grounding] = [true, false];
        if (autopilot.lift) {
          // A setpoint would end its take-off while it is on the ground.
          const lift = () => autopilot.lift!(Math.min(LIFT_M, zM - ground.z), limits.climbMps);
          const lifted = await this.order(lift, ({ inAir }) => inAir, signal, 2 * ANSWER_MS);
          if (!lifted) throw new Unable("its autopilot refused to take off");
        }
        this.steerFromHere();
        await this.travel(atHeight(ground, zM), limits.speedMps, undefined, signal);
      } catch (error) {
        // Nothing else would disarm a vehicle that is still on the ground.
        const abandoned = this.work.signal === signal && !takeover.words && !this.released;
        if (abandoned && !link.last?.inAir) this.begin((next) => this.descend(next)).catch(ignore);
        throw error;
      }
    });
  }

  goTo(to: Point, speedMps: number, yawRad?: number): Motion {
    return this.motion(async (signal) => {
      if (this.airborne() === false) throw new Unable("it is on the ground");
      await this.engage(signal);
      this.takeover.grounding = false;
      if (!this.setpoint?.leadsTo(to, this.progress.here())) await this.brake(signal);
      await this.travel(to, speedMps, yawRad, signal);
    });
  }

  hold(): Motion {
    return this.motion(async (signal) => {
      const { link, takeover } = this;
      const grounded = () => !link.last?.inAir || (takeover.grounding && this.touchingDown());
      if (!link.current) await link.confirm(signal);
      if (grounded()) return this.descend(signal);
      await this.engage(signal);
      await this.brake(signal);
      await this.progress.rest(signal);
      if (grounded()) return this.descend(signal);
      takeover.grounding = false;
    });
  }

  land(): Motion {
    return this.motion(async (signal) => {
      if (this.steering && this.link.current?.inAir) await this.brake(signal);
      await this.descend(signal);
    });
  }

  release(to: "call" | "nobody"): void {
    const { autopilot, takeover } = this;
    this.work.abort(new Unable("it has been released"));
    this.released = true;
    takeover.lent = to === "call" && !takeover.words;
    const state = this.link.current;
    if (!takeover.lent || autopilot.lift || !state?.inAir || state.mode !== "guided")
      return void (this.steering = undefined);
    // PX4 would take the end of the stream for a failure. Without a global position it refuses Hold, so the stream
    // goes on until Hold shows or the call sends setpoints of its own.
    this.setpoint?.brake();
    this.steering ??= "halt";
    takeover.ask("holding", stackMs());
    autopilot.select("holding");
    this.begin(async (signal) => {
      let rivalled = false;
      const rivals = autopilot.rivals$.subscribe(() => (rivalled = true));
      const relieved = () => rivalled || this.link.last?.mode !== "guided";
      await inTime(Infinity, relieved, signal).finally(() => rivals.unsubscribe());
      this.steering = undefined;
    }).catch(ignore);
  }

  takeBack(): string | undefined {
    if (!this.link.current) return NOT_HEARD;
    // Without a pose there is only the mode to go by.
    return this.takeover.takeBack((this.speedMps() ?? 0) < SLOW_MPS, stackMs());
  }

  cutMotors(): void {
    const { closed } = this.context.node;
    this.work.abort(new Unable("its motors were cut"));
    [this.steering, this.released, this.takeover.grounding] = [undefined, true, true];
    const cutMs = stackMs();
    const disarmed = () => !!this.link.last && !this.link.last.armed && this.link.last.atMs > cutMs;
    const repeat = async () => {
      do this.autopilot.kill();
      while (!(await inTime(KILL.everyMs, disarmed, closed)) && stackMs() < cutMs + KILL.forMs);
    };
    repeat().catch(ignore);
  }

  inspect(): Check[] {
    const { last } = this.link;
    if (last && !this.link.silentFor(ANSWER_MS / 2)) return this.autopilot.inspect(last);
    return [{ what: "autopilot", verdict: "failed", detail: `it is not heard. ${this.autopilot.linkAdvice}` }];
  }

  private get setpoint(): Setpoint | undefined {
    return this.steering instanceof Setpoint ? this.steering : undefined;
  }

  private motion(work: (signal: AbortSignal) => Promise<void>): Motion {
    return motion(async (replaced) => {
      if (this.takeover.words) throw new Unable(this.takeover.words);
      this.released = this.takeover.lent = false;
      await this.begin(work, replaced);
    });
  }

  /** Ends the work in hand. The new work fails with the reason for which it is ended in turn. */
  private async begin(work: (signal: AbortSignal) => Promise<void>, replaced?: AbortSignal): Promise<void> {
    this.work.abort(new Unable("it has been given another motion"));
    const ended = (this.work = new AbortController());
    replaced?.addEventListener("abort", () => ended.abort());
    await work(ended.signal).catch((error: unknown) => {
      throw error instanceof Error && error.cause instanceof Unable ? error.cause : error;
    });
  }

  private observe(state: FlightState): void {
    const { takeover } = this;
    if (!state.armed && this.launched) this.steering = undefined;
    this.launched = state.armed && (this.launched || state.inAir);
    // One that is handed back must stay in Offboard until the guard's next motion.
    if (takeover.words) this.released = false;
    takeover.observe(state, stackMs());
    if (!takeover.words) return;
    this.steering = undefined;
    this.work.abort(new Unable(takeover.words));
  }

  private yieldToSticks(): void {
    const state = this.link.current;
    if (state?.inAir && state.mode === "guided" && !this.takeover.words) this.autopilot.select("manual");
  }

  /** Sends a command until its effect shows, each time on a state that has just been heard. */
  private async order(
    send: (state: FlightState) => void,
    done: (state: FlightState) => boolean,
    signal: AbortSignal,
    limitMs = ANSWER_MS,
  ): Promise<boolean> {
    for (let tries = 0; tries < limitMs / RETRY_MS; tries++) {
      const state = await this.link.confirm(signal);
      signal.throwIfAborted();
      if (done(state)) return true;
      send(state);
      if (await inTime(RETRY_MS, () => done(this.link.last!), signal)) return true;
    }
    return false;
  }

  private async select(mode: "guided" | "landing", signal: AbortSignal): Promise<boolean> {
    const send = () => {
      this.takeover.ask(mode, stackMs());
      this.autopilot.select(mode);
    };
    return this.order(send, (state) => state.mode === mode || (mode === "landing" && !state.armed), signal);
  }

  /** A command that is still on its way would undo the next, so this waits for it to show or lapse. */
  private async settle(request: Request, signal: AbortSignal): Promise<void> {
    await inTime(ANSWER_MS, () => !this.takeover.pending(request, stackMs()), signal);
  }

  /** Has the autopilot follow our setpoints. */
  private async engage(signal: AbortSignal): Promise<void> {
    const { link } = this;
    await this.settle("landing", signal);
    if (this.takeover.pending("holding", stackMs())) this.steering ??= "halt";
    await this.settle("holding", signal);
    const state = link.current ?? (await link.confirm(signal));
    signal.throwIfAborted();
    if (state.mode === "guided" && this.steering) return;
    // ArduPilot is sent nothing on the ground.
    this.steering = state.inAir || !this.autopilot.lift ? "halt" : undefined;
    if (state.mode === "guided") return;
    // Under its offboard-loss failsafe, PX4 goes back to Offboard at the first setpoint.
    if (state.intendsGuided) this.takeover.ask("guided", stackMs());
    if (!this.autopilot.lift) await sleep(PRELUDE_MS, undefined, { signal });
    if (await this.select("guided", signal)) return;
    this.steering = undefined;
    throw new Unable(`its autopilot would not leave ${link.last!.modeName} to take Muster's setpoints`);
  }

  private steerFromHere(): void {
    const fix = this.progress.fresh();
    if (fix) this.steering = new Setpoint(this.context.vehicle, fix, this.autopilot.lift ? LAG_S : 0);
  }

  private async travel(to: Point, speedMps: number, yawRad: number | undefined, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const { setpoint } = this;
    if (!setpoint) throw new Unable("it has no pose");
    setpoint.head(to, speedMps, yawRad);
    const arrived = () => {
      if (this.link.silentFor(ANSWER_MS)) throw new Unable(NOT_HEARD);
      return setpoint.resting && this.progress.at(to, yawRad) && (this.speedMps() ?? 0) < 2 * SLOW_MPS;
    };
    // Progress is a margin's worth, which at a low speed takes a while even once the motors have started.
    await this.progress.until(
      arrived,
      "its target",
      signal,
      (2000 * this.context.vehicle.shape.marginM) / setpoint.topMps,
    );
  }

  private async keepTo(reference: Reference, signal: AbortSignal): Promise<void> {
    if (this.airborne() === false) throw new Unable("it is on the ground");
    await this.engage(signal);
    this.takeover.grounding = false;
    if (!this.setpoint?.resting) await this.brake(signal);
    const { setpoint } = this;
    if (!setpoint) throw new Unable("it has no pose");
    setpoint.track(reference);
    const over = () => {
      if (this.link.silentFor(ANSWER_MS)) throw new Unable(NOT_HEARD);
      return reference.over;
    };
    await inTime(Infinity, over, signal);
  }

  /** Along our own setpoint's line where the vehicle is on that, and otherwise as the autopilot sees fit. */
  private async brake(signal: AbortSignal): Promise<void> {
    const { setpoint } = this;
    const fix = this.progress.fresh();
    if (setpoint && fix && !this.autopilot.lift) {
      setpoint.brake();
      return void (await inTime(2 * ANSWER_MS, () => setpoint.resting, signal));
    }
    this.steering = "halt";
    await inTime(2 * ANSWER_MS, () => (this.speedMps() ?? 0) < SLOW_MPS, signal);
    signal.throwIfAborted();
    this.steerFromHere();
  }

  /** The autopilot's detector takes a second or two to notice the ground, and ground that slopes is not at home's height. */
  private touchingDown(): boolean {
    const { home, shape } = this.context.vehicle;
    const fix = this.progress.fresh();
    if (!fix || fix.z - home.z < Math.min(TOUCHDOWN_M, 2 * shape.marginM)) return true;
    return this.link.last?.mode === "landing" && this.sank && (this.speedMps() ?? 0) < SLOW_MPS / 2;
  }

  /** By the autopilot's own landing, which finds the ground and needs no pose of ours. */
  private async descend(signal: AbortSignal): Promise<void> {
    const { autopilot, link, takeover } = this;
    takeover.grounding = true;
    this.setpoint?.brake();
    await this.settle("armed", signal);
    await this.settle("guided", signal);
    // It refuses to disarm if it has in fact left the ground.
    const disarm = () =>
      this.order(
        () => autopilot.arm(false),
        ({ armed }) => !armed,
        signal,
        RETRY_MS,
      );
    if (!link.last?.inAir) this.steering &&= "halt";
    const down = !(await link.confirm(signal)).inAir && (await disarm());
    if (!down && !(await this.select("landing", signal))) throw new Unable("its autopilot would not land");
    this.steering = undefined;
    const untilMs = stackMs() + BLIND_LANDING_MS;
    while (link.last!.armed) {
      const landed = await inTime(untilMs - stackMs(), () => !link.last!.inAir, signal);
      if (!landed || stackMs() > untilMs) throw new Unable("it has not landed");
      await disarm();
    }
  }

  /** Nothing without a pose. */
  private speedMps(): number | undefined {
    const [from, to] = [this.trail[0], this.trail.at(-1)];
    if (!from || !to || !this.progress.fresh() || from === to) return undefined;
    return (1000 * distanceM(from, to)) / (to.atMs - from.atMs);
  }

  private tick(): void {
    const { link } = this;
    const elapsedS = Math.min(LONGEST_STEP_S, (stackMs() - this.tickedMs) / 1000);
    this.tickedMs = stackMs();
    const fix = this.progress.fresh();
    if (fix && fix.atMs !== this.trail.at(-1)?.atMs) this.trail = [...this.trail.slice(1 - TRAIL), fix];
    this.sank = link.last?.mode === "landing" && (this.sank || (this.speedMps() ?? 0) > SLOW_MPS);

    const state = link.current;
    if (state) this.stream(state, elapsedS, fix);
  }

  private silence(): string | false {
    const { link, context } = this;
    const silentMs = Math.max(chosenPose(context.vehicle) ? GAP_MS : 0, SILENT_SHARE * context.vehicle.pose.timeoutMs);
    const awaited = !link.last && stackMs() < this.openedMs + ANSWER_MS;
    this.unheard = (link.silentFor(silentMs) && !awaited) || (this.unheard && !link.current);
    return this.unheard && NOT_HEARD;
  }

  private stream(state: FlightState, elapsedS: number, fix: Fix | undefined): void {
    const { autopilot, setpoint } = this;
    if (setpoint && fix) {
      const target = autopilot.estimator.toLocalTarget(setpoint.step(elapsedS, fix));
      return target ? autopilot.steer(target) : autopilot.halt();
    }
    setpoint?.step(elapsedS, undefined);
    if (this.steering || this.keepsOffboardOpen(state)) autopilot.halt();
  }

  /** PX4 can be handed back, stay in Offboard, or judge itself fit to arm in it, only while it gets setpoints. */
  private keepsOffboardOpen({ armed, mode, failsafe }: FlightState): boolean {
    const { words, lent } = this.takeover;
    if (this.autopilot.lift || lent) return false;
    if (!armed) return mode === "guided" && !words;
    if (mode === "guided") return !words && !this.released;
    return !failsafe?.endedBySetpoints;
  }
}
