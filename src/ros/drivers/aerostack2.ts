/** Aerostack2, through its behaviours. Cancelling a take-off or a landing would ground the drone until a restart. */
import { setTimeout as sleep } from "node:timers/promises";
import { distinctUntilChanged, map, type Observable } from "rxjs";
import { atHeight, distanceM } from "../../language/fleet/geometry.js";
import type { Frame, Point } from "../../language/fleet/model.js";
import { type BatteryReading, type Driver, type Fix, type Motion, Unable } from "../../vehicles/driver.js";
import { fromSite } from "../../language/fleet/frames.js";
import { ANSWER_MS, Goals, GoalRefused } from "../goals.js";
import { need } from "../needs.js";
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

interface Info {
  readonly connected: boolean;
  readonly armed: boolean;
  readonly offboard: boolean;
  readonly status: { readonly state: number };
}

const TAKE_OFF = { name: "TakeoffBehavior", type: "as2_msgs/action/Takeoff" };
const GO_TO = { name: "GoToBehavior", type: "as2_msgs/action/GoToWaypoint" };
const LAND = { name: "LandBehavior", type: "as2_msgs/action/Land" };
const ARM = { name: "set_arming_state", type: "std_srvs/srv/SetBool" };
const OFFBOARD = { name: "set_offboard_mode", type: "std_srvs/srv/SetBool" };
const INFO: Topic<Info> = { name: "platform/info", type: "as2_msgs/msg/PlatformInfo", qos: LATEST };
const ALERT = { name: "alert_event", type: "as2_msgs/msg/AlertEvent", qos: RELIABLE };
const POSE = poseTopic("self_localization/pose");
const BATTERY = "sensor_measurements/battery";

const STATE = { emergency: -1, landed: 1, takingOff: 2, flying: 3, landing: 4 };
const YAW = { keep: 0, fixed: 2 };
const KILL_SWITCH = -1;
const ARRIVAL_M = 0.2;
const TOUCHDOWN_MPS = 0.5;
/** A behaviour refuses goals for a moment after it ends one, and until it hears of the platform's new state. */
const REFUSAL = { tries: 6, everyMs: 200 };

function handsOff({ offboard, status: { state } }: Info): string | false {
  if (state === STATE.emergency) return "Aerostack2 is in its emergency state, and must be restarted";
  return state >= STATE.takingOff && !offboard && "a pilot has taken over";
}

class Aerostack2 implements Driver {
  readonly pose: () => Fix | undefined;
  readonly battery$: Observable<BatteryReading>;
  readonly pilot$: Observable<string | false>;
  private readonly frame: Frame;
  private readonly progress: Progress;
  private readonly goals: Record<"takeOff" | "goTo" | "land", Goals<unknown>>;
  private readonly switches: Record<"armed" | "offboard", ReturnType<typeof serviceClient>>;
  private readonly alerts: Publisher<object>;
  private info: Info | undefined;
  /** The take-off or landing under way, which outlives the motion that began it. */
  private passage: Promise<void> | undefined;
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
    node.listen(INFO).subscribe((info) => (this.info = info));
    this.pilot$ = node.listen(INFO).pipe(map(handsOff), distinctUntilChanged());
  }

  airborne(): boolean {
    return this.passage !== undefined || this.state >= STATE.takingOff;
  }

  takeOff(zM: number): Motion {
    return motion(async (signal) => {
      const { limits } = this.context.vehicle;
      const ground = this.progress.here();
      const top = atHeight(ground, zM);
      if (fromSite(this.frame, ground).z < -ARRIVAL_M) {
        throw new Unable(`it stands below the zero of "${this.frameId}", where Aerostack2's take-off would never end`);
      }
      if (!(await inTime(ANSWER_MS, () => !!this.info?.connected, signal))) {
        throw new Unable("Aerostack2 is not connected to it");
      }
      try {
        await this.switchOn("armed", "it would not arm", signal);
        await this.switchOn("offboard", "it would not go offboard", signal);
        const goal = { takeoff_height: fromSite(this.frame, { ...top, yawRad: 0 }).z, takeoff_speed: limits.climbMps };
        await this.pass("takeOff", goal, () => this.state === STATE.flying);
      } catch (error) {
        if (!this.airborne()) await this.switches.armed({ data: false }).catch(ignore);
        throw error;
      }
      // Its plugins disagree on whether the height counts from the ground or from zero.
      await this.travel(top, limits.speedMps, undefined, signal);
    });
  }

  goTo(to: Point, speedMps: number, yawRad?: number): Motion {
    return motion((signal) => this.travel(to, speedMps, yawRad, signal));
  }

  hold(): Motion {
    return motion(async (signal) => {
      await this.stopped(signal);
      await this.progress.rest(signal);
    });
  }

  land(): Motion {
    return motion(async (signal) => {
      await this.stopped(signal);
      if (!this.airborne()) return;
      const land_speed = Math.min(TOUCHDOWN_MPS, this.context.vehicle.limits.climbMps);
      await this.pass("land", { land_speed }, () => this.state < STATE.takingOff);
    });
  }

  release(): void {
    this.travelling.abort();
    this.travelling = new AbortController();
  }

  cutMotors(): void {
    this.alerts.publish({ alert: KILL_SWITCH, description: "Muster's operator cut the motors" });
  }

  private get state(): number {
    return this.info?.status.state ?? 0;
  }

  /** Both services answer "no" when the switch is on already, so only the platform's state tells. */
  private async switchOn(which: "armed" | "offboard", failure: string, signal: AbortSignal): Promise<void> {
    if (this.info![which]) return;
    await this.switches[which]({ data: true }, signal);
    if (!(await inTime(ANSWER_MS, () => this.info![which], signal))) throw new Unable(failure);
  }

  private async stopped(signal: AbortSignal): Promise<void> {
    this.release();
    await this.goals.goTo.withdrawn();
    await this.passage?.catch(ignore);
    signal.throwIfAborted();
  }

  private pass(which: "takeOff" | "land", goal: object, shown: () => boolean): Promise<void> {
    const { closed } = this.context.node;
    const run = async () => {
      await this.behave(which, goal, closed, closed);
      await inTime(ANSWER_MS, shown, closed);
    };
    return (this.passage = run().finally(() => (this.passage = undefined)));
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
    await this.behave("goTo", goal, signal, this.travelling.signal);
    // It reports success while still short, whichever way it faces, and carries on.
    await this.progress.until(() => this.progress.at(to, yawRad), "its target", signal);
  }

  private async behave(which: keyof typeof this.goals, goal: object, signal: AbortSignal, abandoned: AbortSignal) {
    for (let tries = 1; ; tries++) {
      signal.throwIfAborted();
      try {
        const { ending } = await this.goals[which].pursue(goal, abandoned);
        if (ending === "succeeded") return;
        throw new Unable(ending === "canceled" ? "somebody else replaced its goal" : "Aerostack2's behaviour failed");
      } catch (error) {
        if (!(error instanceof GoalRefused) || tries === REFUSAL.tries) throw error;
      }
      await sleep(REFUSAL.everyMs, undefined, { signal });
    }
  }
}

export const aerostack2: StackOf<"aerostack2"> = (vehicle, { frame }) => ({
  needs: [
    ...[TAKE_OFF, GO_TO, LAND].map(need.action),
    ...[ARM, OFFBOARD].map(need.service),
    need.subscribes(INFO),
    need.publishes(ALERT),
    ...poseNeeds(chosenPose(vehicle) ?? POSE),
    ...batteryNeeds(vehicle, BATTERY),
  ],
  open: (context) => new Aerostack2(context, frame),
});
