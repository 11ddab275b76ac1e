/** Crazyswarm2. Its services answer at once and say nothing, so everything is judged from the pose. */
import { setTimeout as sleep } from "node:timers/promises";
import { distinctUntilChanged, map, merge, type Observable, startWith, switchMap, timer } from "rxjs";
import { atHeight, distanceM, norm } from "../../language/fleet/geometry.js";
import type { Frame, Limits, Point } from "../../language/fleet/model.js";
import { type BatteryReading, type Driver, type Motion, Unable } from "../../vehicles/driver.js";
import { fromSite, wrapRad } from "../../language/fleet/frames.js";
import { stampOf } from "../graph.js";
import { need, optional } from "../needs.js";
import { LATEST, type Topic } from "../node.js";
import {
  batteryNeeds,
  batteryReadings,
  chosenPose,
  type DriverContext,
  poseNeeds,
  type Source,
  stackFrame,
  type StackOf,
  trackPose,
} from "./context.js";
import { ignore, insist, motion, Progress, serviceClient, inTime } from "./motion.js";
import { along, type Curve, curveTo, isTame, type Kinematics, resting, SHORTEST_S } from "./polynomial.js";
import type { Stamped } from "./tf.js";

const service = (name: string, type: string) => ({ name, type: `crazyflie_interfaces/srv/${type}` });
const TAKE_OFF = service("takeoff", "Takeoff");
const GO_TO = service("go_to", "GoTo");
const LAND = service("land", "Land");
const ARM = service("arm", "Arm");
const EMERGENCY = { name: "emergency", type: "std_srvs/srv/Empty" };
const STATUS: Topic<{ supervisor_info: number; battery_voltage: number }> = {
  name: "status",
  type: "crazyflie_interfaces/msg/Status",
  qos: LATEST,
};
/** What the gamepad node streams while somebody flies by hand. */
const TELEOP = [
  { name: "cmd_vel_legacy", type: "geometry_msgs/msg/Twist", qos: LATEST, raw: true },
  { name: "cmd_full_state", type: "crazyflie_interfaces/msg/FullState", qos: LATEST, raw: true },
];
const TELEOP_GAP_MS = 2000;
const REPLAN_MS = 100;
const RESTART_MS = 5000;
const LONGEST_CURVE_MS = 300_000;

const SUPERVISOR = { autoArm: 4, flying: 16, tumbled: 32, locked: 64 };
/** Higher than this above home, it has left the ground. */
const ALOFT_M = 0.15;
/** The motors stop at the end of a landing, which is aimed this far above the ground. */
const TOUCHDOWN_M = 0.03;
/** The peak of a rate over its mean, on a curve from rest to rest and on one that only brakes. */
const PEAK = { moving: 2.19, braking: 1.88 };

class Crazyflie implements Driver {
  readonly pose: () => Stamped | undefined;
  readonly battery$: Observable<BatteryReading>;
  readonly pilot$: Observable<string | false>;
  private readonly frame: Frame;
  private readonly progress: Progress;
  private readonly calls: Record<"takeOff" | "goTo" | "land" | "arm" | "cut", ReturnType<typeof serviceClient>>;
  /** Zero where there is no status, as in the simulator. */
  private supervisor = 0;
  private landedAtMs = -Infinity;
  /** What its planner was last told. Absent on the ground, and once somebody else may have flown it. */
  private plan: { curve: Curve; fromMs: number; yawRad: number; lands: boolean } | undefined;

  constructor(
    private readonly context: DriverContext,
    own: Source,
  ) {
    const { node, vehicle } = context;
    this.frame = stackFrame(vehicle);
    this.pose = trackPose(context, own, this.frame);
    this.progress = new Progress(context, this.pose);
    const client = (named: { name: string; type: string }) => serviceClient(context, named);
    this.calls = {
      takeOff: client(TAKE_OFF),
      goTo: client(GO_TO),
      land: client(LAND),
      arm: client(ARM),
      cut: client(EMERGENCY),
    };
    const status$ = node.listen(STATUS);
    status$.subscribe(({ supervisor_info }) => (this.supervisor = supervisor_info));
    this.battery$ = batteryReadings(context, status$.pipe(map((status) => ({ volts: status.battery_voltage }))));
    this.pilot$ = merge(...TELEOP.map((topic) => node.listen(topic))).pipe(
      switchMap(() =>
        timer(TELEOP_GAP_MS).pipe(
          map(() => false as const),
          startWith("a pilot has taken over"),
        ),
      ),
      distinctUntilChanged(),
    );
  }

  airborne(): boolean {
    return !this.wrecked && (this.plan !== undefined || this.aloft);
  }

  takeOff(zM: number): Motion {
    return motion(async (signal) => {
      if (this.wrecked) throw new Unable("it has tumbled or is locked, and must be restarted");
      if (this.calls.arm.available()) await this.calls.arm({ arm: true }, signal);
      const ground = this.progress.here();
      const top = atHeight(ground, zM);
      const curve = curveTo(resting(ground), top, this.limits);
      const rose = () => this.progress.fresh() !== undefined && this.pose()!.z > ground.z + (zM - ground.z) / 20;
      // It ignores this while its motors are starting and while an earlier landing runs out, and also once it flies.
      const send = async () => {
        this.begin(curve, this.frame.origin.yawRad);
        await this.calls.takeOff({ height: this.own(top).z, duration: durationOf(curve) }, signal);
        await inTime(LONGEST_CURVE_MS, () => rose() || this.leftMs < curve.durationS * 600, signal);
      };
      await insist(send, rose, "it did not take off", signal).catch(async (error: unknown) => {
        // It may be straining against something. A landing ends with its motors off.
        if (!signal.aborted && this.calls.land.available()) await this.descend(signal).catch(ignore);
        if (!signal.aborted) this.plan = undefined;
        throw error;
      });
      await this.arrive(top, undefined, signal);
    });
  }

  goTo(to: Point, speedMps: number, yawRad?: number): Motion {
    return motion(async (signal) => {
      const turnRad = yawRad === undefined ? 0 : Math.abs(wrapRad(yawRad - this.progress.here().yawRad));
      const leastS = (PEAK.moving * turnRad) / this.limits.turnRadps;
      const limits = { ...this.limits, speedMps };
      const next = () => curveTo(this.now(), to, limits, leastS);
      // Meanwhile it flies on towards its last goal, where it would be at rest.
      while (this.leftMs > 0 && !isTame(next(), limits)) await sleep(REPLAN_MS, undefined, { signal });
      await this.fly(next(), yawRad, signal);
      await this.arrive(to, yawRad, signal);
    });
  }

  hold(): Motion {
    return motion(async (signal) => {
      // Its motors may stop at any moment of a landing's last stretch.
      if (this.plan?.lands && this.now().position.z - this.context.vehicle.home.z < 2 * ALOFT_M) {
        return this.touchDown(signal);
      }
      await this.brake(signal);
      await this.progress.rest(signal);
    });
  }

  land(): Motion {
    return motion(async (signal) => {
      if (!this.plan?.lands) {
        // A landing starts from a standstill, whatever the drone is doing.
        if (this.progress.fresh() && this.leftMs > 0) await this.brake(signal);
        if (this.progress.fresh()) await this.ranOut(signal);
      }
      await this.descend(signal);
      await this.touchDown(signal);
    });
  }

  release(): void {
    this.plan = undefined;
  }

  cutMotors(): void {
    this.calls.cut({}).catch(ignore);
  }

  private get limits(): Limits {
    return this.context.vehicle.limits;
  }

  private get wrecked(): boolean {
    return (this.supervisor & (SUPERVISOR.tumbled | SUPERVISOR.locked)) !== 0;
  }

  /** Not on a table, and not come down blind since it was last seen. */
  private get aloft(): boolean {
    const fix = this.pose();
    if (this.supervisor !== 0 && !(this.supervisor & SUPERVISOR.flying)) return false;
    return !!fix && fix.atMs > this.landedAtMs && fix.z - this.context.vehicle.home.z > ALOFT_M;
  }

  private get leftMs(): number {
    return this.plan ? Math.max(0, this.plan.curve.durationS * 1000 - this.sinceMs(this.plan.fromMs)) : 0;
  }

  /** The time that its planner keeps. The simulator's runs as fast as it can, and shows in the stamps of its poses. */
  private get plannerMs(): number {
    const fix = this.pose();
    return this.context.clock.now() + (fix?.stampMs ? fix.stampMs - fix.atMs : 0);
  }

  /** A clock that has gone far back is that of a simulator which was restarted. */
  private sinceMs(fromMs: number): number {
    const sinceMs = this.plannerMs - fromMs;
    return sinceMs < -RESTART_MS ? Infinity : Math.max(0, sinceMs);
  }

  private async ranOut(signal: AbortSignal): Promise<void> {
    if (!(await inTime(LONGEST_CURVE_MS, () => this.leftMs === 0, signal))) throw new Unable("its clock has stopped");
  }

  private own(point: Point, yawRad = 0) {
    return fromSite(this.frame, { ...point, yawRad });
  }

  /** Where its planner is, unless the drone is plainly elsewhere because a command was lost. */
  private now(): Kinematics {
    const fix = this.progress.fresh();
    if (!this.plan) return resting(this.pose() ?? this.context.vehicle.home);
    const planned = along(this.plan.curve, this.sinceMs(this.plan.fromMs) / 1000);
    const astray = fix && distanceM(fix, planned.position) > 3 * this.context.vehicle.shape.marginM;
    return astray ? { ...planned, position: fix } : planned;
  }

  private begin(curve: Curve, yawRad = this.plan?.yawRad ?? this.pose()?.yawRad ?? 0, lands = false): void {
    this.plan = { curve, fromMs: this.plannerMs, yawRad, lands };
  }

  private async fly(curve: Curve, yawRad: number | undefined, signal: AbortSignal): Promise<void> {
    this.begin(curve, yawRad);
    // The yaw is in radians, whatever the service's comment says.
    const { yawRad: yaw, ...goal } = this.own(curve.to, this.plan!.yawRad);
    await this.calls.goTo({ relative: false, goal, yaw, duration: durationOf(curve) }, signal);
  }

  private async arrive(to: Point, yawRad: number | undefined, signal: AbortSignal): Promise<void> {
    await this.ranOut(signal);
    await this.progress.until(() => this.progress.at(to, yawRad), "its target", signal);
  }

  private async brake(signal: AbortSignal): Promise<void> {
    const from = this.now();
    const { position: p, velocity: v } = from;
    const brakingS = Math.max(SHORTEST_S, (PEAK.braking * norm(v.x, v.y, v.z)) / this.limits.accelerationMps2);
    const ahead = (axis: keyof Point) => p[axis] + (v[axis] * brakingS) / 2;
    const stop = { x: ahead("x"), y: ahead("y"), z: ahead("z") };
    const goal = this.plan?.curve.to;
    if (goal && !this.plan?.lands && distanceM(p, goal) <= distanceM(p, stop)) return;
    // Stopped just above the ground, it would be in its own downwash.
    const to = atHeight(stop, Math.max(stop.z, this.context.vehicle.home.z + 2 * ALOFT_M));
    const curve = curveTo(from, to, this.limits, brakingS);
    const [start, end] = [this.own(p), this.own(to)];
    const offset = { x: end.x - start.x, y: end.y - start.y, z: end.z - start.z };
    this.begin(curve);
    // Relative, because so short a curve would turn any error in where we take the planner to be into a jolt.
    await this.calls.goTo({ relative: true, goal: offset, yaw: 0, duration: durationOf(curve) }, signal);
  }

  private async descend(signal: AbortSignal): Promise<void> {
    const { position } = this.now();
    const curve = curveTo(
      resting(position),
      atHeight(position, this.context.vehicle.home.z + TOUCHDOWN_M),
      this.limits,
    );
    // A drone that is landing ignores another landing.
    const repeated = this.plan?.lands && this.leftMs > 0;
    await this.calls.land({ height: this.own(curve.to).z, duration: durationOf(curve) }, signal);
    if (!repeated) this.begin(curve, undefined, true);
  }

  private async touchDown(signal: AbortSignal): Promise<void> {
    await this.ranOut(signal);
    const down = () => !this.progress.fresh() || !this.aloft;
    await this.progress.until(down, "the ground", signal);
    this.plan = undefined;
    this.landedAtMs = this.context.clock.now();
    const mustDisarm = this.calls.arm.available() && !(this.supervisor & SUPERVISOR.autoArm);
    if (mustDisarm) await this.calls.arm({ arm: false }, signal);
  }
}

const durationOf = ({ durationS }: Curve) => stampOf(durationS * 1000);

export const crazyswarm2: StackOf<"crazyswarm2"> = (vehicle, { frame }) => {
  // Every backend publishes this, whereas the simulator has no `pose` topic.
  const own = { tf: { topic: "/tf", parent: frame, child: vehicle.namespace.slice(1) } };
  return {
    needs: [
      ...[TAKE_OFF, GO_TO, LAND, EMERGENCY].map(need.service),
      ...[need.service(ARM), need.subscribes(STATUS), ...TELEOP.map(need.subscribes)].map(optional),
      ...poseNeeds(chosenPose(vehicle) ?? own),
      ...batteryNeeds(vehicle),
    ],
    open: (context) => new Crazyflie(context, own),
  };
};
