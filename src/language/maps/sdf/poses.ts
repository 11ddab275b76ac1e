/** SDF's poses, and the named frames that they are relative to. */
import { product, rotated, turnAbout } from "../../../geometry/frames.js";
import { STILL } from "../../../geometry/shapes.js";
import { dot, offset, plus } from "../../../geometry/trajectory.js";
import type { Point } from "../../../model/fleet.js";
import { quote } from "../../../model/names.js";
import { didYouMean } from "../../diagnostics.js";
import { type Element, isTrue, Unplaced } from "./element.js";

/** Takes a point from a frame to the one that holds it. */
export type Placement = (point: Point) => Point;

export const AS_IT_IS: Placement = (point) => point;
const [X, Y, Z] = [
  { x: 1, y: 0, z: 0 },
  { x: 0, y: 1, z: 0 },
  { x: 0, y: 0, z: 1 },
];

/** The directions of a frame's three axes. */
export const axesOf = (place: Placement): Point[] => [X, Y, Z].map((axis) => offset(place(STILL), place(axis)));

export function inverse(place: Placement): Placement {
  const [origin, axes] = [place(STILL), axesOf(place)];
  return (point) => {
    const [x = 0, y = 0, z = 0] = axes.map((axis) => dot(axis, offset(origin, point)));
    return { x, y, z };
  };
}

function placementOf(pose: Element): Placement {
  const isQuaternion = pose.attribute("rotation_format") === "quat_xyzw";
  const [x = 0, y = 0, z = 0, ...rest] = pose.numbers(isQuaternion ? [0, 0, 0, 0, 0, 0, 1] : [0, 0, 0, 0, 0, 0]);
  const size = Math.hypot(...rest);
  const unit = isQuaternion ? 1 / (size || 1) : isTrue(pose.attribute("degrees")) ? Math.PI / 180 : 1;
  const [a = 0, b = 0, c = 0, w = 0] = rest.map((value) => value * unit);
  const turn =
    isQuaternion && size > 0
      ? { x: a, y: b, z: c, w }
      : product(turnAbout(Z, c), product(turnAbout(Y, b), turnAbout(X, a)));
  return (point) => plus(rotated(point, turn), { x, y, z });
}

/** The frames of a world or of a model. Each is worked out when it is first needed, since any may name any other. */
export class Scope {
  /** Whether a model could not be read, and might have had any name. */
  incomplete = false;
  private readonly frames = new Map<string, { place: () => Placement; inner?: Scope }>();
  private readonly merged: string[] = [];

  /** A model has an `inner` scope. If it is `merged`, the names in that are this scope's too. */
  define(name: string, owner: Element, place: () => Placement, inner?: Scope, merged = false): () => Placement {
    let found: Placement | "sought" | "lost" | undefined;
    const once = () => {
      if (found === "lost") throw new Unplaced();
      if (found === "sought") return owner.refuse(`The pose of ${quote(name)} is relative to itself.`);
      if (found) return found;
      found = "sought";
      try {
        return (found = place());
      } catch (error) {
        found = "lost";
        throw error;
      }
    };
    this.frames.set(name, { place: once, inner });
    if (merged) this.merged.push(name);
    return once;
  }

  /** Where a pose puts something in this scope. It is relative to `parent` unless it says otherwise. */
  place(owner: Element, pose: Element | undefined, parent?: string): Placement {
    // Before SDF 1.7 the attribute was "frame".
    const outer = this.locate(pose?.attribute("relative_to") ?? pose?.attribute("frame") ?? parent, pose ?? owner);
    const own = pose ? placementOf(pose) : AS_IT_IS;
    return (point) => outer(own(point));
  }

  locate(name: string | undefined, mention: Element): Placement {
    const found = name === undefined ? AS_IT_IS : this.find(name);
    if (found) return found;
    if (this.incomplete) throw new Unplaced();
    return mention.refuse(`There is no frame ${quote(name!)} here.`, didYouMean(name!, this.frames.keys()));
  }

  private find(name: string): Placement | undefined {
    if (name === "__model__" || name === "world") return AS_IT_IS;
    const own = this.frames.get(name);
    if (own) return own.place();
    const [first = "", ...rest] = name.split("::");
    for (const [model, within] of [[first, rest.join("::")], ...this.merged.map((it) => [it, name])] as const) {
      const frame = this.frames.get(model);
      const inner = frame?.inner?.find(within);
      this.incomplete ||= !inner && frame?.inner?.incomplete === true;
      if (!inner) continue;
      const outer = frame!.place();
      return (point) => outer(inner(point));
    }
    return undefined;
  }
}
