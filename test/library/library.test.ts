import { execFile } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { NEVER, of, throwError } from "rxjs";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Failed, InputError, runAgent } from "../../src/index.js";
import { hasMosquitto, startBroker } from "../radio/mosquitto.js";
import { MUSTER, scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";

const EXAMPLES = join(ROOT, "recipes/own_code");
const node = (args, folder = scratch()) =>
  promisify(execFile)(process.execPath, args, { cwd: folder, env: { ...process.env, XDG_STATE_HOME: folder } });

async function greenhouse(options = {}) {
  const broker = await startBroker();
  onTestFinished(() => broker.remove());
  const folder = scratch({ "fleet.yaml": `radio: { mqtt: "${broker.url}" }\nblackout: 5s` });
  const events = [];
  const run = () =>
    runAgent({
      mission: EXAMPLES,
      fleet: join(folder, "fleet.yaml"),
      name: "Sprinkler",
      journal: folder,
      linger: 0,
      monitors: { DoorShut: of(true) },
      onEvent: (event) => events.push(event),
      ...options,
      actions: { Measure: async () => ({ dryness: 1 }), Water: async () => {}, ...options.actions },
    });
  return { folder, events, run, ended: (action) => events.find((e) => e.kind === "ended" && e.action === action) };
}

it("runs a mission in the embedded world", { timeout: 60_000 }, async () => {
  expect((await node([join(EXAMPLES, "simulate.js")])).stdout).toMatch(/Survey\n[^]*\nsuccess\n$/);
});

describe.skipIf(!hasMosquitto)("an agent in a program, with mosquitto", { timeout: 90_000 }, () => {
  it("runs the example, passing one step's output to the next", async () => {
    const { folder } = await greenhouse();
    const { stdout } = await node([join(EXAMPLES, "agent.js"), "fleet.yaml"], folder);
    expect(stdout).toBe("valve open for 4 litres\nvalve shut\nsuccess\n");
  });

  it("fails a step whose function throws Failed", async () => {
    const { run, ended } = await greenhouse({ actions: { Measure: () => Promise.reject(new Failed("no probe")) } });
    expect(await run()).toBe("failure");
    expect(ended("Measure")).toMatchObject({ result: "failure" });
  });

  it.each([
    ["throws anything else", () => Promise.reject(new TypeError("oops")), /oops/],
    ["returns what no recipe can use", async () => ({ dryness: { very: true } }), /outputs/],
  ])("is unable if a function %s", async (_, Measure, because) => {
    const stop = new AbortController();
    const { run, ended } = await greenhouse({ actions: { Measure }, signal: stop.signal });
    const verdict = run();
    await vi.waitUntil(() => ended("Measure"), 30_000);
    stop.abort();
    await verdict;
    expect(ended("Measure")).toMatchObject({ result: "unable", because: expect.stringMatching(because) });
  });

  it("aborts a function on a pause, calls it again on resuming, and waits for it when stopped", async () => {
    const [said, stop] = [[], new AbortController()];
    const Water = async ({ signal }) => {
      said.push("open");
      await sleep(600_000, undefined, { signal }).finally(() => sleep(100).then(() => said.push("shut")));
    };
    const { folder, run } = await greenhouse({ actions: { Water }, signal: stop.signal });
    const verdict = run();
    await vi.waitUntil(() => said.length === 1, 30_000);
    for (const verb of ["pause", "resume"]) await node([MUSTER, verb, "--timeout", "30s"], folder);
    await vi.waitUntil(() => said.length === 3, 30_000);
    stop.abort();
    expect(await verdict).toBeUndefined();
    expect(said).toEqual(["open", "shut", "open", "shut"]);
  });

  it("ends with the error of a monitor that fails", async () => {
    const { run } = await greenhouse({ monitors: { DoorShut: throwError(() => new Error("unplugged")) } });
    await expect(run()).rejects.toThrow("unplugged");
  });

  it("keeps a fact up to date from a monitor", async () => {
    const mission = scratch({
      "mission.yaml":
        "goal: G\nrecipes: [g.recipe]\nfacts: { Dry: {} }\nagents: { Sprinkler: { can: [Water], observes: [Dry] } }",
      "g.recipe": "R => G\nSUBACTIONS: Water\nSUCCEED_WHEN: Water\nWater := Dry",
    });
    const { run, events } = await greenhouse({ mission, monitors: { Dry: of(false, true) } });
    expect(await run()).toBe("success");
    expect(events).toContainEqual(expect.objectContaining({ kind: "believed", fact: "Dry", is: true }));
  });
});

it("refuses an agent that lacks a function for something that it can do", async () => {
  const options = { mission: EXAMPLES, name: "Sprinkler", actions: { Measure() {} }, monitors: { DoorShut: NEVER } };
  await expect(runAgent(options)).rejects.toEqual(
    new InputError('The mission says that Sprinkler can do "Water", and it has no such action.'),
  );
});
