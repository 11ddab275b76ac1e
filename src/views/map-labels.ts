/** Where the names on a map go, so that none is on another. One that has no room is left to its tooltip. */
import type { Area } from "../model/fleet.js";
import type { Site, Spot } from "../trace/run-model.js";
import { type Camera, isInPicture, project } from "./camera.js";
import { px, textWidthPx } from "./drawing.js";
import type { Hue } from "./palette.js";

/** A rectangle of the picture, by its middle. */
interface Patch extends Spot {
  readonly halfWidth: number;
  readonly halfHeight: number;
}

export interface Label extends Patch {
  readonly text: string;
}

export interface GroundLabel extends Label {
  readonly hue: Hue;
}

export const GROUND_FONT = { fontPx: 10.5, weight: 400 };
export const VEHICLE_FONT = { fontPx: 11, weight: 600 };
/** Half the width of a vehicle's sign. */
const SIGN_PX = 9;
/** With more than this many in the picture, names would hide the map. */
const MOST_GROUND_LABELS = 60;
/** Each side of a thing, as steps east and south. */
const SIDES = { above: [0, -1], below: [0, 1], right: [1, 0], left: [-1, 0] } as const;
const CORNERS = [
  [1, -1],
  [1, 1],
  [-1, -1],
  [-1, 1],
] as const;

const square = ({ x, y }: Spot, halfPx: number): Patch => ({ x, y, halfWidth: halfPx, halfHeight: halfPx });

const scaleBarOf = ({ heightPx }: Camera): Patch => ({ x: 110, y: heightPx - 8, halfWidth: 110, halfHeight: 8 });

const overlap = (a: Patch, b: Patch): boolean =>
  Math.abs(a.x - b.x) < a.halfWidth + b.halfWidth && Math.abs(a.y - b.y) < a.halfHeight + b.halfHeight;

const isClear = (patch: Patch, taken: readonly Patch[]): boolean => !taken.some((other) => overlap(patch, other));

/** Its places on each of the `sides` of a patch, where the whole of it is in the picture. */
function beside(
  text: string,
  { fontPx, weight }: typeof GROUND_FONT,
  of: Patch,
  sides: readonly (readonly [number, number])[],
  camera: Camera,
): Label[] {
  const [halfWidth, halfHeight] = [textWidthPx(text, fontPx, weight) / 2 + 1, 0.65 * fontPx];
  return sides
    .map(([east, south]) => ({
      text,
      halfWidth,
      halfHeight,
      // At a corner it begins over or under the patch, or it might seem to belong to a neighbour.
      x: px(of.x + east * (south ? Math.max(halfWidth - of.halfWidth, of.halfWidth) : halfWidth + of.halfWidth + 1)),
      y: px(of.y + south * (of.halfHeight + halfHeight + 1)),
    }))
    .filter(({ x, y }) =>
      [-1, 1].every((end) => isInPicture({ x: x + end * halfWidth, y: y + end * halfHeight }, camera)),
    );
}

/** These stay put while vehicles move. Each leaves room for a vehicle that stands at its place. */
export function groundLabels(site: Site, camera: Camera): GroundLabel[] {
  const point = (hue: Hue) => (place: Spot & { name: string }) => ({
    name: place.name,
    hue,
    patch: square(project(place, camera), SIGN_PX),
    sides: [...Object.values(SIDES), ...CORNERS],
  });
  const area = (hue: Hue) => (area: Area) => ({
    name: area.name,
    hue,
    patch: patchOf(area, camera),
    sides: [SIDES.above, SIDES.below, [0, 0] as const, SIDES.right, SIDES.left],
  });
  const picture = { ...project(camera, camera), halfWidth: camera.widthPx / 2, halfHeight: camera.heightPx / 2 };
  const fewInView = <Named extends { patch: Patch }>(all: Named[]) => {
    const inView = all.filter(({ patch }) => overlap(patch, picture));
    return inView.length <= MOST_GROUND_LABELS ? inView : [];
  };
  const points = [site.things.map(point("amber")), site.places.map(point("soft"))].flatMap(fewInView);
  const areas = [site.keepOut.map(area("red")), site.areas.map(area("soft"))].flatMap(fewInView);
  const taken = [scaleBarOf(camera), ...points.map(({ patch }) => square(patch, 4))];
  return [...points, ...areas].flatMap(({ name, hue, patch, sides }) => {
    const label = beside(name, GROUND_FONT, patch, sides, camera).find((each) => isClear(each, taken));
    if (label) taken.push(label);
    return label ? [{ ...label, hue }] : [];
  });
}

function patchOf({ corners }: Area, camera: Camera): Patch {
  const projected = corners.map((corner) => project(corner, camera));
  const span = (axis: "x" | "y") => {
    const [low, high] = [Math.min, Math.max].map((pick) =>
      projected.map((it) => it[axis]).reduce((a, b) => pick(a, b)),
    );
    return [(low! + high!) / 2, (high! - low!) / 2] as const;
  };
  const [[x, halfWidth], [y, halfHeight]] = [span("x"), span("y")];
  return { x, y, halfWidth, halfHeight };
}

interface Named extends Spot {
  readonly name: string;
}

/**
 * Names the vehicles in turn, each on the first side that is free, and gives the names on the ground that are still
 * clear. `signs` are where vehicles are drawn at full size.
 */
export function vehicleLabels(
  named: readonly Named[],
  signs: readonly Spot[],
  ground: readonly GroundLabel[],
  camera: Camera,
) {
  const taken = [scaleBarOf(camera), ...signs.map((sign) => square(sign, SIGN_PX))];
  const sides = [SIDES.right, SIDES.below, SIDES.left, SIDES.above, ...CORNERS];
  const names = named.flatMap((vehicle) => {
    const all = beside(vehicle.name, VEHICLE_FONT, square(vehicle, SIGN_PX + 2), sides, camera);
    const free = all.filter((label) => isClear(label, taken));
    const label = free.find((each) => isClear(each, ground)) ?? free[0];
    if (label) taken.push(label);
    return label ?? [];
  });
  return { names, ground: ground.filter((label) => isClear(label, taken)) };
}
