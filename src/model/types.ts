/** The types of the values that steps take and give, and the units of numbers. */
import { DURATION_MS, type Measure, SIZES } from "./units.js";

/** The powers of metres, seconds, kilograms and radians. */
type Dimension = readonly [number, number, number, number];

export type Type =
  | { readonly kind: "number"; readonly dimension: Dimension }
  | { readonly kind: "text" | "flag" | "place" | "area" }
  | { readonly kind: "list"; readonly of: Type }
  /** Of something that has been reported already, or of an empty list's items. It fits anywhere. */
  | { readonly kind: "any" };

const numberOf = (...dimension: Dimension): Type => ({ kind: "number", dimension });

export const TYPES = {
  number: numberOf(0, 0, 0, 0),
  length: numberOf(1, 0, 0, 0),
  duration: numberOf(0, 1, 0, 0),
  speed: numberOf(1, -1, 0, 0),
  mass: numberOf(0, 0, 1, 0),
  angle: numberOf(0, 0, 0, 1),
  text: { kind: "text" },
  flag: { kind: "flag" },
  place: { kind: "place" },
  area: { kind: "area" },
} as const satisfies Record<string, Type>;
export const ANY: Type = { kind: "any" };
export const listType = (of: Type): Type => ({ kind: "list", of });

/** In SI units, which are also those of a bare number in YAML. */
export const MEASURES = {
  number: { expected: "a number", units: SIZES.number },
  length: { expected: "a length, such as 30m", units: SIZES.length },
  duration: { expected: DURATION_MS.expected, units: SIZES.duration },
  speed: { expected: "a speed, such as 2m/s", units: SIZES.speed },
  mass: { expected: "a mass, such as 2kg", units: SIZES.mass },
  angle: { expected: "an angle, such as 90deg", units: SIZES.angle },
} satisfies Record<string, Measure>;

const QUANTITIES = Object.keys(MEASURES) as (keyof typeof MEASURES)[];
export const UNITS = QUANTITIES.flatMap((quantity) => Object.keys(MEASURES[quantity].units)).filter(Boolean);

/** What a number such as `30m` measures, going by its unit. */
export function quantityOf(written: string): keyof typeof MEASURES | undefined {
  const unit = /^[+-]?[\d.]+(?:e[+-]?\d+)?\s*(.*)$/.exec(written.toLowerCase())?.[1];
  return unit === undefined ? undefined : QUANTITIES.find((quantity) => Object.hasOwn(MEASURES[quantity].units, unit));
}

export function measureOf(type: Type): Measure | undefined {
  const quantity = QUANTITIES.find((candidate) => type.kind === "number" && fits(type, TYPES[candidate]));
  return quantity && MEASURES[quantity];
}

export function fits(type: Type, wanted: Type): boolean {
  if (type.kind === "any" || wanted.kind === "any") return true;
  if (type.kind === "list") return wanted.kind === "list" && fits(type.of, wanted.of);
  if (type.kind !== "number" || wanted.kind !== "number") return type.kind === wanted.kind;
  return type.dimension.every((power, index) => power === wanted.dimension[index]);
}

/** Of a product or, with a `sign` of -1, of a quotient. */
export function productType(a: Type, b: Type, sign: 1 | -1): Type {
  if (a.kind !== "number" || b.kind !== "number") return ANY;
  const power = (index: 0 | 1 | 2 | 3) => a.dimension[index] + sign * b.dimension[index];
  return numberOf(power(0), power(1), power(2), power(3));
}

/** As a declaration spells it. */
export function typeName(type: Type): string {
  if (type.kind === "list") return type.of.kind === "any" ? "list" : `list of ${typeName(type.of)}`;
  if (type.kind !== "number") return type.kind === "any" ? "value" : type.kind;
  const powers = ["m", "s", "kg", "rad"].flatMap((unit, index) => {
    const power = type.dimension[index];
    return power === 0 ? [] : [power === 1 ? unit : `${unit}^${power}`];
  });
  return QUANTITIES.find((quantity) => fits(type, TYPES[quantity])) ?? `number of ${powers.join(" ")}`;
}

/** "a length", "an area", "text". */
export function aType(type: Type): string {
  const name = typeName(type);
  return type.kind === "text" ? name : `${name.startsWith("a") ? "an" : "a"} ${name}`;
}
