import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { checkPromises } from "../../src/analysis/promises/check.js";
import { jsonLines, muster } from "../support/cli.js";
import { CASES, compileFolder, hasCases } from "../support/compile.js";
import { runChecked } from "../support/run.js";
import { rows } from "./rows.js";

const SEEDS = 200;

describe.skipIf(!hasCases)("the outside cases", { timeout: 900_000 }, () => {
  it.each(rows)(`$folder $scenario holds over ${SEEDS} seeds`, ({ folder, scenario: name, verdict, always, timed }) => {
    const { mission, scenario } = compileFolder(join(CASES, folder), { scenario: name });
    const slow: number[] = [];
    for (let seed = 1; seed <= SEEDS; seed++) {
      const run = runChecked({ mission, scenario, seed });
      try {
        expect(run.verdict).toBe(verdict);
        always(run.trace);
        if (timed && timed.measure(run.trace) > timed.boundS) slow.push(seed);
      } catch (error: any) {
        error.message = `Seed ${seed}: ${error.message}`;
        throw error;
      }
    }
    expect(slow.length, `too slow: seeds ${slow}`).toBeLessThanOrEqual(scenario.radio.loss > 0 ? SEEDS / 100 : 0);
  });

  it.each(rows)(
    "$folder $scenario holds through `muster run --json`",
    ({ folder, scenario, verdict, always, timed }) => {
      const world = scenario ? ["--scenario", `${folder}/${scenario}.scenario.yaml`] : [];
      const { status, stdout } = muster(["run", `${folder}/mission.yaml`, ...world, "--json"], { cwd: CASES });
      expect(status).toBe(verdict === "success" ? 0 : 1);
      const trace = jsonLines(stdout);
      expect(checkPromises(compileFolder(join(CASES, folder), { scenario }).mission, trace)).toEqual([]);
      always(trace);
      if (timed) expect(timed.measure(trace)).toBeLessThanOrEqual(timed.boundS);
    },
  );
});
