/** Means with their 95% confidence intervals. */

export interface Estimate {
  readonly mean: number;
  /** Absent for a single value. */
  readonly low?: number;
  readonly high?: number;
}

const Z_95 = 1.959964;
const critical = new Map<number, number>();

/** Student's, for values that are roughly normal or many. Nothing for none. */
export function meanOf(values: readonly number[]): Estimate | undefined {
  const count = values.length;
  if (count === 0) return undefined;
  const mean = values.reduce((sum, value) => sum + value) / count;
  if (count === 1) return { mean };
  const variance = values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (count - 1);
  if (!critical.has(count)) critical.set(count, studentT95(count - 1));
  const half = critical.get(count)! * Math.sqrt(variance / count);
  return { mean, low: mean - half, high: mean + half };
}

/** Wilson's, which stays honest when every run succeeds. */
export function shareOf(successes: number, count: number): Estimate {
  const z2 = Z_95 ** 2;
  const middle = (successes + z2 / 2) / (count + z2);
  const half = (Z_95 * Math.sqrt((successes * (count - successes)) / count + z2 / 4)) / (count + z2);
  return { mean: successes / count, low: Math.max(0, middle - half), high: Math.min(1, middle + half) };
}

/** Halves its way to the angle atan(t / √freedom), in which the distribution is a finite series. */
function studentT95(freedom: number): number {
  const odd = freedom % 2;
  let [low, high] = [0, Math.PI / 2];
  while (high - low > 1e-12) {
    const angle = (low + high) / 2;
    let [sum, term] = [0, Math.sin(angle) * Math.cos(angle) ** odd];
    for (let power = odd; power < freedom - 1; power += 2) {
      sum += term;
      term *= (Math.cos(angle) ** 2 * (power + 1)) / (power + 2);
    }
    if ((odd ? (2 / Math.PI) * (angle + sum) : sum) < 0.95) low = angle;
    else high = angle;
  }
  return Math.sqrt(freedom) * Math.tan(low);
}
