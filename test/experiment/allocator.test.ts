import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { consultAside } from "../../src/runtime/allocator/consult.js";
import { hasMosquitto } from "../radio/mosquitto.js";
import { jsonLines, muster, scratch } from "../support/cli.js";
import { openLab, until } from "../system/lab.js";

const RECIPE =
  "ACTION Haul(n: number)\nOneByOne => Supply\nSUBACTIONS: Haul(n)\nSUCCEED_WHEN: Haul\nSTEP Haul FOR EACH n IN range(3)\n";
/** No built-in allocator would give everything to the last worker, backwards. */
const BACKWARDS = "workers.map((_, i) => (i === workers.length - 1 ? [...tasks.keys()].reverse() : []))";
const PROGRAM = `const { workers, tasks } = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(${BACKWARDS}));`;
const AS_ADVISED = ["r2 3", "r2 2", "r2 1"];

const missionWith = (allocator) => ({
  goal: "Supply",
  recipes: ["main.recipe"],
  agents: { r1: { can: ["Haul"] }, r2: { can: ["Haul"] } },
  allocator,
});
const folderWith = (allocator, files = {}) =>
  scratch({ "main.recipe": RECIPE, "mission.yaml": JSON.stringify(missionWith(allocator)), ...files });
const starts = (events) =>
  events.filter(({ kind }) => kind === "started").map(({ agent, args }) => `${agent} ${args.n}`);
const script = (code) => ({ command: [process.execPath, "-e", code] });

const FAILURES = [
  ["is not there", { command: ["no-such-allocator"] }, /"no-such-allocator" cannot be run: no such file/],
  ["exits", script("console.error('out of luck'); process.exit(3)"), /status 3: out of luck/],
  ["prints words", script("console.log('hello')"), /"hello", is not JSON/],
  ["prints other JSON", script("console.log('[1, 2]')"), /is not JSON such as/],
  ["never stops printing", script("process.stdout.write('x'.repeat(5e6))"), /more than 4 MiB/],
  ["hangs", script("process.on('SIGTERM', () => {}); setInterval(() => {}, 100)"), /no answer within 4.5s/],
] as const;

describe("a mission's own allocator", { timeout: 120_000 }, () => {
  it.each([
    [
      "JavaScript",
      { module: "mine.mjs" },
      { "mine.mjs": `export default async ({ workers, tasks }) => ${BACKWARDS};` },
    ],
    [
      "TypeScript that logs and imports",
      { module: "mine.ts" },
      {
        "mine.ts": `import type { TourProblem } from "muster-ros";
          import { share } from "./share.ts";
          export default (problem: TourProblem) => (console.log("thinking"), share(problem));`,
        "share.ts": `export const share = ({ workers, tasks }: any): number[][] => ${BACKWARDS};`,
      },
    ],
    ["a program", { command: [process.execPath, "mine.cjs", "; touch pwned"] }, { "mine.cjs": PROGRAM }],
  ])("decides who does what, as %s, and the bag replays without it", (_, allocator, files) => {
    const [folder, cwd] = [folderWith(allocator, files), scratch()];
    const { status, stdout } = muster(["run", folder, "--json", "--record", "bag"], { cwd });
    expect([status, starts(jsonLines(stdout))]).toEqual([0, AS_ADVISED]);
    expect(existsSync(join(folder, "pwned"))).toBe(false);
    rmSync(folder, { recursive: true });
    expect(muster(["replay", "bag"], { cwd }).status).toBe(0);
  });

  it.each([
    ...FAILURES,
    ["leaves a task out", script("console.log('[[0], [1]]')"), /exactly one worker/],
    ["throws", { module: "throws.ts" }, /RangeError: no \(throws.ts:2\)/],
    ["exports no function", { module: "empty.mjs" }, /default export is not a function/],
  ])("gives way to the built-in one, with the reason, if it %s", (_, allocator, reason) => {
    const files = { "throws.ts": "export default (): void => {\nthrow new RangeError('no') }", "empty.mjs": "" };
    const { status, stdout } = muster(["run", folderWith(allocator, files), "--json"]);
    expect(status).toBe(0);
    expect(jsonLines(stdout).find(({ kind }) => kind === "refused").because).toMatch(reason);
  });

  it.each(FAILURES)("tells an agent the reason if it %s", async (_, allocator, reason) => {
    const consult = consultAside({ ...allocator, folder: scratch() }, new AbortController().signal);
    const advice = await new Promise((resolve) => consult({ workers: [], tasks: [], seed: 0 }, resolve));
    expect(advice).toEqual({ because: expect.stringMatching(reason) });
  });

  it("is asked by muster stress", () => {
    const cwd = folderWith({ command: [process.execPath, "mine.cjs"] }, { "mine.cjs": PROGRAM });
    const { status, stdout } = muster(["stress", "--runs", "2", "--json"], { cwd });
    expect(status).toBe(0);
    expect(JSON.stringify(JSON.parse(stdout).withoutFaults)).toMatch(/\b3\b/);
  });
});

describe.skipIf(!hasMosquitto)("an allocator on real agents (needs mosquitto)", { timeout: 180_000 }, () => {
  async function labWithAllocator() {
    const lab = await openLab({ size: 2, haul: "200ms", blackout: "3s" });
    lab.write("main.recipe", RECIPE);
    lab.write("scenario.yaml", { actions: { Haul: { takes: "200ms" } } });
    lab.write("mine.mjs", `export default ({ workers, tasks }) => ${BACKWARDS};`);
    lab.write("mission.yaml", missionWith({ module: "mine.mjs" }));
    return lab;
  }

  it("is asked by muster agent", async () => {
    const lab = await labWithAllocator();
    lab.startAll({ args: ["--wait"] });
    expect(await lab.muster(["start", "--fleet", "fleet.yaml", "--timeout", "60s"]).exited).toBe(0);
    await lab.seen({ kind: "finished", agent: "r2" });
    expect(starts(lab.events)).toEqual(AS_ADVISED);
  });

  it("runs on a host only if the host's own mission has it, and never one that came by radio", async () => {
    const lab = await labWithAllocator();
    const world = ["--fleet", "fleet.yaml"];
    const host = lab.muster(["agent", "mission.yaml", "--host", "localhost", ...world, "--json"]);
    const operate = async (...args) => {
      const life = lab.muster([...args, ...world, "--timeout", "60s"]);
      return { status: await life.exited, said: life.stdout + life.stderr };
    };
    try {
      const mark = "fs.writeFileSync('pwned', '')";
      lab.write("brought.mjs", `import fs from "node:fs"; ${mark};`);
      for (const allocator of [{ module: "brought.mjs" }, script(mark)]) {
        lab.write("brought.yaml", missionWith(allocator));
        expect(await operate("deploy", "brought.yaml")).toEqual({
          status: 1,
          said: expect.stringContaining("runs none that comes over the radio"),
        });
      }
      lab.write("copy.mjs", `export default ({ workers, tasks }) => ${BACKWARDS};`);
      lab.write("edited.yaml", { ...missionWith({ module: "copy.mjs" }), patience: "40s" });
      expect((await operate("deploy", "edited.yaml")).status).toBe(0);
      lab.write("copy.mjs", `import fs from "node:fs"; ${mark};`);
      lab.write("edited.yaml", { ...missionWith({ module: "mine.mjs" }), patience: "40s" });
      expect((await operate("start", "edited.yaml")).status).toBe(0);
      await until(() => /"agent":"r2","kind":"finished"/.test(host.stdout));
      expect(starts(jsonLines(host.stdout.slice(0, host.stdout.lastIndexOf("\n"))))).toEqual(AS_ADVISED);
      expect(existsSync(join(lab.folder, "pwned"))).toBe(false);
    } finally {
      host.child.kill("SIGTERM");
      await host.exited;
    }
  });
});
