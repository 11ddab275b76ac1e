import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { checkPromises } from "../../src/analysis/promises/check.js";
import { jsonLines, muster } from "../support/cli.js";
import { CASES, compileFolder, hasCases } from "../support/compile.js";
import { runChecked } from "../support/run.js";
import { SHARE } from "../support/seeds.js";
import { rows } from "./rows.js";

const SEEDS = 200 * SHARE;
/** One in a hundred of the whole sweep. */
const MOST_SLOW = 2;
/**
 * The thesis's mission rests for 5,000 s, which is nearly all of its cost. Unless FULL is set, only this many seeds sit
 * the rest out. The others are cut short after everything else has happened, and are held to the time bound.
 */
const WHOLE_SEEDS = process.env.FULL ? SEEDS : 2;
const CUT_SHORT_MS = 150_000;

describe.skipIf(!hasCases)("the outside cases", { timeout: 3_600_000 }, () => {
  it.each(rows)(`$folder $scenario holds over ${SEEDS} seeds`, ({ folder, scenario: name, verdict, always, timed }) => {
    const { mission, scenario } = compileFolder(join(CASES, folder), { scenario: name });
    const rests = folder === "thesis" && verdict === "success";
    const { loss, jitterMs, duplicate } = scenario.radio;
    const slow: number[] = [];
    let first;
    for (let seed = 1; seed <= SEEDS; seed++) {
      const whole = !rests || seed <= WHOLE_SEEDS;
      const run = runChecked({ mission, scenario: whole ? scenario : { ...scenario, limitMs: CUT_SHORT_MS }, seed });
      try {
        if (whole) {
          expect(run.verdict).toBe(verdict);
          always(run.trace);
        }
        if (timed && timed.measure(run.trace) > timed.boundS) slow.push(seed);
        // Only the radio draws on the seed, so on a perfect one two equal runs stand for all.
        if (loss + jitterMs + duplicate === 0 && first) return expect([run.trace, slow]).toEqual([first, []]);
        first = run.trace;
      } catch (error: any) {
        error.message = `Seed ${seed}: ${error.message}`;
        throw error;
      }
    }
    expect(slow.length, `too slow: seeds ${slow}`).toBeLessThanOrEqual(MOST_SLOW);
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
