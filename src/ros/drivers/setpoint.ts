/** The point that an autopilot chases. Sent a far target outright, it would go at its own top speed, in a curve. */
import { between, distanceM, norm, STILL } from "../../language/fleet/geometry.js";
import type { Point, Pose, Vehicle } from "../../language/fleet/model.js";
import { fly, type Leg, turnRadps } from "../../vehicles/steering.js";

const REST_MPS = 0.2;
/** PX4 takes off only for a setpoint that is clearly above it, so the leash is never shorter. */
const SHORTEST_LEASH_M = 0.6;

/** It moves in the site's frame, within the vehicle's limits. */
export class Setpoint {
  velocity = STILL;
  private leg: Leg;

  constructor(
    private readonly vehicle: Vehicle,
    public pose: Pose,
  ) {
    this.leg = { from: pose, to: pose, speedMps: vehicle.limits.speedMps };
  }

  get resting(): boolean {
    return distanceM(this.velocity, STILL) < REST_MPS;
  }

  head(to: Point, speedMps: number, yawRad?: number): void {
    this.leg = { from: this.pose, to, speedMps, yawRad };
  }

  brake(): void {
    const { pose, velocity, leg } = this;
    const halfS = norm(velocity.x, velocity.y, velocity.z) / (1.6 * this.vehicle.limits.accelerationMps2);
    const stop = { x: pose.x + velocity.x * halfS, y: pose.y + velocity.y * halfS, z: pose.z + velocity.z * halfS };
    this.head(distanceM(pose, leg.to) < distanceM(pose, stop) ? leg.to : stop, leg.speedMps);
  }

  step(elapsedS: number, actual: Point | undefined): void {
    const { limits, shape } = this.vehicle;
    // Held back by wind or by its motors starting, or after its estimate jumps, the vehicle must not lunge to catch up.
    const leashM = Math.max(SHORTEST_LEASH_M, shape.marginM);
    const gapM = actual ? distanceM(actual, this.pose) : 0;
    const from = gapM > leashM ? between(actual!, this.pose, leashM / gapM) : this.pose;
    // The gap adds to the vehicle's speed, about metre for metre each second.
    const slackMps = Math.max(0, Math.min(gapM, leashM) - leashM / 3);
    const eased = (mps: number) => Math.max(mps / 4, mps - slackMps);
    const leg = { ...this.leg, speedMps: eased(this.leg.speedMps) };
    const wish = actual ? fly(leg, from, { ...limits, climbMps: eased(limits.climbMps) }) : STILL;
    const change = Math.min(1, (limits.accelerationMps2 * elapsedS) / distanceM(this.velocity, wish));
    const { x, y, z } = (this.velocity = between(this.velocity, wish, change));
    const yawRad = this.pose.yawRad + turnRadps(this.pose.yawRad, leg.yawRad, limits) * elapsedS;
    this.pose = { x: from.x + x * elapsedS, y: from.y + y * elapsedS, z: from.z + z * elapsedS, yawRad };
  }
}
