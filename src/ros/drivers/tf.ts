/** The pose of one frame in another, through any chain of transforms between them. */
import { CdrReader } from "@foxglove/cdr";
import { conjugate, product, type Quaternion, rotated, yawOf } from "../../geometry/frames.js";
import type { Point } from "../../model/fleet.js";
import type { Fix } from "../../motion/driver.js";
import type { Topic } from "../node.js";
import { readStampedPose } from "../odometry.js";

interface Transform {
  readonly shift: Point;
  readonly turn: Quaternion;
  /** When it came, or the oldest of those that it is made of did. A static one never ages. */
  readonly atMs: number;
  /** The same moment on its publisher's clock. */
  readonly stampMs: number;
}

export type Stamped = Fix & { readonly stampMs?: number };

const IDENTITY: Transform = {
  shift: { x: 0, y: 0, z: 0 },
  turn: { x: 0, y: 0, z: 0, w: 1 },
  atMs: Infinity,
  stampMs: 0,
};

/** Many publishers share these topics, so a depth of one would lose links. They are busy, and so are read raw. */
export function tfTopics(name: string): { moving: Topic<Buffer>; fixed: Topic<Buffer> } {
  const topic = { type: "tf2_msgs/msg/TFMessage", raw: true };
  return {
    moving: { ...topic, name, qos: { depth: 30, reliable: false } },
    fixed: { ...topic, name: `${name}_static`, qos: { depth: 100, reliable: true, latched: true } },
  };
}

function joined(outer: Transform, inner: Transform): Transform {
  const { x, y, z } = rotated(inner.shift, outer.turn);
  const shift = { x: outer.shift.x + x, y: outer.shift.y + y, z: outer.shift.z + z };
  return { ...(outer.atMs < inner.atMs ? outer : inner), shift, turn: product(outer.turn, inner.turn) };
}

function inverse({ shift, turn, ...times }: Transform): Transform {
  const { x, y, z } = rotated(shift, conjugate(turn));
  return { ...times, shift: { x: -x, y: -y, z: -z }, turn: conjugate(turn) };
}

/** As tf2 does, it takes `/map` for `map`. */
const frameName = (written: string) => written.replace(/^\//, "");

interface Link extends Omit<Transform, "atMs"> {
  readonly parent: string;
  readonly child: string;
}

/** The sound transforms in a `TFMessage`. */
export function linksIn(cdr: Buffer): Link[] {
  const reader = new CdrReader(cdr);
  const links: Link[] = [];
  for (let left = reader.sequenceLength(); left > 0; left--) {
    const { stampMs, parent, child, position: shift, orientation: turn } = readStampedPose(reader);
    const sound = Number.isFinite(shift.x + shift.y + shift.z);
    const unit = Math.abs(Math.hypot(turn.x, turn.y, turn.z, turn.w) - 1) < 0.01;
    if (sound && unit) links.push({ parent: frameName(parent), child: frameName(child), shift, turn, stampMs });
  }
  return links;
}

export class TfTree {
  /** The latest transform to each frame from its parent. */
  private readonly links = new Map<string, Link & Transform>();

  add(links: readonly Link[], atMs: number): void {
    for (const link of links) this.links.set(link.child, { ...link, atMs });
  }

  /** It is as old as the oldest link, so that a dead localiser shows although the wheels still report. */
  locate(parent: string, child: string): Stamped | undefined {
    const [from, to] = [this.ancestors(frameName(parent)), this.ancestors(frameName(child))];
    const shared = [...to.keys()].find((frame) => from.has(frame));
    if (shared === undefined) return undefined;
    const { shift, turn, atMs, stampMs } = joined(inverse(from.get(shared)!), to.get(shared)!);
    // A chain of static links alone says nothing of where a vehicle is.
    return atMs === Infinity ? undefined : { ...shift, yawRad: yawOf(turn), atMs, stampMs };
  }

  /** The frame's pose in itself and in each of its ancestors, nearest first. */
  private ancestors(frame: string): Map<string, Transform> {
    const found = new Map([[frame, IDENTITY]]);
    let pose = IDENTITY;
    for (let link = this.links.get(frame); link && !found.has(link.parent); link = this.links.get(link.parent)) {
      pose = joined(link, pose);
      found.set(link.parent, pose);
    }
    return found;
  }
}
