/** A collision's geometry as the upright prism that holds it. */
import simplify from "simplify-js";
import { type Flat, leftOf } from "../../../geometry/barriers.js";
import { between, ring, STILL } from "../../../geometry/shapes.js";
import { dot, magnitude, offset, plus } from "../../../geometry/trajectory.js";
import type { Point, Solid } from "../../../model/fleet.js";
import { obtain } from "../../../model/graph.js";
import { quote } from "../../../model/names.js";
import { areaOf } from "../../../model/shapes.js";
import { turned } from "../../../model/sweep.js";
import type { WorldShape } from "../../fleet/site.js";
import type { Element } from "./element.js";
import { type Face, MESH_FILE } from "./mesh.js";
import { axesOf, type Placement } from "./poses.js";
import type { Resources } from "./resources.js";

type Prism = Omit<Solid, "name"> & Pick<WorldShape, "footM" | "loose" | "facets">;

/** Why a shape has no prism. */
export interface Unread {
  readonly because: string;
  readonly advice?: string;
}

/** The cosines of the steepest ramp, 20°, and of a tilt too slight to matter. */
const [GENTLE, UPRIGHT] = [0.94, 0.9999];
/** A mesh's outline is simplified by this much, and grown to make up for it. */
const SIMPLIFIED_M = 0.02;

/** A polygon round a circle, with a side across each axis. */
function around(radiusM: number, z = 0): Point[] {
  const count = radiusM > 3 ? 32 : radiusM > 0.5 ? 16 : 8;
  const half = Math.PI / count;
  return ring(STILL, radiusM / Math.cos(half), count).map(({ x, y }) => ({ ...turned(x, y, half), z }));
}

/** The convex hull, counter-clockwise, by Andrew's monotone chain. */
function hullOf(points: readonly Flat[]): Flat[] {
  const sorted = points.map(({ x, y }) => ({ x: tidy(x), y: tidy(y) })).sort((a, b) => a.x - b.x || a.y - b.y);
  const half = (run: readonly Flat[]) => {
    const kept: Flat[] = [];
    for (const point of run) {
      while (kept.length > 1 && leftOf(kept.at(-2)!, kept.at(-1)!, point) <= 1e-9) kept.pop();
      kept.push(point);
    }
    return kept.slice(0, -1);
  };
  return [...half(sorted), ...half(sorted.reverse())];
}

/** To a tenth of a millimetre, so that every processor finds the same outline. */
const tidy = (metres: number) => Math.round(metres * 1e4) / 1e4 + 0;
const grown = (corners: readonly Flat[], byM: number) =>
  hullOf(
    corners.flatMap(({ x, y }) => [-byM, byM].flatMap((dx) => [-byM, byM].map((dy) => ({ x: x + dx, y: y + dy })))),
  );

function prismOf(points: readonly Point[], loose: boolean): Prism {
  const hull = hullOf(points);
  return {
    corners: hull.length < 3 ? grown(points, 1e-3) : hull,
    bottomM: tidy(points.reduce((least, { z }) => Math.min(least, z), Infinity)),
    topM: tidy(points.reduce((most, { z }) => Math.max(most, z), -Infinity)),
    loose,
  };
}

/** Of a shape with two flat ends, each given as its corners. */
function slab(ends: readonly (readonly Point[])[], place: Placement, up: number): Prism {
  const placed = ends.map((end) => end.map(place));
  const footM = tidy(Math.max(...placed.map((end) => Math.min(...end.map(({ z }) => z)))));
  return { ...prismOf(placed.flat(), up < UPRIGHT), ...(up > GENTLE && { footM }) };
}

function box(size: readonly number[], place: Placement): Prism {
  const ups = axesOf(place).map(({ z }) => Math.abs(z));
  const top = ups.indexOf(Math.max(...ups));
  const signs = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [0, 1, 2].map((axis) => ((bits >> axis) & 1) - 0.5));
  const corner = ([x = 0, y = 0, z = 0]: number[]) => ({ x: x * size[0]!, y: y * size[1]!, z: z * size[2]! });
  const ends = [-0.5, 0.5].map((side) => signs.filter((sign) => sign[top] === side).map(corner));
  return slab(ends, place, ups[top]!);
}

/** Of spheres, which are the same whichever way they are turned. */
function balls(centres: readonly Point[], radiusM: number): Prism {
  const round = [...around(radiusM, -radiusM), ...around(radiusM, radiusM)];
  return prismOf(
    centres.flatMap((centre) => round.map((point) => plus(centre, point))),
    true,
  );
}

function isGentle([a = STILL, b = a, c = a]: Face): boolean {
  const [u, v] = [offset(a, b), offset(a, c)];
  return Math.abs(u.x * v.y - u.y * v.x) > GENTLE * Math.sqrt((magnitude(u) * magnitude(v)) ** 2 - dot(u, v) ** 2);
}

/** Each face's prism, with those of one wall made one. Below some height, only steep faces count, and only so far up. */
function facetsOf(faces: readonly Face[], belowM: number): Omit<Solid, "name">[] {
  const cut = (face: Face) =>
    face.flatMap((to, i) => {
      const from = face.at(i - 1)!;
      const crossing =
        from.z < belowM !== to.z < belowM ? [between(from, to, (belowM - from.z) / (to.z - from.z))] : [];
      return to.z < belowM ? [...crossing, to] : crossing;
    });
  const prisms = (belowM === Infinity ? faces : faces.filter((face) => !isGentle(face)).map(cut))
    .filter((face) => face.length > 0)
    .map((face) => prismOf(face, true))
    .sort((a, b) => a.bottomM - b.bottomM);
  const stacks = new Map<string, { corners: Solid["corners"]; bottomM: number; topM: number }[]>();
  for (const { corners, bottomM, topM } of prisms) {
    const stack = obtain(stacks, JSON.stringify(corners), () => []);
    const last = stack.at(-1);
    if (last && bottomM <= last.topM) last.topM = Math.max(last.topM, topM);
    else stack.push({ corners, bottomM, topM });
  }
  return [...stacks.values()].flat();
}

function mesh(shape: Element, place: Placement, resources: Resources): Prism | Unread {
  const uri = shape.child("uri");
  const name = quote(uri?.text ?? "");
  if (!uri || !MESH_FILE.test(uri.text)) return { because: `its mesh ${name} is not STL, OBJ or COLLADA` };
  if (shape.child("submesh")?.child("center")) return { because: "it is a part of a mesh, moved to its centre" };
  const own = resources.mesh(uri);
  if (own === "missing") return { because: `its mesh ${name} is not to be found, or is too large` };
  if (own === "damaged") return { because: `its mesh ${name} is damaged or empty` };
  const [sx = 1, sy = 1, sz = 1] = shape.numbersOf("scale", 1, 1, 1);
  const faces = own.map((face) => face.map(({ x, y, z }) => place({ x: x * sx, y: y * sy, z: z * sz })));
  const known = new Map<number, ReturnType<typeof facetsOf>>();
  const facets = (belowM: number) => obtain(known, belowM, () => facetsOf(faces, belowM));
  const prism = { ...prismOf(faces.flat(), true), facets };
  const { corners } = prism;
  if (corners.length <= 16) return prism;
  return { ...prism, corners: grown(simplify([...corners, corners[0]!], SIMPLIFIED_M, true), SIMPLIFIED_M) };
}

function polyline(shape: Element, place: Placement, up: number): Prism[] {
  const [heightM = 1] = shape.numbersOf("height", 1);
  const points = shape.all("point").map((point) => point.numbers([0, 0]));
  const ends = [0, heightM].map((z) => points.map(([x = 0, y = 0]) => ({ x, y, z })));
  if (points.length < 3) return [];
  const outline = ends[0]!.map(place).map(({ x, y }) => ({ x: tidy(x), y: tidy(y) }));
  const own = areaOf(outline.filter(({ x, y }, i) => x !== outline.at(i - 1)!.x || y !== outline.at(i - 1)!.y));
  return [{ ...slab(ends, place, up), ...(own && up > UPRIGHT && { corners: own.corners }) }];
}

/** None for level ground, and for what is empty. */
export function prismsOf(geometry: Element, place: Placement, resources: Resources): Prism[] | Unread {
  const [shape] = geometry.all();
  const [xAxis = STILL, yAxis = STILL, zAxis = STILL] = axesOf(place);
  const up = Math.abs(zAxis.z);
  const size = (tag: string, otherwise = 1) => Math.abs(shape!.numbersOf(tag, otherwise)[0]!);
  switch (shape?.tag) {
    case undefined:
    case "empty":
      return [];
    case "box":
      return [box(shape.numbersOf("size", 1, 1, 1), place)];
    case "cylinder": {
      const ends = [-0.5, 0.5].map((end) => around(size("radius"), end * size("length")));
      return [slab(ends, place, up)];
    }
    case "cone": {
      const halfM = size("length") / 2;
      return [prismOf([...around(size("radius"), -halfM), { ...STILL, z: halfM }].map(place), true)];
    }
    case "sphere":
      return [balls([place(STILL)], size("radius"))];
    case "capsule": {
      const centres = [-0.5, 0.5].map((end) => place({ ...STILL, z: end * size("length") }));
      return [balls(centres, size("radius", 0.5))];
    }
    case "ellipsoid": {
      const [a = 1, b = 1, c = 1] = shape.numbersOf("radii", 1, 1, 1);
      const points = [-c, c].flatMap((z) => around(1).map(({ x, y }) => place({ x: x * a, y: y * b, z })));
      return [prismOf(points, true)];
    }
    case "polyline": {
      // One outline may be a hole in another.
      const outlines = geometry.all("polyline").flatMap((each) => polyline(each, place, up));
      return outlines.map((prism) => ({ ...prism, loose: prism.loose || outlines.length > 1 }));
    }
    case "mesh": {
      const found = mesh(shape, place, resources);
      return "because" in found ? found : [found];
    }
    case "plane": {
      const [x = 0, y = 0, z = 1] = shape.numbersOf("normal", 0, 0, 1);
      const isGround = Math.abs(x * xAxis.z + y * yAxis.z + z * zAxis.z) > GENTLE * Math.hypot(x, y, z);
      return isGround ? [] : { because: "it is a steep plane, which has no end", advice: 'Give the fleet a "fence".' };
    }
    default:
      return { because: `Muster does not read a <${shape!.tag}>` };
  }
}
