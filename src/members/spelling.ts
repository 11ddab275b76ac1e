/** Values and names as a person reads them. */
import { MEASURES, measureOf, type Type, TYPES } from "../model/types.js";
import { formatDuration } from "../model/units.js";
import type { Value } from "../model/value.js";

const MOST_ITEMS = 20;
const UNITS = new Map<unknown, string>([
  [MEASURES.length, " m"],
  [MEASURES.speed, " m/s"],
  [MEASURES.mass, " kg"],
]);

/** No more digits than these were typed or measured. A number with more was worked out. */
const MOST_DIGITS = 11;

/** Whole, unless it was worked out: that is cut to `digits`. */
function rounded(number: number, digits = 4): string {
  const cut = (count: number) => Number(number.toPrecision(count));
  // The last two of a double's digits are lost in converting units.
  if (cut(MOST_DIGITS) === cut(14)) return String(cut(MOST_DIGITS));
  return String(Math.abs(number) >= 10 ** (digits - 1) ? Math.round(number) : cut(digits));
}

/** A bare number or an angle may be a latitude. */
const LATITUDE_DIGITS = 9;

export function spellValue(value: Value, type: Type = TYPES.number): string {
  if (typeof value === "string") return value;
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") {
    const measure = measureOf(type);
    if (measure === MEASURES.duration) return formatDuration(Math.round(value * 1000));
    if (measure === MEASURES.angle) return `${rounded((value * 180) / Math.PI, LATITUDE_DIGITS)}°`;
    const unit = UNITS.get(measure);
    return unit === undefined ? rounded(value, LATITUDE_DIGITS) : rounded(value) + unit;
  }
  if (!("kind" in value)) {
    const items = value
      .slice(0, MOST_ITEMS)
      .map((item) => spellValue(item, type.kind === "list" ? type.of : undefined));
    return (
      [...items, ...(value.length > MOST_ITEMS ? [`and ${value.length - MOST_ITEMS} more`] : [])].join(", ") || "none"
    );
  }
  if (value.kind === "area" && value.share)
    return `part ${value.share.part} of ${value.share.of} of ${spellValue({ ...value, share: undefined })}`;
  if (value.name !== undefined) return value.name;
  if (value.kind === "area")
    return `the area within ${spellValue(value.corners.map((corner) => ({ kind: "place", ...corner })))}`;
  return `(${[value.x, value.y, value.z].flatMap((part) => (part === undefined ? [] : rounded(part))).join(", ")})`;
}
