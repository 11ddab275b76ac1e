/** `format-1/` has the journals that 0.1.0 had written 4.5 s into its mission, by when three cows had been seen. */
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { openRun } from "../../src/agent/journal/run.js";
import { compact } from "../../src/kernel/compaction.js";
import { decodeJournal } from "../../src/kernel/journal.js";
import { World } from "../../src/sim/simulate.js";
import { range } from "../bench/shapes.js";
import { scratch } from "../support/cli.js";
import { eventsOf } from "../support/run.js";
import { compiled } from "./support.js";

const FOLDER = join(import.meta.dirname, "format-1");
const NAMES = ["scout", "ann", "bob", "cal"];
const text = (name: string) => readFileSync(join(FOLDER, name), "utf8");

function journalOf(name: string): readonly Uint8Array[] {
  const path = join(scratch(), `${name}.journal`);
  copyFileSync(join(FOLDER, `${name}.journal`), path);
  const run = openRun({ path, world: "rehearsal" });
  const entries = run.journal.read();
  run.close();
  return entries;
}

it.each([
  ["as they are", (entries) => entries],
  ["compacted", compact],
])("finishes a mission from journals of format 1, %s, and does no step twice", (_, prepare) => {
  const journals = new Map(NAMES.map((name) => [name, journalOf(name)]));
  const before = [...journals.values()].flatMap(decodeJournal) as any[];
  expect(before.filter(({ kind }) => kind === "life").map(({ version }) => version)).toEqual([1, 1, 1, 1]);
  const scenario = {
    actions: { Scan: { takes: "20s" } },
    events: [{ at: "15s", event: "CowSeen", by: "scout", with: { at: [40, 0] } }],
    clocks: Object.fromEntries(NAMES.map((name) => [name, { offset: "10s" }])),
  };
  const world = new World({
    ...compiled({ mission: text("mission.yaml"), recipes: text("main.recipe"), scenario }),
    seed: 1,
  });
  for (const [name, entries] of journals) (world as any).robots.get(name).journal.replace(prepare(entries));
  while (world.advance());
  const { verdict, trace } = world.finish();
  expect(verdict).toBe("success");

  const earlier = before.filter(({ kind, result }) => kind === "ended" && result === "success");
  const later = eventsOf(trace, "ended").filter(({ result }) => result === "success");
  expect(earlier.length).toBeGreaterThan(3);
  expect([...earlier, ...later].map(({ step }) => step.replace("CountCattle/", "")).sort()).toEqual(
    [
      "Scan",
      ...range(4).map((i) => `Visit/Visit#${i + 1}`),
      ...range(6).map((i) => `Load/Load#${i + 1}`),
      ...range(5).flatMap((i) => [`Patrol/Patrol#${i + 1}/Out`, `Patrol/Patrol#${i + 1}/Back`]),
    ].sort(),
  );
});
