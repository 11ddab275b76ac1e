/** Each combination's runs, summed up over their seeds. */
import { append } from "../../model/graph.js";
import type { Run } from "./design.js";
import type { Measures } from "./measure.js";
import { type Estimate, meanOf, shareOf } from "./statistics.js";

export type Row = Run & Measures;

export const FACTORS = ["allocator", "team", "radio", "targets"] as const;
export const COSTS = ["length_s", "distance_m", "energy_wh", "energy_charges", "bytes", "repairs"] as const;
export const QUANTITIES = ["success", ...COSTS, "longer_s"] as const;
export type Quantity = (typeof QUANTITIES)[number];

/** `longer_s` is how much longer it took than the first allocator did with the same seed. */
export type Cell = Omit<Run, "seed"> & { readonly runs: number } & Partial<Record<Quantity, Estimate>>;

const keyOf = (row: Omit<Run, "seed">): string => JSON.stringify(FACTORS.map((factor) => row[factor]));

/** Costs are those of the runs that succeeded, since a mission that fails early is cheap. */
export function summarise(rows: readonly Row[], baseline: string): Cell[] {
  const groups = new Map<string, Row[]>();
  for (const row of rows) append(groups, keyOf(row), row);
  const successes = (group: readonly Row[] = []) => group.filter(({ result }) => result === "success");
  return [...groups.values()].map((group) => {
    const { allocator, team, radio, targets } = group[0]!;
    const good = successes(group);
    const rivals = allocator === baseline ? [] : groups.get(keyOf({ allocator: baseline, team, radio, targets }));
    const baseS = new Map(successes(rivals).map(({ seed, length_s }) => [seed, length_s]));
    return {
      ...{ allocator, team, radio, targets, runs: group.length },
      success: shareOf(good.length, group.length),
      ...Object.fromEntries(COSTS.map((cost) => [cost, meanOf(good.flatMap((row) => row[cost] ?? []))])),
      longer_s: meanOf(good.flatMap(({ seed, length_s }) => (baseS.has(seed) ? length_s - baseS.get(seed)! : []))),
    };
  });
}
