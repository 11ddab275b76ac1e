/** Aerostack2, through its behaviours. Cancelling a take-off or a landing would ground the drone until a restart. */
import { setTimeout as sleep } from "node:timers/promises";
import { merge, type Observable } from "rxjs";
import { fromSite } from "../../geometry/frames.js";
import { atHeight, distanceM } from "../../geometry/shapes.js";
import type { Frame, Point } from "../../model/fleet.js";
import { type BatteryReading, type Check, type Driver, type Fix, type Motion, Unable } from "../../motion/driver.js";
import { GoalTracker } from "../goal-tracker.js";
import { ANSWER_MS, Goals, GoalRefused } from "../goals.js";
import { need, optional } from "../needs.js";
import { LATEST, type Publisher, RELIABLE, type Topic } from "../node.js";
import {
  batteryNeeds,
  batteryReadings,
  chosenPose,
  type DriverContext,
  poseNeeds,
  poseTopic,
  stackFrame,
  type StackOf,
  trackPose,
} from "./context.js";
import { ignore, motion, Progress, serviceClient, inTime } from "./motion.js";
import { SilenceTimer, silences, Takeover } from "./watch.js";

interface Info {
  readonly connected: boolean;
  readonly armed: boolean;
  readonly offboard: boolean;
  readonly status: { readonly state: number };
}

const TAKE_OFF = { name: "TakeoffBehavior", type: "as2_msgs/action/Takeoff" };
const GO_TO = { name: "GoToBehavior", type: "as2_msgs/action/GoToWaypoint" };
const LAND = { name: "LandBehavior", type: "as2_msgs/action/Land" };
const FOLLOW = { name: "FollowPathBehavior", type: "as2_msgs/action/FollowPath" };
const EVENTS = { name: "platform/state_machine_event", type: "as2_msgs/srv/SetPlatformStateMachineEvent" };
const ARM = { name: "set_arming_state", type: "std_srvs/srv/SetBool" };
const OFFBOARD = { name: "set_offboard_mode", type: "std_srvs/srv/SetBool" };
const INFO: Topic<Info> = { name: "platform/info", type: "as2_msgs/msg/PlatformInfo", qos: LATEST };
const ALERT = { name: "alert_event", type: "as2_msgs/msg/AlertEvent", qos: RELIABLE };
const POSE = poseTopic("self_localization/pose");
const BATTERY = "sensor_measurements/battery";

const STATE = { emergency: -1, disarmed: 0, landed: 1, takingOff: 2, flying: 3, landing: 4 };
/** For each state from `landed` on, the event that leads one step nearer to `disarmed`. */
const WINDING_DOWN = { [STATE.landed]: 1, [STATE.takingOff]: 3, [STATE.flying]: 4, [STATE.landing]: 5 };
const YAW = { keep: 0, fixed: 2 };
const KILL_SWITCH = -1;
const ARRIVAL_M = 0.2;
const TOUCHDOWN_MPS = 0.5;
/**
 * A take-off cannot be interrupted, so it goes no higher than this and a go-to does the rest. It ends only if it is
 * seen near its height, so it goes no faster than this.
 */
const LIFT = { m: 0.7, mps: 1 };
/** Higher than this above home, it is in the air. */
const ALOFT_M = 0.3;
/** The platform reports ten times a second. */
const SILENT_MS = 1000;
const EMERGENCY = "Aerostack2 is in its emergency state, and must be restarted";
/** A behaviour refuses goals for a moment after it ends one, and until it hears of the platform's new state. */
const REFUSAL = { tries: 6, everyMs: 200 };

/** The longest that a take-off or a landing may take. */
const allowedMs = (heightM: number, speedMps: number) => (2000 * Math.abs(heightM)) / speedMps + ANSWER_MS;

/** The highest that a take-off from here should go. One of its plugins counts the height from the ground. */
function liftTopM({ vehicle }: DriverContext, ground: Fix, byM: number): number {
  return ground.z + byM + Math.max(0, fromSite(stackFrame(vehicle), ground).z) + ARRIVAL_M + vehicle.shape.marginM;
}

const liftMps = ({ vehicle }: DriverContext) => Math.min(LIFT.mps, vehicle.limits.climbMps);

class Aerostack2 implements Driver {
  readonly pose: () => Fix | undefined;
  readonly battery$: Observable<BatteryReading>;
  readonly pilot$: Observable<string | false>;
  readonly silence$: Observable<string | false>;
  private readonly frame: Frame;
  private readonly takeover = new Takeover();
  private readonly trackers: readonly GoalTracker[];
  /** Since any behaviour last gave feedback. */
  private readonly idle: SilenceTimer;
  private readonly events: ReturnType<typeof serviceClient>;
  private readonly progress: Progress;
  private readonly goals: Record<"takeOff" | "goTo" | "land", Goals<unknown>>;
  private readonly switches: Record<"armed" | "offboard", ReturnType<typeof serviceClient>>;
  private readonly alerts: Publisher<object>;
  private info: Info | undefined;
  /** The take-off or landing under way, which outlives the motion that began it. */
  private transition: Promise<void> | undefined;
  /** Ends when the last take-off has left the ground, or has been undone. */
  private setOut: Promise<unknown> = Promise.resolve();
  /** Whether Muster has asked for the flight under way to end. */
  private descending = false;
  private travelling = new AbortController();

  constructor(
    private readonly context: DriverContext,
    private readonly frameId: string,
  ) {
    const { node, vehicle } = context;
    this.frame = stackFrame(vehicle);
    this.pose = trackPose(context, POSE, this.frame);
    this.progress = new Progress(context, this.pose);
    this.battery$ = batteryReadings(context, BATTERY);
    this.goals = {
      takeOff: new Goals(node, TAKE_OFF, ANSWER_MS),
      goTo: new Goals(node, GO_TO, ANSWER_MS),
      land: new Goals(node, LAND, ANSWER_MS),
    };
    this.switches = { armed: serviceClient(context, ARM), offboard: serviceClient(context, OFFBOARD) };
    this.alerts = node.publisher(ALERT);
    this.events = serviceClient(context, EVENTS);
    this.pilot$ = this.takeover.pilot$;
    node.listen(INFO).subscribe((info) => this.hear(info));
    const quiet = new SilenceTimer(node, node.listen(INFO));
    this.silence$ = silences(
      node,
      () =>
        (quiet.lost(Math.max(SILENT_MS, vehicle.pose.timeoutMs)) && "Aerostack2 is silent") ||
        (this.info?.connected === false && "Aerostack2 is not connected to it"),
    );
    this.trackers = [TAKE_OFF, GO_TO, LAND, FOLLOW].map((action) => new GoalTracker(node, action));
    this.idle = new SilenceTimer(node, merge(...this.trackers.map(({ feedback$ }) => feedback$)));
    for (const { action, begun$ } of this.trackers) {
      begun$.subscribe(({ sender }) => {
        if (sender === "somebody else") this.takeover.commanded(`somebody else has given ${action.name} a goal`);
        if (sender === "muster" && action === LAND) this.descending = true;
      });
    }
  }

  /** Only its own landing takes Aerostack2 out of `flying`. */
  airborne(): boolean | undefined {
    if (this.transition) return true;
    return this.info?.armed && (this.state === STATE.emergency ? this.aloft : this.state >= STATE.takingOff);
  }

  takeOff(zM: number): Motion {
    return this.motion(async (signal) => {
      const { limits } = this.context.vehicle;
      const ground = this.progress.here();
      const top = atHeight(ground, zM);
      if (fromSite(this.frame, ground).z < -ARRIVAL_M) {
        throw new Unable(`it stands below the zero of "${this.frameId}", where Aerostack2's take-off would never end`);
      }
      if (!(await inTime(ANSWER_MS, () => !!this.info?.connected, signal))) {
        throw new Unable("Aerostack2 is not connected to it");
      }
      await this.setOut;
      signal.throwIfAborted();
      const rising = this.rise(ground, Math.min(zM - ground.z, LIFT.m), signal);
      this.setOut = rising.catch(ignore);
      await rising;
      await this.travel(top, limits.speedMps, undefined, signal);
    });
  }

  goTo(to: Point, speedMps: number, yawRad?: number): Motion {
    return this.motion(async (signal) => {
      await this.setOut;
      await this.travel(to, speedMps, yawRad, signal);
    });
  }

  hold(): Motion {
    return this.motion(async (signal) => {
      const climbing = this.transition !== undefined && !this.descending;
      await this.stopped(signal);
      // One of its plugins counts the height from the ground, and climbs on after a take-off that counted from zero.
      const fix = climbing && this.progress.fresh();
      if (fix) await this.travel(fix, this.context.vehicle.limits.speedMps, undefined, signal);
      await this.progress.rest(signal);
    });
  }

  land(): Motion {
    return this.motion(async (signal) => {
      await this.stopped(signal);
      if (!this.airborne()) return;
      const land_speed = Math.min(TOUCHDOWN_MPS, this.context.vehicle.limits.climbMps);
      const heightM = (this.pose()?.z ?? this.context.vehicle.cruiseM) - this.context.vehicle.home.z;
      this.descending = true;
      // It is never cancelled, since that would leave the drone hovering for good.
      const landing = this.pass("land", { land_speed }, () => this.state < STATE.takingOff, this.context.node.closed);
      await this.passed(allowedMs(heightM, land_speed) + ANSWER_MS, signal);
      await landing;
    });
  }

  release(to: "call" | "nobody"): void {
    this.endTravel();
    if (to === "call") this.takeover.lend();
  }

  takeBack(): string | undefined {
    const { armed = false, offboard = false } = this.info ?? {};
    const busy = this.idle.ms < SILENT_MS && this.trackers.some(({ others }) => others.length > 0);
    return this.takeover.takeBack(
      (this.state === STATE.emergency && EMERGENCY) ||
        (busy && "Aerostack2 is still working on somebody else's goal") ||
        (armed && !this.aloft && "it is armed on the ground. Disarm it first") ||
        (armed && !offboard && "a pilot is still flying it. Switch it to offboard, or land it"),
    );
  }

  inspect(): Check[] {
    const fix = this.pose();
    const sunken = fix && !this.airborne() && fromSite(this.frame, fix).z < -ARRIVAL_M;
    const fault =
      (!this.info?.connected && "Aerostack2 is not connected to it") ||
      (this.state === STATE.emergency && EMERGENCY) ||
      (sunken && `it stands over ${ARRIVAL_M} m below the zero of "${this.frameId}", where a take-off would never end`);
    return [{ what: "platform", verdict: fault ? "failed" : "ok", detail: fault || "connected" }];
  }

  cutMotors(): void {
    this.alerts.publish({ alert: KILL_SWITCH, description: "Muster's operator cut the motors" });
  }

  private get state(): number {
    return this.info?.status.state ?? 0;
  }

  private get aloft(): boolean {
    return (this.pose()?.z ?? Infinity) > this.context.vehicle.home.z + ALOFT_M;
  }

  private motion(work: (signal: AbortSignal) => Promise<unknown>): Motion {
    return motion((signal) => this.takeover.unlessTaken(signal, work));
  }

  private hear(info: Info): void {
    const [before, { armed, offboard }] = [this.info, info];
    this.info = info;
    const flying = this.state >= STATE.takingOff;
    if (this.state === STATE.emergency) this.takeover.report(EMERGENCY);
    else if (armed && flying && !offboard) this.takeover.report("a pilot has taken over");
    else if (armed && flying && before?.offboard === false && this.aloft) this.takeover.handBack();
    else if (
      !armed &&
      before?.armed &&
      before.status.state >= STATE.takingOff &&
      !this.descending &&
      !this.takeover.lent
    ) {
      this.takeover.report("it has been landed, and Muster did not ask for that");
    }
  }

  /** Arms and lifts it. If that fails or is given up while it is still on the ground, it is disarmed again. */
  private async rise(ground: Fix, byM: number, signal: AbortSignal): Promise<void> {
    this.descending = false;
    try {
      await this.windDown(signal);
      await this.switchOn("armed", "it would not arm", signal);
      await this.switchOn("offboard", "it would not go offboard", signal);
      signal.throwIfAborted();
      await this.lift(ground, byM);
    } catch (error) {
      if (!this.airborne() && !this.takeover.taken) {
        await this.switches.armed({ data: false }).catch(ignore);
        // The next take-off must not go by a report from before this.
        await sleep(REFUSAL.everyMs);
        await inTime(SILENT_MS, () => !this.info!.armed, this.context.node.closed);
      }
      throw error;
    }
  }

  /** After a pilot's landing Aerostack2 takes the drone to be flying still, and would refuse to take off. */
  private async windDown(signal: AbortSignal): Promise<void> {
    while (!this.info!.armed && this.state > STATE.disarmed) {
      const from = this.state;
      await this.events({ event: { event: WINDING_DOWN[from] } }, signal);
      if (!(await inTime(ANSWER_MS, () => this.state !== from, signal)))
        throw new Unable("Aerostack2 takes it to be flying");
    }
  }

  /** A take-off that overshoots or never ends is cancelled. That stops the drone, at the price of an emergency. */
  private async lift(ground: Fix, byM: number): Promise<void> {
    const { node } = this.context;
    const own = fromSite(this.frame, ground).z;
    const [takeoff_height, takeoff_speed] = [own + byM, liftMps(this.context)];
    const topM = liftTopM(this.context, ground, byM);
    const giveUp = new AbortController();
    const rising = this.pass(
      "takeOff",
      { takeoff_height, takeoff_speed },
      () => this.state === STATE.flying,
      giveUp.signal,
    );
    const over = () => !this.transition || this.state === STATE.flying;
    await inTime(allowedMs(byM, takeoff_speed), () => over() || (this.pose()?.z ?? 0) > topM, node.closed);
    if (over()) return rising;
    giveUp.abort();
    throw new Unable("Aerostack2's take-off did not end, and was cancelled");
  }

  private async passed(limitMs: number, signal: AbortSignal): Promise<void> {
    if (!(await inTime(limitMs, () => !this.transition, signal))) throw new Unable("Aerostack2's landing does not end");
  }

  private endTravel(): void {
    this.travelling.abort();
    this.travelling = new AbortController();
  }

  /** Both services answer "no" when the switch is on already, so only the platform's state tells. */
  private async switchOn(which: "armed" | "offboard", failure: string, signal: AbortSignal): Promise<void> {
    if (this.info![which]) return;
    await this.switches[which]({ data: true }, signal);
    if (!(await inTime(ANSWER_MS, () => this.info![which], signal))) throw new Unable(failure);
  }

  private async stopped(signal: AbortSignal): Promise<void> {
    this.endTravel();
    // An earlier guard, or a call, may have left a goal running.
    for (const tracker of this.trackers.filter(({ action }) => action === GO_TO || action === FOLLOW)) {
      tracker.cancel(
        tracker.active.filter(({ sender }) => sender === "muster" || (sender !== "this process" && this.takeover.lent)),
      );
    }
    await this.goals.goTo.withdrawn();
    await this.passed(allowedMs(this.context.vehicle.cruiseM, Math.min(TOUCHDOWN_MPS, liftMps(this.context))), signal);
  }

  private pass(which: "takeOff" | "land", goal: object, shown: () => boolean, abandoned: AbortSignal): Promise<void> {
    const run = async () => {
      await this.runBehaviour(which, goal, abandoned, abandoned);
      await inTime(ANSWER_MS, shown, this.context.node.closed);
    };
    this.transition = run().finally(() => (this.transition = undefined));
    this.transition.catch(ignore);
    return this.transition;
  }

  private async travel(to: Point, wantedMps: number, yawRad: number | undefined, signal: AbortSignal): Promise<void> {
    const here = this.progress.here();
    const climbableMps = (this.context.vehicle.limits.climbMps * distanceM(here, to)) / Math.abs(to.z - here.z);
    const { yawRad: angle, ...point } = fromSite(this.frame, { ...to, yawRad: yawRad ?? 0 });
    const goal = {
      target_pose: { header: { frame_id: this.frameId }, point },
      yaw: { mode: yawRad === undefined ? YAW.keep : YAW.fixed, angle },
      max_speed: Math.min(wantedMps, climbableMps || Infinity),
    };
    await this.runBehaviour("goTo", goal, signal, this.travelling.signal);
    // It reports success while still short, whichever way it faces, and carries on.
    await this.progress.until(() => this.progress.at(to, yawRad), "its target", signal);
  }

  private async runBehaviour(
    which: keyof typeof this.goals,
    goal: object,
    signal: AbortSignal,
    abandoned: AbortSignal,
  ) {
    for (let tries = 1; ; tries++) {
      signal.throwIfAborted();
      try {
        const { ending } = await this.goals[which].execute(goal, abandoned);
        if (ending === "succeeded") return;
        if (which !== "goTo" || !(await this.context.watchdog?.explains()))
          throw new Unable(ending === "canceled" ? "somebody else replaced its goal" : "Aerostack2's behaviour failed");
      } catch (error) {
        if (!(error instanceof GoalRefused) || tries >= REFUSAL.tries) throw error;
      }
      await sleep(REFUSAL.everyMs, undefined, { signal });
    }
  }
}

/** Cancels a leg at once. A take-off has its time to end, and a landing runs on. */
function standBy(context: DriverContext): () => Promise<void> {
  const { node } = context;
  const [takeOff, ...legs] = [TAKE_OFF, GO_TO, FOLLOW].map((action) => new GoalTracker(node, action));
  const pose = trackPose(context, POSE, stackFrame(context.vehicle));
  return async () => {
    for (const leg of legs) leg.cancel(leg.musters);
    const from = pose();
    const over = () => takeOff!.musters.length === 0 || (!!from && pose()!.z > liftTopM(context, from, LIFT.m));
    await inTime(allowedMs(LIFT.m, liftMps(context)), over, node.closed);
    takeOff!.cancel(takeOff!.musters);
    await inTime(SILENT_MS, () => [takeOff!, ...legs].every(({ musters }) => musters.length === 0), node.closed);
  };
}

export const stack: StackOf<"aerostack2"> = (vehicle, { frame }) => ({
  needs: [
    ...[TAKE_OFF, GO_TO, LAND].map(need.action),
    ...[ARM, OFFBOARD].map(need.service),
    optional(need.service(EVENTS)),
    need.subscribes(INFO),
    need.publishes(ALERT),
    ...poseNeeds(chosenPose(vehicle) ?? POSE),
    ...batteryNeeds(vehicle, BATTERY),
  ],
  open: (context) => new Aerostack2(context, frame),
  standBy,
});
