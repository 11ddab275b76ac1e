/** How things look in Gazebo. */
import type { Fleet, Thing } from "../../model/fleet.js";
import { RosUnavailable } from "../ament.js";
import { thingName } from "./names.js";
import { tags } from "./sdf.js";

/** Red, green and blue, each at full or at nothing. */
export type Colour = readonly [0 | 1, 0 | 1, 0 | 1];

/** Things glow in these, so that they look the same in any light, and like nothing that is lit. */
// prettier-ignore
const PALETTE: readonly Colour[] = [[1, 0, 0], [1, 0, 1], [0, 1, 1], [0, 0, 1], [1, 1, 0], [0, 1, 0]];

/** A marker is only for people to see, and a picture is for cameras too. Sensors mask out these flags. */
export const VISIBILITY = { marker: 2, picture: 4 };

/** How far above its place the middle of what shows of a thing is. */
export const MIDDLE_M = 0.15;

/** For each kind of thing that is looked for by camera, or by a lab's own node. Fire is red. */
export function coloursOf({ vehicles }: Fleet): Map<string, Colour> {
  const sensors = [...vehicles.values()].flatMap(({ sensors }) => sensors);
  const seen = sensors.flatMap(({ by, senses }) => (by === "camera" || by === "node" ? senses : []));
  const kinds = [...new Set(seen)].sort((a, b) => Number(b === "fire") - Number(a === "fire"));
  if (kinds.length > PALETTE.length)
    throw new RosUnavailable(`There are colours for only ${PALETTE.length} kinds of thing that cameras look for.`);
  return new Map(kinds.map((kind, index) => [kind, PALETTE[index]!]));
}

const shape = (x: number, y: number, z: number, radii: number[]) => ({
  pose: [x, y, z, 0, 0, 0],
  geometry: { ellipsoid: { radii } },
});
const HEAP = [shape(0, 0, 0, [0.45, 0.45, 0.3])];
const SHAPES = new Map([
  ["fire", [...HEAP, shape(0.05, 0.1, 0.2, [0.2, 0.2, 0.55]), shape(-0.12, -0.15, 0.15, [0.16, 0.16, 0.4])]],
  // Lying down.
  ["person", [shape(-0.12, 0, 0.12, [0.72, 0.28, 0.14]), shape(0.7, 0, 0.12, [0.14, 0.14, 0.12])]],
]);

function visualsOf({ kind, solid }: Thing, colour: Colour | undefined): object[] {
  const lit = (...shade: number[]) => ({ ambient: [...shade, 1], diffuse: [...shade, 1] });
  const material = colour && { ...lit(0, 0, 0), emissive: [...colour, 1] };
  if (solid) return [{ ...boxOf(solid), material: material ?? lit(0.5, 0.35, 0.2) }];
  if (material)
    return (SHAPES.get(kind) ?? HEAP).map((it) => ({ ...it, material, visibility_flags: VISIBILITY.picture }));
  const ball = { geometry: { sphere: { radius: 0.7 } }, material: lit(0.9, 0.9, 0.95) };
  return [{ ...ball, transparency: 0.4, visibility_flags: VISIBILITY.marker }];
}

const boxOf = (size: readonly number[]) => ({ pose: [0, 0, size[2]! / 2, 0, 0, 0], geometry: { box: { size } } });

/** Vehicles pass through it, unless it is solid and stands still. */
export function thingModel(thing: Thing, colour: Colour | undefined): string {
  const { x, y, z, solid, moves } = thing;
  const visuals = visualsOf(thing, colour).map((each, index) => `<visual name="part_${index}">${tags(each)}</visual>`);
  const collision = solid ? `<collision name="box">${tags(boxOf(solid))}</collision>` : "";
  const link = `<link name="body">${visuals.join("")}${collision}</link>`;
  return `<model name="${thingName(thing)}">${tags({ static: !moves, pose: [x, y, z, 0, 0, 0] })}${link}</model>`;
}
