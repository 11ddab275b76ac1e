/** A topic on which a base takes velocities, in whichever of the two types it takes them. */
import { type Observable, Subject } from "rxjs";
import type { Point } from "../../model/fleet.js";
import type { Velocity } from "../../motion/velocity-driver.js";
import { stampOf, within } from "../graph.js";
import { type Endpoint, isMusters, LATEST, type Topic } from "../node.js";
import { ODOMETRY_TYPE, odometry } from "../odometry.js";
import type { DriverContext } from "./context.js";
import { stackMs } from "./stack-time.js";
import { poll } from "./watch.js";

export interface Twist {
  readonly linear: Point;
  readonly angular: Point;
}

export const TWIST = "geometry_msgs/msg/Twist";
export const TWIST_STAMPED = "geometry_msgs/msg/TwistStamped";

/** Reliable, since bases subscribe so, and because the last command is the one that stops the vehicle. */
export const CMD_VEL: Topic<object> = { name: "cmd_vel", type: TWIST, qos: { depth: 1, reliable: true }, direct: true };
export const ODOM = { name: "odom", type: ODOMETRY_TYPE };

export const STANDSTILL: Velocity = { forwardMps: 0, leftMps: 0, upMps: 0, turnRadps: 0 };

/** Roll and pitch rates of minus zero mean nothing to a base, and tell Muster's commands from a person's. */
export const twistOf = ({ forwardMps, leftMps, upMps, turnRadps }: Velocity): Twist => ({
  linear: { x: forwardMps, y: leftMps, z: upMps },
  angular: { x: -0, y: -0, z: turnRadps },
});

export const byMuster = ({ angular }: Twist): boolean => Object.is(angular.x, -0) && Object.is(angular.y, -0);
export const moves = ({ linear, angular }: Twist): boolean =>
  [linear.x, linear.y, linear.z, angular.z].some((part) => Math.abs(part) > 1e-3);

const LOOK_MS = 100;
const NAMELESS_MS = 2000;
/** Older odometry no longer tells the base's time. */
const STALE_MS = 1000;

export class TwistTopic {
  /** Everything on the topic, Muster's own commands included. */
  readonly heard$ = new Subject<Twist>();
  /** What people send to a multiplexer that listens to the topic, by its other inputs. */
  readonly joystick$ = new Subject<Twist>();
  /** Emits when something is first found to listen. */
  readonly found$ = new Subject<void>();
  private readonly name: string;
  private publish: ((twist: Twist) => void) | undefined;
  private found = false;
  private namelessMs = 0;
  private readonly inputs = new Set<string>();

  /** Without `stamped`, nothing can be sent until a subscriber shows which type it takes. */
  constructor(
    private readonly context: DriverContext,
    name: string,
    stamped?: boolean,
  ) {
    this.name = within(context.vehicle.namespace, { name }).name;
    if (stamped !== undefined) this.open(stamped);
    poll(context.node, LOOK_MS, () => this.found || this.look());
    poll(context.node, 10 * LOOK_MS, () => this.findInputs());
  }

  send(velocity: Velocity): void {
    this.publish?.(twistOf(velocity));
  }

  private listeners(): Endpoint[] {
    return this.context.node
      .endpoints(this.name, "subscribers")
      .filter((it) => !isMusters(it) && [TWIST, TWIST_STAMPED].includes(it.type));
  }

  private look(): void {
    const all = this.listeners();
    // DDS can show a subscriber before it shows whose it is, which may be Muster's. It may also never show that.
    const named = all.filter(({ owner }) => !owner.includes("UNKNOWN"));
    this.namelessMs = all.length > 0 ? this.namelessMs + LOOK_MS : 0;
    const listeners = named.length === 0 && this.namelessMs >= NAMELESS_MS ? all : named;
    if (listeners.length === 0) return;
    if (!this.publish) this.open(listeners.some(({ type }) => type === TWIST_STAMPED));
    this.found = true;
    this.found$.next();
  }

  private findInputs(): void {
    const { node } = this.context;
    const muxes = this.listeners().filter(({ owner }) => owner.includes("mux"));
    if (muxes.length === 0) return;
    const isMux = (it: Endpoint) =>
      muxes.some(({ owner, namespace }) => owner === it.owner && namespace === it.namespace);
    for (const [name, type] of node.topicTypes()) {
      if (name === this.name || this.inputs.has(name) || ![TWIST, TWIST_STAMPED].includes(type)) continue;
      if (!node.endpoints(name, "subscribers").some(isMux)) continue;
      this.inputs.add(name);
      this.listen(name, type, this.joystick$);
    }
  }

  private open(stamped: boolean): void {
    const type = stamped ? TWIST_STAMPED : TWIST;
    const publisher = this.context.node.publisher({ ...CMD_VEL, name: this.name, type });
    const baseMs = stamped ? this.baseClock() : undefined;
    this.publish = (twist) =>
      publisher.publish(baseMs ? { header: { stamp: stampOf(baseMs()), frame_id: "base_link" }, twist } : twist);
    this.listen(this.name, type, this.heard$);
  }

  private listen(name: string, type: string, into: Subject<Twist>): void {
    const topic = { name, type, qos: { ...LATEST, depth: 10 }, direct: true };
    const messages$: Observable<Twist | { twist: Twist }> = this.context.node.listen(topic);
    messages$.subscribe((message) => into.next("twist" in message ? message.twist : message));
  }

  /**
   * A base drops a command that is old by its own clock, which may be a simulator's, or have been stepped. Its odometry
   * tells that time. Failing that the stamp is zero, which `ros2_control` and Nav2 take to mean now.
   */
  private baseClock(): () => number {
    let last = { stampMs: 0, atMs: -Infinity };
    odometry(this.context.node, ODOM.name).subscribe(({ stampMs }) => (last = { stampMs, atMs: stackMs() }));
    return () => {
      const ageMs = stackMs() - last.atMs;
      return last.stampMs > 0 && ageMs < STALE_MS ? last.stampMs + ageMs : 0;
    };
  }
}
