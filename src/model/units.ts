/** Numbers with units, as files write them and as people say them. */
import { LIMITS } from "./limits.js";
import { quote } from "./names.js";

const DEGREE = Math.PI / 180;

/** The units that files write, with their sizes in the unit of a bare number, whose symbol is empty. */
export const SIZES = {
  number: { "": 1, "%": 0.01 },
  length: { "": 1, mm: 0.001, cm: 0.01, m: 1, km: 1000, ft: 0.3048 },
  duration: { "": 1, ms: 0.001, s: 1, min: 60, h: 3600 },
  speed: { "": 1, "m/s": 1, "km/h": 1 / 3.6 },
  mass: { "": 1, g: 0.001, kg: 1 },
  angle: { "": 1, deg: DEGREE, "°": DEGREE, rad: 1 },
  acceleration: { "": 1, "m/s2": 1, "m/s^2": 1 },
  turnRate: { "": 1, "rad/s": 1, "deg/s": DEGREE },
  voltage: { "": 1, V: 1, mV: 0.001 },
  energy: { "": 1, Wh: 1, kWh: 1000 },
  bytes: { "": 1, B: 1, KiB: 1024, MiB: 2 ** 20 },
  bytesPerSecond: { "": 1, "bit/s": 1 / 8, "kbit/s": 125, "Mbit/s": 125_000 },
};

/** Units that people say in a briefing, and that no file writes. */
export const SPOKEN_SIZES = {
  length: { yard: 0.9144, mile: 1609.344 },
  duration: { day: 86_400 },
  speed: { knot: 1852 / 3600, mph: 0.44704 },
  mass: { pound: 0.45359237 },
};

/** What people say for each unit. Any of these may end in "s". */
const NAMES: Record<string, string>[] = [
  { "%": "percent", deg: "degree", rad: "radian" },
  { mm: "millimetre millimeter", cm: "centimetre centimeter", m: "metre meter", km: "kilometre kilometer" },
  { ft: "foot feet ft", yard: "yard", mile: "mile" },
  { ms: "millisecond msec", s: "second sec", min: "minute min", h: "hour hr", day: "day" },
  { "m/s": "mps", "km/h": "kph kmh", knot: "knot kt kn", mph: "mph" },
  { g: "gram", kg: "kilogram kilo", pound: "pound lb" },
];
const SYMBOLS = new Map<string, string>();
for (const [symbol, names] of NAMES.flatMap((group) => Object.entries(group))) {
  for (const name of names.split(" ")) SYMBOLS.set(name, symbol).set(`${name}s`, symbol);
}

/** "min" for "Minutes". Any other word is given back as it is. */
export const symbolOf = (word: string): string => SYMBOLS.get(word.toLowerCase()) ?? word;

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
  units: Object.fromEntries(Object.entries(SIZES.duration).map(([unit, seconds]) => [unit, seconds * 1000])),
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
