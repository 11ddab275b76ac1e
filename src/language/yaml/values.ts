/** Arguments, outputs and payloads as YAML files write them. Their declarations say how each is read. */
import { evaluate } from "../../model/evaluate.js";
import { LIMITS } from "../../model/limits.js";
import { nameFault } from "../../model/names.js";
import { areaOf, isLocated } from "../../model/shapes.js";
import { aType, MEASURES, measureOf, type Type, TYPES } from "../../model/types.js";
import { readAmount } from "../../model/units.js";
import type { PlaceValue, Value, Values } from "../../model/value.js";
import type { Problems } from "../diagnostics.js";
import { type Gazetteer, siteKindOf } from "../gazetteer.js";
import { type Fields, reportNoField } from "../recipe/fields.js";
import type { Path } from "./document.js";
import type { YamlFile } from "./schema.js";

const FORMS: Partial<Record<Type["kind"], string>> = {
  place: "a place's name, [x, y] or [x, y, z]",
  area: "an area's name, or three or more corners such as [[0, 0], [10, 0], [0, 10]]",
  flag: "true or false",
};

export class YamlValues {
  constructor(
    private readonly file: YamlFile<object>,
    private readonly places: Gazetteer,
    private readonly problems: Problems,
  ) {}

  read(
    written: ReadonlyMap<string, unknown>,
    owner: string,
    verb: "takes" | "gives" | "carries",
    fields: Fields,
    path: Path,
  ): Values {
    const values = [...written].flatMap(([name, data]) => {
      const field = fields.get(name);
      if (!field)
        reportNoField({ text: name, span: this.file.keyAt(...path, name) }, owner, verb, fields, this.problems);
      const value = field && data !== undefined ? this.value(data, field.type, [...path, name]) : undefined;
      return value === undefined ? [] : [[name, value] as const];
    });
    return Object.fromEntries(values);
  }

  private value(data: unknown, type: Type, path: Path): Value | undefined {
    const refuse = (message = `Expected ${FORMS[type.kind] ?? measureOf(type)?.expected ?? aType(type)}.`) =>
      void this.problems.error(this.file.at(...path), type.kind === "number" ? "wrong-unit" : "wrong-type", message);
    const isScalar = typeof data === "string" || typeof data === "number";
    if (type.kind === "any") return undefined;
    if (type.kind === "flag") return typeof data === "boolean" ? data : refuse();
    if (type.kind === "text") return isScalar ? String(data) : refuse();
    if (type.kind === "number") {
      if (!isScalar) return refuse();
      const measure = measureOf(type)!;
      if (measure === MEASURES.angle && typeof data === "number" && Math.abs(data) > 2 * Math.PI) {
        return refuse(`A bare angle is in radians. For degrees, write ${data}deg.`);
      }
      const amount = readAmount(data, measure);
      return typeof amount === "number" ? amount : refuse(amount.fault);
    }
    const kind = siteKindOf(type);
    if (kind && typeof data === "string" && !nameFault(data))
      return this.places.mention(kind, this.file.word(data, ...path));
    if (!Array.isArray(data)) return refuse();
    if (data.length > LIMITS.listLength)
      return void this.problems.error(this.file.at(...path), "limit", `A list has at most ${LIMITS.listLength} items.`);
    if (type.kind === "place" && data.length !== 2 && data.length !== 3) return refuse();
    const itemType = type.kind === "list" ? type.of : type.kind === "place" ? TYPES.length : TYPES.place;
    const items = data.map((item, index) => this.value(item, itemType, [...path, index]));
    if (!items.every((item) => item !== undefined)) return undefined;
    if (type.kind === "list") return items;
    if (type.kind === "place") {
      return evaluate(
        { kind: "call", name: "place", args: items.map((value) => ({ kind: "literal", value })) },
        () => undefined,
      );
    }
    const corners = items as PlaceValue[];
    return (corners.every(isLocated) ? areaOf(corners) : undefined) ?? refuse();
  }
}

/** The reverse of reading, as plain data for YAML. */
export function writtenValue(value: Value): unknown {
  if (typeof value !== "object") return value;
  if (!("kind" in value)) return value.map(writtenValue);
  if (value.name !== undefined) return value.name;
  return value.kind === "area"
    ? value.corners.map(({ x, y }) => [x, y])
    : [value.x, value.y, value.z].filter((part) => part !== undefined);
}
