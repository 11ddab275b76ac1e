/** Written values and field paths, held against ROS 2 definitions. rclnodejs would drop a misspelt field in silence. */
import { listOf, quote } from "../../model/names.js";
import { DURATION_MS, readAmount } from "../../model/units.js";
import { didYouMean, type Suggestion } from "../diagnostics.js";
import type { Path } from "../yaml/document.js";

/** A message, or one part of a service or an action. */
export interface Struct {
  readonly name: string;
  readonly fields: ReadonlyMap<string, Field>;
  readonly constants: ReadonlyMap<string, unknown>;
}

export interface Field {
  /** A primitive is given by its name, such as `float32`. */
  readonly type: Struct | string;
  readonly list?: { readonly least: number; readonly most: number };
  /** The bound of a string. */
  readonly mostLetters?: number;
}

export interface Interfaces {
  /** Each as `package/kind/Name`. Nothing if the package is not installed. */
  typesOf(pack: string): readonly string[] | undefined;
  /** A message; a request and a response; or a goal, a result and feedback. */
  partsOf(type: string): readonly Struct[];
}

export type Fault = (path: Path, message: string, suggestion?: Suggestion, of?: "key") => undefined;

const DURATION = "builtin_interfaces/msg/Duration";

export const kindOf = (primitive: string) =>
  primitive === "bool" ? "boolean" : primitive.endsWith("string") ? "string" : "number";
export const KIND_WORDS = { boolean: "true or false", string: "text", number: "a number" };

function noSuchField({ name, fields }: Struct, key: string): [string, Suggestion] {
  const all = fields.size > 0 ? `It has ${listOf([...fields.keys()], "and", 20)}.` : "It has no fields.";
  return [`${name} has no field ${quote(key)}.`, didYouMean(key, fields.keys(), all)];
}

/** The value as rclnodejs wants it. Constants may be written by name, and a duration as `5s`. */
export function conform(written: unknown, struct: Struct, fault: Fault, path: Path = []): unknown {
  if (struct.name === DURATION && (typeof written === "string" || typeof written === "number")) {
    const ms = readAmount(written, DURATION_MS);
    if (typeof ms !== "number") return fault(path, ms.fault);
    return { sec: Math.floor(ms / 1e3), nanosec: Math.floor((ms % 1e3) * 1e6) };
  }
  if (typeof written !== "object" || written === null || Array.isArray(written)) {
    return fault(path, `Expected the fields of ${struct.name}: ${listOf([...struct.fields.keys()], "and", 20)}.`);
  }
  const entries = Object.entries(written).flatMap(([key, value]: [string, unknown]) => {
    const at = [...path, key];
    const field = struct.fields.get(key);
    if (!field) return fault(at, ...noSuchField(struct, key), "key") ?? [];
    // What a step's argument will fill in.
    if (value === undefined) return [];
    const { type, list } = field;
    const one = (item: unknown, itemAt: Path) =>
      item === undefined
        ? undefined
        : typeof type === "string"
          ? primitive(item, { ...field, type }, struct, (...what) => fault(itemAt, ...what))
          : conform(item, type, fault, itemAt);
    if (!list) return [[key, one(value, at)]];
    if (Array.isArray(value) && value.length >= list.least && value.length <= list.most) {
      return [[key, value.map((item, index) => one(item, [...at, index]))]];
    }
    const size = list.most === Infinity ? "" : ` of ${list.least === list.most ? "" : "at most "}${list.most}`;
    return fault(at, `${quote(key)} is a list${size}.`) ?? [];
  });
  return Object.fromEntries(entries);
}

function primitive(
  written: unknown,
  { type, mostLetters = Infinity }: Field & { type: string },
  { constants }: Struct,
  fault: (message: string, suggestion?: Suggestion) => undefined,
): unknown {
  const kind = kindOf(type);
  if (kind === "number" && typeof written === "string" && constants.size > 0) {
    const constant = constants.get(written);
    const advice = didYouMean(written, constants.keys(), `The constants are ${listOf([...constants.keys()])}.`);
    if (constant === undefined) return fault(`${quote(written)} is neither a number nor a constant.`, advice);
    written = Number(constant);
  }
  if (typeof written !== kind) {
    return fault(`Expected ${KIND_WORDS[kind]}.`, kind === "string" ? "Put it in quotes." : undefined);
  }
  if (typeof written === "string" && written.length > mostLetters) return fault(`At most ${mostLetters} letters fit.`);
  const [, unsigned, bits] = /^(u?)int(\d+)$/.exec(type) ?? [];
  if (typeof written !== "number" || !bits) return written;
  // Beyond this YAML has already rounded the number.
  const size = Math.min(2 ** (Number(bits) - (unsigned ? 0 : 1)), Number.MAX_SAFE_INTEGER + 1);
  const least = unsigned ? 0 : -size;
  if (!Number.isSafeInteger(written) || written < least || written >= size) {
    return fault(`Expected a whole number from ${least} to ${size - 1}.`);
  }
  return bits === "64" ? BigInt(written) : written;
}

/** The field that a path such as `ranges[*]` leads to. */
export function fieldAt(struct: Struct, path: readonly string[], fault: Fault): Field | undefined {
  let field: Field = { type: struct };
  for (const [index, key] of path.entries()) {
    const { type, list } = field;
    const holder = path.slice(0, index).join(".");
    if (list && key === "length") field = { type: "uint32" };
    else if (list) {
      if (key !== "*" && !/^\d+$/.test(key)) return fault([], `${holder} is a list.`, `Write ${holder}[*].${key}.`);
      if (Number(key) >= list.most) return fault([], `${holder} has at most ${list.most} elements, counted from 0.`);
      field = { type };
    } else if (typeof type === "string") {
      return fault([], `${holder} is ${KIND_WORDS[kindOf(type)]}, and has no parts.`);
    } else {
      const inner = type.fields.get(key);
      if (!inner) return fault([], ...noSuchField(type, key));
      field = inner;
    }
  }
  return field;
}

/** What can stand for a pose: the fields of a `Pose`, a `Transform` or a `Pose2D`. */
const POSES = [
  ["position", "orientation"],
  ["translation", "rotation"],
  ["x", "y", "theta"],
];
/** The fields by which stamps and covariances wrap one. */
export const POSE_WRAPPERS = ["pose", "transform"];

export function holdsPose({ type, list }: Field): boolean {
  if (list || typeof type === "string") return false;
  const inner = POSE_WRAPPERS.map((name) => type.fields.get(name)).find(Boolean);
  return inner ? holdsPose(inner) : POSES.some((names) => names.every((name) => type.fields.has(name)));
}
