/** The vertices of an STL, OBJ or COLLADA mesh, in metres, as Gazebo places them. */
import { parseXml, type XmlElement } from "@rgrove/parse-xml";
import { rotated, turnAbout } from "../../../geometry/frames.js";
import { plus, scaled } from "../../../geometry/trajectory.js";
import type { Point } from "../../../model/fleet.js";
import type { Source } from "../../source.js";
import { bytesOf } from "../image.js";
import { childOf, childrenOf, within } from "../xml.js";
import type { Placement } from "./poses.js";

export const MESH_FILE = /\.(stl|obj|dae)$/i;
const [STL_HEADER, STL_TRIANGLE] = [84, 50];
const MOST_VERTICES = 2_000_000;

const numbersIn = (text = "") => text.trim().split(/\s+/).map(Number);
const pointOf = ([x = NaN, y = NaN, z = NaN]: readonly number[]): Point => ({ x, y, z });
const textOf = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
const listed = (bytes: Uint8Array, line: RegExp) =>
  Array.from(textOf(bytes).matchAll(line), ([, numbers]) => pointOf(numbersIn(numbers)));

/** Nothing if it is damaged. */
export function verticesOf({ file, text }: Source): Point[] | undefined {
  try {
    const bytes = bytesOf(text);
    const read = /\.stl$/i.test(file) ? stl : /\.dae$/i.test(file) ? collada : obj;
    const vertices = read(bytes);
    return vertices.length > 0 && vertices.every(({ x, y, z }) => Number.isFinite(x + y + z)) ? vertices : undefined;
  } catch {
    return undefined;
  }
}

const obj = (bytes: Uint8Array) => listed(bytes, /^[ \t]*v[ \t]+(.*)/gm);

/** A binary one may begin with "solid" too, and is known by its length. */
function stl(bytes: Uint8Array): Point[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const count = view.getUint32(STL_HEADER - 4, true);
  if (bytes.length < STL_HEADER + count * STL_TRIANGLE) return listed(bytes, /^[ \t]*vertex[ \t]+(.*)/gim);
  return Array.from({ length: 3 * count }, (_, i) => {
    const start = STL_HEADER + Math.floor(i / 3) * STL_TRIANGLE + 12 * (1 + (i % 3));
    return pointOf([0, 4, 8].map((offset) => view.getFloat32(start + offset, true)));
  });
}

/** Gazebo heeds its unit, and not its `up_axis`. */
function collada(bytes: Uint8Array): Point[] {
  const root = parseXml(textOf(bytes).trim(), { ignoreUndefinedEntities: true }).root!;
  const byId = new Map<string, XmlElement>();
  const note = (element: XmlElement): void => {
    byId.set(`#${element.attributes.id}`, element);
    childrenOf(element).forEach(note);
  };
  note(root);
  const named = (element: XmlElement, attribute = "url") => byId.get(element.attributes[attribute]!)!;
  const vertices: Point[] = [];
  const visit = (node: XmlElement, outer: Placement): void => {
    const own = nodePlacement(node);
    const place = (point: Point) => outer(own(point));
    for (const instance of childrenOf(node, "instance_geometry")) {
      const inputs = within(named(instance), "vertices").flatMap((it) => childrenOf(it, "input"));
      for (const input of inputs.filter(({ attributes }) => attributes.semantic === "POSITION")) {
        const values = numbersIn(childOf(named(input, "source"), "float_array")!.text);
        for (let i = 0; i + 2 < values.length; i += 3) vertices.push(place(pointOf(values.slice(i, i + 3))));
        if (vertices.length > MOST_VERTICES) throw new RangeError("too many vertices");
      }
    }
    const inner = [...childrenOf(node, "node"), ...childrenOf(node, "instance_node").map((it) => named(it))];
    for (const child of inner) visit(child, place);
  };
  const metres = Number(within(root, "unit")[0]?.attributes.meter ?? 1);
  visit(named(within(root, "instance_visual_scene")[0]!), (point) => scaled(point, metres));
  return vertices;
}

function nodePlacement(node: XmlElement): Placement {
  const [matrix, shift, scale] = ["matrix", "translate", "scale"].map((tag) => childOf(node, tag)?.text);
  if (matrix !== undefined) {
    const m = numbersIn(matrix);
    return ({ x, y, z }) => pointOf([0, 4, 8].map((i) => m[i]! * x + m[i + 1]! * y + m[i + 2]! * z + m[i + 3]!));
  }
  const [by, to] = [pointOf(numbersIn(scale ?? "1 1 1")), pointOf(numbersIn(shift ?? "0 0 0"))];
  const turns = childrenOf(node, "rotate")
    .map(({ text }) => numbersIn(text))
    .map((values) => turnAbout(pointOf(values), (values[3]! * Math.PI) / 180));
  return ({ x, y, z }) => plus(turns.reduceRight(rotated, { x: x * by.x, y: y * by.y, z: z * by.z }), to);
}
