/** The preflight check of a recording, on a real disk. */
import { statfsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { LiveRecording } from "../../src/record/live.js";
import { recordingOf } from "../../src/runtime/bags/live.js";
import { openSite } from "../operator/site.js";
import { hasMosquitto } from "../radio/mosquitto.js";
import { scratch } from "../support/cli.js";
import { compileInline } from "../support/compile.js";

function recording(record: string | false | undefined, lasts = "10min") {
  const { mission, fleet } = compileInline({
    recipes: "R => Goal\nSUBACTIONS: A\nSUCCEED_WHEN: A",
    mission: { goal: "Goal", agents: { a: { can: ["A"] } } },
    fleet: { vehicles: { a: { kind: "rover", home: [0, 0], record: ["camera"], battery: { lasts } } } },
  });
  const manifest = { team: "team", world: "real", sources: { files: {} }, compiled: { mission, fleet } };
  const clock = { nowMs: Date.now(), now: () => clock.nowMs };
  const live = new LiveRecording(recordingOf({ record }, manifest, { of: "vehicle", name: "a" }), clock);
  onTestFinished(() => live.close());
  return { live, clock };
}

describe("the check of a recording", () => {
  it("goes by the rate at which topics really come, for as long as the battery lasts", () => {
    const folder = scratch();
    const { bavail, bsize } = statfsSync(folder);
    // At 1 MB a second, twice what is free.
    const { live, clock } = recording(folder, `${Math.ceil((2 * bavail * bsize) / 1e6)}s`);
    expect(live.inspect()).toMatchObject([{ what: "recording", verdict: "ok" }]);
    const camera = { topic: "/a/camera", type: "std_msgs/msg/String", schema: "string data" };
    live.use((recorder) => {
      const copy = recorder.copier(camera);
      for (let frame = 0; frame < 30; frame++) copy(Buffer.alloc(100_000));
    });
    clock.nowMs += 3000;
    const [{ verdict, detail }] = live.inspect();
    expect(verdict).toBe("failed");
    expect(detail).toMatch(/min need [\d.]+ [MG]B: free [\d.]+ [MG]B in \S+, list fewer topics under `record`/);
    expect(detail).toContain(folder);
  });

  it.skipIf(!hasMosquitto)("adds up the recordings that share a disk (needs mosquitto)", async (test) => {
    const { bavail, bsize } = statfsSync(scratch());
    // At the least rate, 15 MB an hour, each takes two thirds of what is free.
    const lasts = `${Math.ceil(((2 / 3) * bavail * bsize) / 15e6)}h`;
    const [agents, guards] = [recording(scratch(), lasts).live, recording(scratch(), lasts).live];
    const { craft, agent, failedChecks } = await openSite(test, "rover");
    await agent("v", () => agents.inspect());
    expect(await failedChecks()).toEqual({});

    const [check] = guards.inspect();
    craft.checks = [check];
    const { recording: detail } = await failedChecks();
    expect(detail).toMatch(/with 1 other recording on that disk, [\d.]+ [MG]B is lacking: free that much/);
    craft.checks = [{ ...check, disk: { ...check.disk, id: "on another host" } }];
    expect(await failedChecks()).toEqual({});
  });

  it("fails if the usual folder cannot be written", () => {
    vi.stubEnv("XDG_STATE_HOME", join(scratch({ file: "" }), "file"));
    onTestFinished(() => vi.unstubAllEnvs());
    expect(recording(undefined).live.inspect()).toMatchObject([
      { verdict: "failed", detail: expect.stringMatching(/cannot write in \S+bags.*--record FOLDER/) },
    ]);
  });
});
