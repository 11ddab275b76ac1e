/** Means with their 95% confidence intervals. */
import { createRequire } from "node:module";

// The library's ES build is meant for browsers, and is not ready until a promise has settled.
const require = createRequire(import.meta.url);
const cephes = require("cephes") as { stdtri(freedom: number, probability: number): number };

export interface Estimate {
  readonly mean: number;
  /** Absent for a single value. */
  readonly low?: number;
  readonly high?: number;
}

const Z_95 = 1.959964;

/** Student's, for values that are roughly normal or many. Nothing for none. */
export function meanOf(values: readonly number[]): Estimate | undefined {
  const count = values.length;
  if (count === 0) return undefined;
  const mean = values.reduce((sum, value) => sum + value) / count;
  if (count === 1) return { mean };
  const variance = values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (count - 1);
  const half = cephes.stdtri(count - 1, 0.975) * Math.sqrt(variance / count);
  return { mean, low: mean - half, high: mean + half };
}

/** Wilson's, which stays honest when every run succeeds. */
export function shareOf(successes: number, count: number): Estimate {
  const z2 = Z_95 ** 2;
  const middle = (successes + z2 / 2) / (count + z2);
  const half = (Z_95 * Math.sqrt((successes * (count - successes)) / count + z2 / 4)) / (count + z2);
  return { mean: successes / count, low: Math.max(0, middle - half), high: Math.min(1, middle + half) };
}
