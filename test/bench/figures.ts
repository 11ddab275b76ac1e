/** One line of the benchmark's output. */
export type Figure = [what: string, measured: string, target?: string];

export const quantile = (values: readonly number[], q: number): number =>
  Float64Array.from(values).sort()[Math.max(0, Math.ceil(q * values.length) - 1)]!;

export const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value) / values.length;

export const short = (value: number): string => String(Number(value.toPrecision(3)));

export const spread = (values: readonly number[], unit: string): string =>
  `median ${short(quantile(values, 0.5))} ${unit}, p99 ${short(quantile(values, 0.99))} ${unit}`;

/** Fresh for each run of the benchmark, unless SEED is set. */
export const firstSeed = Number(process.env.SEED ?? Date.now() % 1e9);
export const seeds = (count: number): number[] => Array.from({ length: count }, (_, i) => firstSeed + i);
