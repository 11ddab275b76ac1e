/** Searches every state of the protocol's models, as written and with each of several rules broken. */
import { execFile, spawnSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { scratch } from "../support/cli.js";

const hasSpin = [spawnSync("spin", ["-V"]), spawnSync("gcc", ["--version"])].every(({ status }) => status === 0);

/** Such as "AGENTS=4 ENTRIES=3 TICKS=6". */
const SIZE = process.env.MODEL_SIZE?.split(" ") ?? [];

const MODELS = [
  {
    model: "consensus",
    broken: {
      ANY_HALF: "half of the voters are a quorum without the tie-breaker",
      SECOND_VOTE: "a voter votes twice in a term",
      STALE_CANDIDATE: "a voter votes for a candidate with an older ledger",
      OLD_LEADER: "a voter stores an entry of an earlier term",
      NO_JOINT: "the voters are replaced in one step",
    },
  },
  {
    model: "team-lease",
    broken: {
      UNBACKED_LEASE: "a leader grants leases that no quorum has backed",
      ANY_ROLL_CALL: "a beacon renews the lease of one that has not answered",
      SHORT_ROLL_CALL: "a roll call is shorter than the lease",
    },
  },
  {
    model: "ring-lease",
    broken: {
      ONE_REPORT: "one neighbour's report is enough",
      UNNOTED: "a neighbour grants again before the leader has noted it",
      REORDERED_REPORT: "a late report replaces a newer one",
    },
  },
];

/** Gives the verifier's report. A search that is cut short by an error is not worth optimising. */
async function search(model: string, broken?: string): Promise<string> {
  const cwd = scratch();
  const run = (program: string, ...args: string[]) => promisify(execFile)(program, args, { cwd });
  copyFileSync(join(import.meta.dirname, `${model}.pml`), join(cwd, "model.pml"));
  await run("spin", ...(broken ? [broken] : SIZE).map((name) => `-D${name}`), "-a", "model.pml");
  await run("gcc", broken ? "-O0" : "-O1", "-w", "-DSAFETY", "-DNOREDUCE", "-o", "pan", "pan.c");
  return (await run("./pan", "-n", "-E")).stdout;
}

describe.skipIf(!hasSpin).each(MODELS)("the model of $model (needs spin and gcc)", ({ model, broken }) => {
  it("keeps its invariants in every state", { timeout: SIZE.length > 0 ? 0 : undefined }, async () => {
    const report = await search(model);
    console.log(model, report.match(/\d+ states, stored/)?.[0]);
    expect(report).toMatch(/errors: 0/);
    expect(report).not.toMatch(/Search not completed|too small/);
  });

  it.each(Object.entries(broken))("fails with %s: %s", async (name) => {
    expect(await search(model, name)).toMatch(/assertion violated/);
  });
});
