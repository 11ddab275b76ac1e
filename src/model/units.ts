/** Numbers with units, as recipes and YAML files write them. */
import { LIMITS } from "./limits.js";
import { quote } from "./names.js";

export interface Measure {
  /** For messages: "a duration, such as 500ms, 5s, 2min or 1h". */
  readonly expected: string;
  /** Unit to its size in the unit of the result. The empty unit is that of a bare number. */
  readonly units: Readonly<Record<string, number>>;
  readonly min?: number;
  readonly max?: number;
  /** Says what `min` and `max` are. */
  readonly bounds?: string;
}

export const NUMBER_PATTERN = String.raw`(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?`;
const AMOUNT = new RegExp(String.raw`^([+-]?${NUMBER_PATTERN})\s*(.*)$`);

export const DURATION_MS: Measure = {
  expected: "a duration, such as 500ms, 5s, 2min or 1h",
  units: { "": 1000, ms: 1, s: 1000, min: 60_000, h: 3_600_000 },
  min: 0,
  max: LIMITS.durationMs,
  bounds: "A duration is between 0 and 366 days.",
};

/** The amount in the measure's own unit, or why there is none. */
export function readAmount(written: string | number, measure: Measure): number | { fault: string } {
  const [, digits, unit] = AMOUNT.exec(String(written).trim()) ?? [];
  const size = Object.entries(measure.units).find(([known]) => known.toLowerCase() === unit?.toLowerCase())?.[1];
  if (size === undefined) {
    const advice = hasDecimalComma(written) ? ` ${DECIMAL_ADVICE}` : "";
    return { fault: `${quote(String(written))} is not ${measure.expected}.${advice}` };
  }
  // Rounding keeps 1.1s from becoming 1100.0000000000002 ms.
  const amount = size === 1 ? Number(digits) : Number((Number(digits) * size).toPrecision(15));
  const { min = -Number.MAX_VALUE, max = Number.MAX_VALUE } = measure;
  if (amount >= min && amount <= max) return amount;
  return { fault: `${written} is out of range. ${measure.bounds ?? ""}`.trim() };
}

/** The shortest spelling that reads back as exactly `ms`. */
export function formatDuration(ms: number): string {
  if (ms === 0) return "0s";
  if (ms % 3_600_000 === 0) return `${ms / 3_600_000}h`;
  if (ms % 60_000 === 0) return `${ms / 60_000}min`;
  return Number.isInteger(ms) && Math.abs(ms) >= 1000 ? `${ms / 1000}s` : `${ms}ms`;
}

export const DECIMAL_ADVICE = "A decimal is written with a point, not a comma.";

/** Of a value that has been refused anyway. */
export const hasDecimalComma = (written: unknown): boolean => typeof written === "string" && /\d,\d/.test(written);
