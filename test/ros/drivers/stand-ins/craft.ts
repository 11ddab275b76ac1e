/** A vehicle's body, and what every stand-in for a stack is given. Nothing here uses a driver's own conversions. */
import type { RosNode } from "../../../../src/ros/node.js";

export const TICK_S = 0.05;
export const SENSOR = { depth: 5, reliable: false };
export const RELIABLE = { depth: 10, reliable: true };
export const LATCHED = { ...RELIABLE, latched: true };

export type Vector = [number, number, number];
export const plus = (a: Vector, b: Vector, scale = 1) => a.map((value, axis) => value + b[axis] * scale) as Vector;
export const minus = (a: Vector, b: Vector) => plus(a, b, -1);
export const times = (a: Vector, scale: number) => plus([0, 0, 0], a, scale);
export const size = (a: Vector) => Math.hypot(...a);
export const capped = (a: Vector, most: number) => (size(a) > most ? times(a, most / size(a)) : a);
export const vector = ({ x, y, z }): Vector => [x, y, z];
export const point = ([x, y, z]: Vector) => ({ x, y, z });
export const turn = (yaw: number) => ({ x: 0, y: 0, z: Math.sin(yaw / 2), w: Math.cos(yaw / 2) });
export const wrap = (angle: number) => Math.atan2(Math.sin(angle), Math.cos(angle));
export const transform = (parent: string, child: string, at: Vector, yaw: number) => ({
  header: { frame_id: parent },
  child_frame_id: child,
  transform: { translation: point(at), rotation: turn(yaw) },
});

/** In the site's frame. The test is sent a copy at every tick. */
export class Craft {
  ticks = 0;
  yaw = 0;
  velocity: Vector = [0, 0, 0];
  armed = false;
  /** The greatest speed over the ground so far. */
  topMps = 0;
  /** What has been done that the real stack would have punished. */
  readonly faults: string[] = [];
  /** Set by the test. */
  refusing = false;
  piloted = false;
  mode = "";

  constructor(public at: Vector) {}

  get grounded(): boolean {
    return this.at[2] <= 0;
  }

  fault(what: string): void {
    if (!this.faults.includes(what)) this.faults.push(what);
  }

  /** One tick towards a velocity, with a lag. */
  move(wish: Vector, lagS = 0.25): void {
    this.velocity = plus(this.velocity, minus(wish, this.velocity), Math.min(1, TICK_S / lagS));
    this.at = plus(this.at, this.velocity, TICK_S);
    if (this.at[2] < 0) [this.at[2], this.velocity] = [0, [0, 0, 0]];
    this.topMps = Math.max(this.topMps, Math.hypot(this.velocity[0], this.velocity[1]));
  }

  /** A drone with its motors off falls. */
  fly(wish: Vector): void {
    this.move(this.armed ? wish : [0, 0, -8]);
  }

  /** As seen from a frame that has this origin and heading in the site's. */
  within(origin: Vector, yaw: number): [Vector, number] {
    const [x, y, z] = minus(this.at, origin);
    return [[x * Math.cos(yaw) + y * Math.sin(yaw), y * Math.cos(yaw) - x * Math.sin(yaw), z], this.yaw - yaw];
  }
}

export interface Stage {
  readonly node: RosNode;
  readonly craft: Craft;
  readonly name: string;
  readonly options: any;
}

/** `tick` runs twenty times a second. The rest is what a test may have happen. */
export type StandIn = (stage: Stage) => { tick(count: number): void } & Record<string, (...args: any[]) => void>;
