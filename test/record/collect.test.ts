import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { decodePacket, encodePacket } from "../../src/protocol/packet.js";
import { openBag } from "../../src/record/bag.js";
import { Recorder } from "../../src/record/recorder.js";
import { BagWriter } from "../../src/record/storage/bag-writer.js";
import { load } from "../../src/runtime/load.js";
import { simulate } from "../../src/sim/simulate.js";
import { muster, scratch } from "../support/cli.js";
import { hasSshd, startSshd } from "./sshd.js";
import { expectRefusal, mcapOf, messagesIn } from "./support.js";

const NAMES = ["a", "b", "c", "d"];
const TODAY_MS = 1.8e12;

/** A relay of four robots, each a machine that writes its own bag by its own wrong clock. Gives the true trace. */
function fly(folder: string, { driftPpm = 0, scenario = {}, dayMs = TODAY_MS, seed = 1, firstSent = [] } = {}) {
  const cwd = scratch({
    "mission.yaml": `goal: Goal\nrecipes: [r]\nagents: { ${NAMES.map((name) => `${name}: { can: [Do${name}] }`)} }`,
    r: "Relay => Goal\nSUBACTIONS: Doa, Dob, Doc, Dod\nSUCCEED_WHEN: Dod\nDob := Doa\nDoc := Dob\nDod := Doc",
    "s.yaml": JSON.stringify({
      actions: Object.fromEntries(NAMES.map((name) => [`Do${name}`, { takes: "60s" }])),
      radio: { delay: "2ms", jitter: "6ms", loss: 0.02 },
      ...scenario,
    }),
  });
  const loaded = load({ mission: join(cwd, "mission.yaml"), scenario: join(cwd, "s.yaml") });
  // One has no clock battery, and thinks that it is 1970.
  const offsetsMs = [dayMs, dayMs - 40_000, 86_400_000, dayMs + 700];
  const clocks = new Map(
    NAMES.map((name, at) => [name, { offsetMs: offsetsMs[at], drift: ([0, 1, -1, 0.5][at] * driftPpm) / 1e6 }]),
  );
  const settings = { timing: { blackoutMs: 0, stoppingMs: 0 }, attended: undefined };
  const robots = new Map();
  const trace = [];
  simulate({
    mission: loaded.mission,
    scenario: { ...loaded.scenario, clocks },
    seed,
    tap(name, input, nowMs, effects) {
      if (!robots.has(name)) {
        const bag = new BagWriter(join(folder, name, `${name}_${dayMs}`), { warn: expect.unreachable });
        const process = {
          of: "agent",
          name,
          machine: name + dayMs,
          steadyZeroUs: clocks.get(name).offsetMs * 1000 - 5e6,
        };
        const manifest = { team: "lab", world: "real", sources: loaded.sources, compiled: loaded, settings, process };
        const robot = { bag, nowMs, flushedMs: nowMs };
        robots.set(
          name,
          Object.assign(robot, { recorder: new Recorder(bag, manifest, () => Math.round(robot.nowMs * 1000)) }),
        );
      }
      const robot = Object.assign(robots.get(name), { nowMs });
      robot.recorder.step(name, input, nowMs, input.kind === "boot" ? [...firstSent, ...effects] : effects);
      if (nowMs - robot.flushedMs < 750) return;
      robot.recorder.flush();
      robot.flushedMs = nowMs;
    },
    onEvent(event) {
      if (event.kind === "fault" || event.kind === "healed") return;
      trace.push(event);
      robots.get(event.agent).recorder.event(event);
    },
  });
  for (const { recorder, bag } of robots.values()) {
    recorder.flush();
    void bag.close();
  }
  return trace;
}

const collect = (cwd: string, ...more: string[]) => muster(["collect", ...NAMES, "--out", "joined", ...more], { cwd });
const of = (trace, agent) => trace.filter((event) => event.agent === agent);

describe("muster collect", { timeout: 240_000 }, () => {
  it.each([0, 100, 4000])("keeps causes first and within its stated error, with clocks %i ppm out", (driftPpm) => {
    const cwd = scratch();
    const truth = fly(cwd, { driftPpm });
    const { status, stdout } = collect(cwd);
    expect(status).toBe(0);
    const bag = openBag(join(cwd, "joined"));
    expect(bag.notes[0]).toMatch(/Times are on a's clock/);
    const joined = bag.events();
    for (const agent of ["b", "c", "d"]) {
      const statedMs = Number(new RegExp(`\\b${agent} ([\\d.]+) ms`).exec(stdout)[1]);
      expect(statedMs).toBeLessThan(driftPpm > 500 ? 50 : 12);
      expect(of(joined, agent).map(({ kind }) => kind)).toEqual(of(truth, agent).map(({ kind }) => kind));
      const errorsMs = of(joined, agent).map(({ t }, at) => Math.abs(t - of(truth, agent)[at].t) * 1000);
      expect(Math.max(...errorsMs)).toBeLessThanOrEqual(statedMs);
    }
    const deeds = (trace) =>
      trace.filter(({ kind }) => /started|ended/.test(kind)).map(({ kind, action }) => kind + action);
    expect(deeds(joined)).toEqual(deeds(truth));
    const times = messagesIn(bag.path).map(({ timeUs }) => timeUs);
    expect(times).toEqual(times.toSorted((a, b) => a - b));
    expect(muster(["replay", bag.path]).status).toBe(0);
  });

  it("says which clock it could not tie down, and which robot has no recording", () => {
    const cwd = scratch();
    fly(cwd, { scenario: { faults: [{ at: 0.5, mute: ["d"] }], limit: "30s" } });
    expect(collect(cwd).stdout).toMatch(/d \d+\.\d ms/);
    rmSync(join(cwd, "joined"), { recursive: true });
    fly(join(cwd, "cut"), { scenario: { faults: [{ at: 0, cut: ["d"] }], limit: "30s" } });
    const { stdout } = collect(join(cwd, "cut"));
    expect(stdout).toMatch(/clock of d .* unknown/);
    expect(stdout).toMatch(/No recording shows d taking part/);
  });

  it("joins the latest run unless told another, passes over a bad recording, and overwrites nothing", () => {
    const cwd = scratch({ "b/broken/broken_0.mcap": "" });
    const scenario = { limit: "5s" };
    fly(cwd, { scenario, dayMs: TODAY_MS - 3_600_000 });
    fly(cwd, { scenario });
    const ids = muster(["collect", ...NAMES, "--list"], { cwd }).stdout.match(/(?<=^run )\w+/gm);
    expect(ids).toHaveLength(2);
    expect(collect(cwd)).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(`Joined 4 recordings in joined: run ${ids[1]}`),
      stderr: expect.stringMatching(/broken_0\.mcap: it is empty.*left out/),
    });
    expectRefusal(collect(cwd, "--run", ids[0]), /never overwritten/);
    expectRefusal(collect(cwd, "--run", "1234"), /no run "1234"/);
    expect(collect(cwd, "--run", ids[0], "--out", "earlier").status).toBe(0);
    expect(openBag(join(cwd, "earlier")).orderedAt.getTime()).toBeCloseTo(TODAY_MS - 3_600_000, -2);
    expectRefusal(muster(["collect", "joined"], { cwd }), /not the bag of one agent[^]*no agent's recording/);
  });

  it("does not count an agent into an earlier run for telling a straggler how that run ended", () => {
    const cwd = scratch();
    const over = { type: "over", result: "success", because: "", incarnation: 1 };
    const packet = { mission: 0, recipes: 0, run: 0xabc, from: "a", incarnation: 1, to: "b", sentMs: 0, pulse: null };
    const bytes = encodePacket({ ...packet, messages: [over] });
    expect(decodePacket(bytes, 0)).toMatchObject({ run: 0xabc });
    fly(cwd, { scenario: { limit: "5s" }, firstSent: [{ kind: "send", to: ["b"], bytes, purpose: "link" }] });
    expect(muster(["collect", ...NAMES, "--list"], { cwd }).stdout).toMatch(
      /^run (?!00000abc)\w+ of 2027-01-15 08:00:00 UTC, by a, b, c and d\n$/,
    );
  });

  it("uses a damaged recording as far as it is sound", () => {
    const cwd = scratch();
    fly(cwd, { scenario: { limit: "20s" } });
    const file = mcapOf(join(cwd, "b", `b_${TODAY_MS}`));
    const bytes = readFileSync(file);
    writeFileSync(file, bytes.fill(0xee, bytes.length >> 1, (bytes.length >> 1) + 200));
    expect(collect(cwd).stdout).toMatch(/Joined 4 recordings[^]*b's agent is used only in part: .* damaged/);
    expect(muster(["replay", "joined"], { cwd }).status).toBe(0);
  });

  it.skipIf(!hasSshd)("fetches each bag once over SSH, and goes on without a host (needs sshd)", async () => {
    const vehicles = Object.fromEntries(NAMES.map((name) => [name, { kind: "station", host: `robot-${name}` }]));
    const cwd = scratch({
      "mission.yaml": `goal: Go\nrecipes: [r]\nagents: { ${NAMES.map((name) => `${name}: { can: [A] }`)} }`,
      r: "Way => Go\nSUBACTIONS: A\nSUCCEED_WHEN: A",
      "lab.yaml": JSON.stringify({ team: "lab", vehicles }),
    });
    const { env, calls, stop } = await startSshd(cwd, ["robot-a", "robot-b", "robot-c"]);
    fly(cwd, { scenario: { limit: "5s" } });
    for (const name of ["a", "b", "c"]) {
      cpSync(join(cwd, name), join(cwd, `robot-${name}/.local/state/muster/lab/bags`), { recursive: true });
    }
    const fetches = (out: string, complaint: RegExp) => {
      expect(muster(["collect", "--fleet", "lab.yaml", "--out", out], { cwd, env })).toMatchObject({
        status: 0,
        stdout: expect.stringMatching(/Joined 3 recordings[^]*No recording shows d/),
        stderr: expect.stringMatching(complaint),
      });
      expect(readdirSync(join(cwd, out))).toContain("metadata.yaml");
      expect(calls().match(/tar cf/g)).toHaveLength(3);
    };
    for (const out of ["first", "second"]) fetches(out, /^[^\n]*Cannot fetch robot-d.*Permission denied.*\n$/);
    await stop();
    fetches("third", /Cannot fetch robot-a.*Connection refused/);
  });
});
