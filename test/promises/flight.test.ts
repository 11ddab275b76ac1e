/** Promises 8 to 11 hold in random sorties, and the checker notices a guard that is broken on purpose. */
import { afterEach, expect, it, vi } from "vitest";
import { RULES, TRANSITIONS } from "../../src/guard/table.js";
import { Neighbour } from "../../src/motion/neighbour.js";
import { Traffic } from "../../src/motion/traffic.js";
import { sortie } from "../field/sortie.js";
import { SHARE } from "../support/seeds.js";

const seeds = (count: number) => Array.from({ length: count }, (_, seed) => seed);

it("breaks no promise in sorties of 3 to 10 vehicles with up to three faults", { timeout: 120_000 }, () => {
  const runs = seeds(80 * SHARE).map((seed) => sortie(seed));
  expect(runs.flatMap(({ seed, violations }) => violations.map((it) => ({ seed, ...it })))).toEqual([]);
  expect(runs.filter(({ verdict }) => verdict === "success").length).toBeGreaterThan(runs.length / 3);
});

const undo: (() => void)[] = [];
afterEach(() => {
  vi.restoreAllMocks();
  for (const step of undo.splice(0).reverse()) step();
});

/** Makes each row of a table that `matches` apply in no state. */
function strikeOut(rows, matches) {
  for (const row of rows.filter(matches)) {
    const { when } = row;
    row.when = { phase: [] };
    undo.push(() => (row.when = when));
  }
}

function addRow(rows, row) {
  rows.push(row);
  undo.push(() => rows.pop());
}

/** `from` is a seed at or near which the fault shows, to keep the search short. */
const SABOTAGES = [
  {
    promise: "apart",
    fault: "ignores others' claims",
    from: 0,
    sabotage: () => vi.spyOn(Neighbour.prototype, "obstacles").mockReturnValue([]),
  },
  {
    promise: "apart",
    fault: "does not use the way to the ground that it kept clear",
    from: 32,
    sabotage: () => vi.spyOn(Traffic.prototype, "takeRefuge").mockReturnValue(false),
  },
  {
    promise: "stops stop",
    fault: "takes no notice of a pause",
    from: 22,
    sabotage: () => strikeOut(RULES, ({ when }) => when.operator || when.goal?.includes("suspended")),
  },
  {
    promise: "stops stop",
    fault: "takes no notice of an abort",
    from: 45,
    sabotage: () => strikeOut(RULES, ({ response }) => response === "land"),
  },
  {
    promise: "the pilot wins",
    fault: "takes no notice of a takeover",
    from: 0,
    sabotage: () => strikeOut(TRANSITIONS["taken-over"], () => true),
  },
  {
    promise: "no surprise start",
    fault: "takes a landed drone back by itself",
    from: 25,
    sabotage: () => addRow(TRANSITIONS["on-the-ground"], { when: {}, then: { control: "muster" } }),
  },
];

it.each(SABOTAGES)(
  "finds $promise broken by a guard that $fault",
  { timeout: 120_000 },
  ({ promise, from, sabotage }) => {
    sabotage();
    const breaks = (seed: number) => sortie(from + seed).violations.some((it) => it.promise === promise);
    expect(seeds(200).some(breaks)).toBe(true);
  },
);
