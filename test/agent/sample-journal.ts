/** `npm run script -- test/agent/sample-journal.ts` writes the stored sample of a new format. */
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openRun } from "../../src/agent/journal/run.js";
import { JOURNAL_VERSION, encodeEntry } from "../../src/kernel/journal.js";

export const SAMPLE = [
  { kind: "life", version: JOURNAL_VERSION, agent: "rover", mission: 1, recipes: 2, incarnation: 3 },
  { kind: "run", run: 77 },
  { kind: "vote", term: 1, candidate: "scout" },
];

if (process.argv[1] === import.meta.filename) {
  const folder = mkdtempSync(join(tmpdir(), "muster-"));
  const path = join(folder, "rover.journal");
  const run = openRun({ path, world: "rehearsal" });
  for (const entry of SAMPLE) run.journal.append([encodeEntry(entry)]);
  run.close();
  copyFileSync(path, join(import.meta.dirname, `version-${JOURNAL_VERSION}.journal`));
  rmSync(folder, { recursive: true });
}
