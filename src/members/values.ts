/** What a program answers or a person types, as the values that an action is declared to give. */
import { foundAt } from "../agent/monitors.js";
import type { Fleet } from "../model/fleet.js";
import { LIMITS } from "../model/limits.js";
import type { Types } from "../model/member.js";
import { quote } from "../model/names.js";
import { areaOf, isLocated } from "../model/shapes.js";
import { listType, MEASURES, measureOf, type Type, TYPES } from "../model/types.js";
import { DECIMAL_ADVICE, hasDecimalComma, readAmount, symbolOf } from "../model/units.js";
import { isMapping, type PlaceValue, type Value, type Values } from "../model/value.js";
import { Invalid } from "../operator/responder.js";
import { jsonData } from "./exchange.js";
import { expectedOf } from "./prompts.js";

type Names = Pick<Fleet, "places" | "areas" | "paths">;

const FLAGS = new Map(Object.entries({ true: true, yes: true, false: false, no: false }));

export const readFlag = (text: string): boolean | undefined => FLAGS.get(text.trim().toLowerCase());

function itemsOf(data: unknown): unknown[] | undefined {
  if (typeof data !== "string") return Array.isArray(data) ? data : undefined;
  const parsed = jsonData(data);
  return Array.isArray(parsed) ? parsed : data.trim() === "" ? [] : data.split(",").map((item) => item.trim());
}

function readPlace(data: unknown, names: Names): PlaceValue | undefined {
  const named = typeof data === "string" ? names.places.get(data.trim()) : undefined;
  const given = named ?? data;
  const parts = isMapping(given)
    ? [given.x, given.y, ...(given.z === undefined || given.z === null ? [] : [given.z])]
    : itemsOf(given);
  if (parts?.length !== 2 && parts?.length !== 3) return undefined;
  const [x, y, z] = (readValue(parts, listType(TYPES.length), names) ?? []) as (number | undefined)[];
  return x === undefined
    ? undefined
    : { kind: "place", ...(named && { name: named.name }), x, y, ...(z !== undefined && { z }) };
}

/** Undefined unless it is of that type. A bare number is in SI units. */
function readValue(data: unknown, type: Type, names: Names): Value | undefined {
  const isScalar = ["string", "number", "boolean"].includes(typeof data);
  switch (type.kind) {
    case "any":
    case "text":
      return isScalar ? String(data) : undefined;
    case "flag":
      return isScalar ? readFlag(String(data)) : undefined;
    case "number": {
      const amount = isScalar ? readAmount(String(data), measureOf(type)!) : undefined;
      return typeof amount === "number" ? amount : undefined;
    }
    case "place":
      return readPlace(data, names);
    case "area": {
      const named = typeof data === "string" ? names.areas.get(data.trim()) : undefined;
      if (named) return { kind: "area", ...named };
      const corners = readValue(isMapping(data) ? data.corners : data, listType(TYPES.place), names) as
        PlaceValue[] | undefined;
      return corners?.every(isLocated) ? areaOf(corners) : undefined;
    }
    case "list": {
      const items =
        (type.of.kind === "place" && typeof data === "string" && names.paths.get(data.trim())) || itemsOf(data);
      if (!items || items.length > LIMITS.listLength) return undefined;
      const values = items.map((item) => readValue(item, type.of, names));
      return values.every((value) => value !== undefined) ? values : undefined;
    }
  }
}

/** Each value is at its path, or else under its name. The only one may also be the whole of the data. */
export function readValues(
  data: unknown,
  types: Types,
  names: Names,
  paths: ReadonlyMap<string, readonly string[]> = new Map(),
): Values | string {
  const values: [string, Value][] = [];
  for (const [name, type] of types) {
    const isWhole = types.size === 1 && !paths.has(name) && !(isMapping(data) && Object.hasOwn(data, name));
    const found = isWhole ? data : foundAt(data, paths.get(name) ?? [name]);
    const value = readValue(found, type, names);
    if (value !== undefined) values.push([name, value]);
    else if (found === undefined || (isWhole && isMapping(data))) return `${quote(name)} is missing`;
    else return `${quote(name)} must be ${expectedOf(type)}`;
  }
  return Object.fromEntries(values);
}

/** A phone's keyboard offers "º" and "˚" beside "°", and people write units out. */
const withSymbol = (text: string): string => text.replace(/[º˚]$/, "°").replace(/(?<=[\d\s])\p{L}+$/u, symbolOf);

/** What a program may well mean, and a person hardly does. */
function slipIn(text: string, amount: number, type: Type): string | undefined {
  const measure = measureOf(type);
  if (measure === MEASURES.angle && amount !== 0 && /\d$/.test(text)) return `needs a unit: ${text}° or ${text}rad`;
  return amount < 0 && (measure === MEASURES.duration || measure === MEASURES.mass) ? "cannot be negative" : undefined;
}

function readOneTyped(text: string, type: Type, names: Names): { value: Value } | { fault: string } {
  if (text === "" && type.kind !== "list") return { fault: "is missing" };
  if (type.kind === "list" && type.of.kind === "number") {
    const items = itemsOf(text)!.map((item) => readOneTyped(String(item), type.of, names));
    if (items.length > LIMITS.listLength) return { fault: `has more than ${LIMITS.listLength} items` };
    const values = items.flatMap((item) => ("value" in item ? [item.value] : []));
    const wrong = items.find((item) => "fault" in item);
    return wrong ? { fault: `has an item that ${wrong.fault}` } : { value: values };
  }
  const value = readValue(type.kind === "number" ? withSymbol(text) : text, type, names);
  const advice = type.kind === "number" && hasDecimalComma(text) ? `. ${DECIMAL_ADVICE.slice(0, -1)}` : "";
  if (value === undefined) return { fault: `must be ${expectedOf(type)}${advice}` };
  const fault = typeof value === "number" ? slipIn(text, value, type) : undefined;
  return fault === undefined ? { value } : { fault };
}

/** What a person has typed for each value. Throws `Invalid`, with the fault of every field that has one. */
export function readTyped(texts: Readonly<Record<string, string>>, types: Types, names: Names): Values {
  const read = [...types].map(([name, type]) => ({
    name,
    ...(Object.hasOwn(texts, name) ? readOneTyped(texts[name]!.trim(), type, names) : { fault: "is missing" }),
  }));
  const wrong = read.filter((each) => "fault" in each);
  if (wrong.length === 0)
    return Object.fromEntries(read.flatMap((each) => ("value" in each ? [[each.name, each.value]] : [])));
  throw new Invalid(
    Object.fromEntries(wrong.map(({ name, fault }) => [name, `This ${fault}.`])),
    wrong.map(({ name, fault }) => `${quote(name)} ${fault}.`).join(" "),
  );
}
