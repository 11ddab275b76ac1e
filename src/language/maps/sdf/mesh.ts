/** The faces of an STL, OBJ or COLLADA mesh, in metres, as Gazebo places them. */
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
const MOST_FACES = 1_000_000;

const numbersIn = (text = "") => text.trim().split(/\s+/).map(Number);
const pointOf = ([x = NaN, y = NaN, z = NaN]: readonly number[]): Point => ({ x, y, z });
const textOf = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
const inGroups = <Item>(items: readonly Item[], size: number) =>
  Array.from({ length: Math.floor(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));

export type Face = readonly Point[];

/** Nothing if it is damaged. */
export function facesOf({ file, text }: Source): Face[] | undefined {
  try {
    const read = /\.stl$/i.test(file) ? stl : /\.dae$/i.test(file) ? collada : obj;
    const faces = read(bytesOf(text));
    const isSound = (face: Face) => face.length > 0 && face.every(({ x, y, z }) => Number.isFinite(x + y + z));
    return faces.length > 0 && faces.every(isSound) ? faces : undefined;
  } catch {
    return undefined;
  }
}

/** A vertex is numbered from 1, or backwards from the latest. */
function obj(bytes: Uint8Array): Face[] {
  const vertices: Point[] = [];
  const faces: Face[] = [];
  for (const [, word, rest = ""] of textOf(bytes).matchAll(/^[ \t]*([vf])[ \t]+([^#\r\n]*)/gm)) {
    const numbers = numbersIn(rest.replace(/\/\S*/g, ""));
    if (word === "v") vertices.push(pointOf(numbers));
    else faces.push(numbers.map((number) => vertices.at(number > 0 ? number - 1 : number)!));
  }
  return faces;
}

/** A binary one may begin with "solid" too, and is known by its length. */
function stl(bytes: Uint8Array): Face[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const count = view.getUint32(STL_HEADER - 4, true);
  if (bytes.length < STL_HEADER + count * STL_TRIANGLE) {
    const listed = textOf(bytes).matchAll(/^[ \t]*vertex[ \t]+(.*)/gim);
    return inGroups(
      Array.from(listed, ([, numbers]) => pointOf(numbersIn(numbers))),
      3,
    );
  }
  const vertexAt = (start: number) => pointOf([0, 4, 8].map((offset) => view.getFloat32(start + offset, true)));
  return Array.from({ length: count }, (_, i) =>
    [12, 24, 36].map((at) => vertexAt(STL_HEADER + i * STL_TRIANGLE + at)),
  );
}

/** Gazebo heeds its unit, and not its `up_axis`. */
function collada(bytes: Uint8Array): Face[] {
  const root = parseXml(textOf(bytes).trim(), { ignoreUndefinedEntities: true }).root!;
  const byId = new Map<string, XmlElement>();
  const note = (element: XmlElement): void => {
    byId.set(`#${element.attributes.id}`, element);
    childrenOf(element).forEach(note);
  };
  note(root);
  const named = (element: XmlElement, attribute = "url") => byId.get(element.attributes[attribute]!)!;
  const facesIn = (list: XmlElement, place: Placement): Face[] => {
    const input = (holder: XmlElement, semantic: string) =>
      childrenOf(holder, "input").find(({ attributes }) => attributes.semantic === semantic)!;
    const offsetOf = ({ attributes }: XmlElement) => Number(attributes.offset);
    const vertex = input(list, "VERTEX");
    const array = childOf(named(input(named(vertex, "source"), "POSITION"), "source"), "float_array")!;
    const vertices = inGroups(numbersIn(array.text), 3).map((numbers) => place(pointOf(numbers)));
    const stride = 1 + Math.max(...childrenOf(list, "input").map(offsetOf));
    return childrenOf(list, "p")
      .filter(({ text }) => text.trim())
      .flatMap(({ text }) => {
        const corners = inGroups(numbersIn(text), stride).map((indices) => vertices[indices[offsetOf(vertex)]!]!);
        if (list.name !== "polylist") return list.name === "triangles" ? inGroups(corners, 3) : [corners];
        let end = 0;
        return numbersIn(childOf(list, "vcount")!.text).map((count) => corners.slice(end, (end += count)));
      });
  };
  const faces: Face[] = [];
  const visit = (node: XmlElement, outer: Placement): void => {
    const own = nodePlacement(node);
    const place = (point: Point) => outer(own(point));
    for (const instance of childrenOf(node, "instance_geometry"))
      for (const list of within(named(instance), "triangles", "polylist", "polygons"))
        for (const face of facesIn(list, place))
          if (faces.push(face) > MOST_FACES) throw new RangeError("too many faces");
    const inner = [...childrenOf(node, "node"), ...childrenOf(node, "instance_node").map((it) => named(it))];
    for (const child of inner) visit(child, place);
  };
  const metres = Number(within(root, "unit")[0]?.attributes.meter ?? 1);
  visit(named(within(root, "instance_visual_scene")[0]!), (point) => scaled(point, metres));
  return faces;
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
