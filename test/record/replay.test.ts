import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openBag } from "../../src/record/bag.js";
import { TYPES } from "../../src/record/format.js";
import { replay } from "../../src/record/replay.js";
import { BagWriter } from "../../src/record/storage/bag-writer.js";
import { recorded } from "../../src/sim/recorded.js";
import { simulate } from "../../src/sim/simulate.js";
import { constructFaults, faults } from "../property/faults.js";
import { jsonLines, muster, scratch } from "../support/cli.js";
import { SHARE } from "../support/seeds.js";
import { edited, expectRefusal, record, RIVER, river, SCOUT_LOST, withInputs } from "./support.js";

/** `REPLAY_RUNS=1000` is the full check. */
const RUNS = Number(process.env.REPLAY_RUNS ?? 40 * SHARE);

const scoutingSucceeds = (input, agent) => {
  if (agent === "Kestrel" && input.kind === "result" && input.result === "failure") input.result = "success";
};

describe("muster replay", { timeout: 3_600_000 }, () => {
  it("finds the same decisions in a run with a lost robot, with none of its files at hand", () => {
    const { status, stdout } = muster(["replay", record(SCOUT_LOST)], { cwd: scratch() });
    expect(stdout).toMatch(/^The same: \d+ inputs to 6 agents/);
    expect(status).toBe(0);
  });

  it.each([faults, constructFaults])("finds the same in generated runs of the suite $name", (suite) => {
    const folder = join(scratch(), "bag");
    let restarts = 0;
    for (let seed = 1; seed <= RUNS; seed++) {
      const made = suite.make(seed);
      const out = new BagWriter(folder, { warn: expect.unreachable });
      let inputs = 0;
      const run = { ...made, tap: () => inputs++, onEvent: ({ kind }) => (restarts += Number(kind === "restarted")) };
      const { options, flush } = recorded(run, out, { mission: "generated", files: {} });
      simulate(options);
      flush();
      void out.close();
      expect(replay(openBag(folder)), `seed ${seed}`).toMatchObject({ inputs, first: undefined, gaps: [] });
      rmSync(folder, { recursive: true });
    }
    expect(restarts).toBeGreaterThan(RUNS / 20);
  });

  it("names the first decision that differs once one input is changed", () => {
    const bag = record(RIVER);
    const { t } = openBag(bag)
      .events()
      .find(({ result }) => result === "failure");
    const changed = withInputs(bag, scoutingSucceeds);
    const { status, stdout } = muster(["replay", changed]);
    expect(stdout).toMatch(/first decision that differs is Kestrel's/);
    expect(stdout).toMatch(/recorded +Kestrel fails at Scouting.*\n +replayed +Kestrel completes Scouting/);
    expect(stdout).not.toMatch(/versions differ/);
    expect(status).toBe(1);
    expect(JSON.parse(muster(["replay", changed, "--json"]).stdout)).toMatchObject({ same: false, first: { t } });
  });

  it("notices one flipped bit in one heartbeat", () => {
    let packets = 0;
    const changed = withInputs(record(RIVER), (input) => {
      if (input.kind === "packet" && ++packets === 500) input.bytes[input.bytes.length - 1] ^= 1;
    });
    expect(muster(["replay", changed]).status).toBe(1);
  });

  it("opens a bag of another version, and says that the versions differ", () => {
    const other = edited(record(RIVER), TYPES.manifest, (manifest) => (manifest.version = "0.0.9+0badc0de"));
    const note = expect.stringMatching(/recorded by Muster 0\.0\.9\+0badc0de, and this is \d/);
    expect(muster(["replay", other])).toMatchObject({ status: 0, stderr: note });
    expect(muster(["report", other, "--out", join(scratch(), "report.html")])).toMatchObject({
      status: 0,
      stderr: note,
    });
    expect(muster(["replay", withInputs(other, scoutingSucceeds)]).stdout).toMatch(/The versions differ: 0\.0\.9/);
  });

  it("does not call a bag the same when inputs are missing from it", () => {
    let logs = 0;
    const holed = edited(record(RIVER), TYPES.inputs, ({ agent }) => agent !== "Heron" || ++logs !== 3);
    expect(muster(["replay", holed])).toMatchObject({
      status: 3,
      stdout: expect.stringMatching(/Heron was not replayed/),
    });
    expect(muster(["replay", edited(holed, TYPES.inputs, () => false)]).status).toBe(3);
  });
});

describe("muster replay --monitors", { timeout: 120_000 }, () => {
  const fleet = readFileSync(river("fleet.yaml"), "utf8");
  const fog = (bag, text, ...more) => {
    const { stdout } = muster(["replay", bag, "--monitors", "f.yaml", "--json", ...more], {
      cwd: scratch({ "f.yaml": text }),
    });
    return jsonLines(stdout).find(({ agent, event }) => agent === "Kestrel" && event === "FogAhead");
  };

  it("raises an event when the flight did, sooner with a wider threshold, and never with a narrow one", () => {
    const bag = record(RIVER);
    const { t } = openBag(bag)
      .events()
      .find(({ event }) => event === "FogAhead");
    expect(fog(bag, fleet).raised[0].t).toBeCloseTo(t, 3);
    expect(fog(bag, fleet.replace("fog_range, below: 4", "fog_range, below: 5")).raised[0].t).toBeLessThan(t - 0.2);
    expect(fog(bag, fleet.replace("fog_range, below: 4", "fog_range, below: 0.1"))).toMatchObject({
      raised: [],
      raisedBefore: [{ t: expect.closeTo(t, 3) }],
    });
  });

  it("takes a bag of sensors alone, given the mission", () => {
    const sensors = edited(record(RIVER), TYPES.manifest, () => false);
    expectRefusal(muster(["replay", sensors, "--monitors", river("fleet.yaml")]), /--mission/);
    expect(fog(sensors, fleet, "--mission", river("mission.yaml")).raised).toHaveLength(1);
  });
});
