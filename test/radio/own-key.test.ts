/** The key of a real fleet that names none. Each "lab" is a home folder of its own. */
import { copyFileSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { resolveRadio } from "../../src/radio/settings.js";
import { loadFleet, loadFleetToReach } from "../../src/runtime/load-fleet.js";
import { muster, scratch } from "../support/cli.js";
import { openLab, until } from "../system/lab.js";
import { hasMosquitto } from "./mosquitto.js";

const KEY_FILE = ".local/state/muster/team.key";
const FENCE = "fence: { x: [-5, 5], y: [-5, 5] }";
const REAL = `${FENCE}\nvehicles:\n  a: { driver: nav2, home: [0, 0] }`;
const fleetIn = (text: string) => join(scratch({ "fleet.yaml": text }), "fleet.yaml");
const keyOf = (text: string, HOME: string, load = loadFleet) => resolveRadio(load(fleetIn(text)).radio, { HOME }).key;

describe("a real fleet that names no key", () => {
  it("gets one that lasts, that only its user can read, and that no other user has", () => {
    const home = scratch();
    const key = keyOf(REAL, home);
    expect(key).toHaveLength(32);
    expect(statSync(join(home, KEY_FILE)).mode & 0o777).toBe(0o600);
    expect(keyOf(REAL, home)).toEqual(key);
    expect(keyOf(`${REAL}\nradio: { mqtt: "mqtt://broker.invalid" }`, home)).toEqual(key);
    expect(keyOf(REAL, scratch())).not.toEqual(key);
  });

  it("is the only kind that does", () => {
    const home = scratch();
    expect(keyOf(`simulated: true\n${REAL}`, home)).toBeUndefined();
    const named = loadFleet(fleetIn(`${REAL}\nradio: { team_key: { env: KEY } }`)).radio;
    expect(resolveRadio(named, { HOME: home, KEY: "5a".repeat(32) })).toEqual({ key: Buffer.alloc(32, 0x5a) });
    expect(readdirSync(home)).toEqual([]);
  });

  it("does not run with a damaged key or with none", () => {
    const home = scratch({ [KEY_FILE]: "5a5a" });
    expect(() => keyOf(REAL, home)).toThrow(/team\.key does not hold a team key/);
    expect(readFileSync(join(home, KEY_FILE), "utf8")).toMatch(/^5a5a\s*$/);
    expect(() => keyOf(REAL, scratch({ ".local": "" }))).toThrow(/none can be made at .*team\.key.*`team_key`/);
  });

  it.each([
    [true, REAL],
    [true, REAL.replace("nav2", "nva2")],
    [true, REAL.replace("driver", "drivr")],
    [true, REAL.replace("nav2", "{ name: nav2 }")],
    [true, "members:\n  pilot: person"],
    [true, "vehicles:\n  winch: { actions: { Wind: [{ function: wind }] } }"],
    [true, `simulated: false\n${REAL.replace("driver: nav2", "kind: rover")}`],
    [false, `simulated: true\n${REAL}`],
    [false, `${REAL.replace("driver: nav2", "kind: rover")} # was driver: nav2`],
    [false, REAL.replace("driver: nav2", "kind: rover, driver: simulated")],
    [false, `${REAL.replace("driver: nav2", "kind: rover")}\nmembers:\n  pilot: person`],
  ])("signs a stop (%s) as its robots expect when this has a slip: %j", (isKeyed, text) => {
    const home = scratch();
    expect(keyOf(`${text}\nblackout: soon`, home, loadFleetToReach)).toEqual(isKeyed ? keyOf(REAL, home) : undefined);
  });

  it("is told by `muster check` how to copy it to the hosts that it names", () => {
    const cwd = scratch({
      r: "Way => Go\nSUBACTIONS: A\nSUCCEED_WHEN: A",
      "mission.yaml": "{ goal: Go, recipes: [r], agents: { a: { can: [A] } } }",
      "here.yaml": `${REAL}\nactions: { A: [go_home] }`,
      "afar.yaml": `${REAL.replace("home", "host: turtle, home")}\nactions: { A: [go_home] }`,
    });
    const check = (fleet: string) => muster(["check", "--fleet", fleet], { cwd, env: { HOME: cwd } });
    expect(check("here.yaml")).toMatchObject({ status: 0, stderr: "" });
    expect(check("afar.yaml").stderr).toMatch(/\(turtle\).*scp -p \S+team\.key HOST:\.local\/state\/muster\//);
    expect(existsSync(join(cwd, KEY_FILE))).toBe(false);
  });
});

describe.skipIf(!hasMosquitto)("real fleets on defaults, with mosquitto", () => {
  async function realLab(names: string[]) {
    const lab = await openLab();
    const agents = Object.fromEntries(names.map((name) => [name, { can: ["A"] }]));
    const program = { actions: { A: { command: [process.execPath, "-e", ""] } } };
    lab.write("r", "Way => Go\nSUBACTIONS: A\nSUCCEED_WHEN: A");
    lab.write("mission.yaml", { goal: "Go", recipes: ["r"], agents });
    lab.write("fleet.yaml", {
      radio: { mqtt: lab.broker.url },
      members: Object.fromEntries(names.map((name) => [name, program])),
    });
    const run = (args: string[], HOME = lab.folder) =>
      lab.muster([...args, "--fleet", "fleet.yaml"], { env: { HOME } });
    return { lab, run };
  }

  it("agree on one key when all their processes start at once", async () => {
    const names = ["a", "b", "c", "d"];
    const { lab, run } = await realLab(names);
    const agents = names.map((name) => run(["agent", "--name", name]));
    const start = run(["start", "--timeout", "60s"]);
    expect(await start.exited, start.stdout + start.stderr).toBe(0);
    for (const agent of agents) expect(await agent.exited, agent.stderr).toBe(0);
    expect(readdirSync(join(lab.folder, KEY_FILE, "..")).sort()).toEqual(["team", "team.key"]);
  });

  it("do not obey another lab, say how to copy the key, and obey once it is copied", async () => {
    const { lab, run } = await realLab(["a", "b"]);
    const elsewhere = scratch();
    const [a, stranger] = [run(["agent", "--name", "a"]), run(["agent", "--name", "b"], elsewhere)];
    await until(() => /no teammate signed.*scp -p \S+team\.key HOST:/.test(a.stderr + stranger.stderr));
    stranger.child.kill();
    await stranger.exited;

    const b = run(["agent", "--name", "b"]);
    await until(() => b.stdout !== "");
    for (const order of ["abort", "start"]) {
      const unheard = run([order, "--timeout", "3s"], elsewhere);
      expect(await unheard.exited).not.toBe(0);
      expect(unheard.stderr).toMatch(/scp -p \S+team\.key HOST:/);
    }
    const ready = run(["preflight", "--timeout", "60s"]);
    expect(await ready.exited, ready.stdout).toBe(0);

    copyFileSync(join(lab.folder, KEY_FILE), join(elsewhere, KEY_FILE));
    expect(await run(["start", "--timeout", "60s"], elsewhere).exited).toBe(0);
    expect([await a.exited, await b.exited]).toEqual([0, 0]);
  });
});
