/** Where a Crazyflie is. It flies by its own estimate, which keeps coming when it is wrong, so motion capture comes first. */
import { distanceM, STILL } from "../../geometry/shapes.js";
import type { Point } from "../../model/fleet.js";
import type { Check } from "../../motion/driver.js";
import { chosenPose, type DriverContext, type Source, stackFrame, trackPose } from "./context.js";
import type { Stamped } from "./tf.js";
import { poll, SilenceTimer } from "./watch.js";

const SAMPLE_MS = 25;
/** Two fixes that came this close together are of the same moment. */
const SAME_MS = 120;
/** A velocity is taken over at least this long. */
const SPAN_MS = 180;
/** How many margins apart the estimate and motion capture may be, on the ground and in flight. */
const APART = { preflight: 1.5, flight: 3 };

export class Tracking {
  /** Since the estimate last came. */
  readonly quiet: SilenceTimer;
  velocity: Point = STILL;
  private readonly estimate: () => Stamped | undefined;
  private readonly captured: () => Stamped | undefined;
  private apartM = 0;
  private trusted: Stamped | undefined;

  constructor(
    private readonly context: DriverContext,
    own: Source,
  ) {
    const { node, vehicle } = context;
    const frame = stackFrame(vehicle);
    const mocap = { tf: { topic: "/tf", parent: "mocap", child: `${vehicle.namespace.slice(1)}_mocap` } };
    this.estimate = trackPose(context, own, frame);
    this.captured = chosenPose(vehicle) ? () => undefined : trackPose(context, mocap, frame);
    this.quiet = new SilenceTimer(node);
    let [heardMs, from] = [0, this.trusted];
    poll(node, SAMPLE_MS, () => {
      const estimate = this.estimate();
      if (estimate && estimate.atMs !== heardMs && !chosenPose(vehicle)) this.quiet.reset();
      heardMs = estimate?.atMs ?? 0;
      const fix = this.pose();
      if (!fix || (from && fix.atMs - from.atMs < SPAN_MS)) return;
      if (from) this.velocity = velocityBetween(from, fix);
      from = fix;
    });
  }

  /** A drone whose estimate has diverged cannot be steered, so its pose stops as it does when the cameras lose it. */
  readonly pose = (): Stamped | undefined => {
    const [estimate, captured] = [this.estimate(), this.captured()];
    if (!captured || !estimate) return (this.trusted = captured ?? estimate);
    if (Math.abs(captured.atMs - estimate.atMs) < SAME_MS) this.apartM = distanceM(captured, estimate);
    if (this.apartM > APART.flight * this.context.vehicle.shape.marginM) return this.trusted;
    // A single marker gives no heading, and the planner keeps the time of the estimate.
    const stampMs = estimate.stampMs ? estimate.stampMs + captured.atMs - estimate.atMs : undefined;
    return (this.trusted = { ...captured, yawRad: estimate.yawRad, stampMs });
  };

  inspect(): Check[] {
    this.pose();
    if (!this.captured() || !this.estimate()) return [];
    const [what, apart] = ["estimate", `${this.apartM.toFixed(2)} m from motion capture`];
    if (this.apartM <= APART.preflight * this.context.vehicle.shape.marginM)
      return [{ what, verdict: "ok", detail: apart }];
    const advice =
      "Check its initial_position in crazyflies.yaml and restart it, or name the pose to go by with `pose`";
    return [{ what, verdict: "failed", detail: `it is ${apart}. ${advice}` }];
  }
}

function velocityBetween(from: Stamped, to: Stamped): Point {
  const elapsedS = (from.stampMs && to.stampMs ? to.stampMs - from.stampMs : to.atMs - from.atMs) / 1000;
  const rate = (axis: keyof Point) => (to[axis] - from[axis]) / elapsedS;
  return elapsedS > 0 ? { x: rate("x"), y: rate("y"), z: rate("z") } : STILL;
}
