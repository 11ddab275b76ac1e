/** The one meaning of a comparison, whether a recipe, a fleet, a case or a person's rule spells it. */

const ordering = (holds: (a: number, b: number) => boolean) => (a: unknown, b: unknown) =>
  typeof a === "number" && typeof b === "number" && holds(a, b);

/** Only numbers are ordered, and NaN is on neither side of any. */
export const COMPARE = {
  "==": same,
  "!=": (a: unknown, b: unknown) => !same(a, b),
  "<": ordering((a, b) => a < b),
  "<=": ordering((a, b) => a <= b),
  ">": ordering((a, b) => a > b),
  ">=": ordering((a, b) => a >= b),
};

/** Of places and areas, two that are located are the same if their coordinates are. */
function same(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object") return a === b;
  const located = (value: object) => "x" in value || ("corners" in value && (value.corners as []).length > 0);
  const key = (_: string, value: unknown) =>
    typeof value === "object" && value && located(value)
      ? Object.entries(value)
          .filter(([name]) => name !== "name")
          .sort()
      : value;
  return JSON.stringify(a, key) === JSON.stringify(b, key);
}

/** As YAML spells them. */
const KEYS = { min: ">=", max: "<=", above: ">", below: "<", equals: "==", differs: "!=" } as const;
export type Tests = Readonly<Partial<Record<keyof typeof KEYS, number | string | boolean>>>;

/** Whether a value passes every test that is present. */
export function passesAll(tests: Tests): (value: unknown) => boolean {
  const present = (Object.keys(KEYS) as (keyof Tests)[]).filter((key) => tests[key] !== undefined);
  return (value) => present.every((key) => COMPARE[KEYS[key]](value, tests[key]));
}

/** A test of one field of a message. Every part that is present must hold. */
export interface Comparison {
  /** The path to the field. `*` stands for any element of a list. */
  readonly field: readonly string[];
  readonly above?: number;
  readonly below?: number;
  readonly equals?: string | number | boolean;
  readonly differs?: string | number | boolean;
}
