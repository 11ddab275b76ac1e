/**
 * Writes the stored sample of today's bag format. The samples of released formats stay as they are.
 *
 *   npm run build && npm run script -- test/record/make-sample.ts
 */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { entryPath } from "../../src/installation.js";
import { BAG_FORMAT } from "../../src/record/format.js";

const files = {
  "mission.yaml": "goal: Hop\nrecipes: [hop.recipe]\nagents: { Zoë: { can: [Flying] }, Desk: { can: [Noting] } }\n",
  "hop.recipe": "FlyAndNote => Hop\nSUBACTIONS: Flying, Noting\nSUCCEED_WHEN: Noting\nNoting := Flying\n",
  "fleet.yaml": `origin: { lat: 52, lon: 4, ellipsoid: 45 }
vehicles:
  Zoë: { kind: rover, home: [0, 0], actions: { Flying: [{ go_to: [1, 0] }] } }
`,
};

const cwd = mkdtempSync(join(tmpdir(), "muster-"));
const sample = join(import.meta.dirname, `format-${BAG_FORMAT}`);
for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
rmSync(sample, { recursive: true, force: true });
const words = [entryPath("cli"), "run", "mission.yaml", "--fleet", "fleet.yaml", "--record", sample];
execFileSync(process.execPath, words, { cwd, stdio: "inherit" });
rmSync(cwd, { recursive: true });
