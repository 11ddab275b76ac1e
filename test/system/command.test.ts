import { readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { hasMosquitto } from "../radio/mosquitto.js";
import { STEPS, openLab, until } from "./lab.js";

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
const journalsOf = (lab) => filesUnder(lab.folder).filter((path) => path.endsWith(".journal"));

async function expectRefusal(life, cause) {
  expect(await life.exited).toBe(2);
  expect(life.stderr).toMatch(cause);
  expect(life.stderr).not.toMatch(/\n\s+at /);
}

describe.skipIf(!hasMosquitto)("muster agent (needs mosquitto)", { timeout: 120_000 }, () => {
  it("runs a mission and exits, and the same commands then run it again", async () => {
    const lab = await openLab({ haul: "1s" });
    for (const round of [1, 2]) {
      const lives = lab.startAll({ args: [] });
      expect(await Promise.all(lives.map(({ exited }) => exited))).toEqual([0, 0, 0]);
      for (const action of STEPS) expect(lab.all({ kind: "ended", action, result: "success" })).toHaveLength(round);
    }
  });

  it("tells a person what happens, perceives the scenario's events, and exits 1 on failure", async () => {
    const lab = await openLab({ size: 1 });
    lab.write("relief.recipe", "Relief => Supply\nSUBACTIONS: Haul\nSUCCEED_WHEN: Haul\nHaul := Dawn\n");
    lab.write("scenario.yaml", {
      actions: { Haul: { takes: "100ms", result: "failure" } },
      events: [{ at: "300ms", event: "Dawn" }],
    });
    const life = lab.muster([...lab.command("r1"), "--linger", "0"]);
    expect(await life.exited).toBe(1);
    expect(life.stdout).toMatch(/Dawn[^]*Haul[^]*fail/);
  });

  it("says that a verdict is of the run that it rejoined, and begins a new run at its next start", async () => {
    const lab = await openLab({ size: 1 });
    lab.start("r1");
    await lab.hauler();
    await lab.kill("r1");
    const again = () => lab.muster([...lab.command("r1"), "--linger", "0"]);
    const rejoined = again();
    await rejoined.exited;
    expect(rejoined.stdout).toContain("That is the verdict of the run that r1 rejoined.");
    const next = again();
    expect(await next.exited).toBe(0);
    expect(next.stdout).toContain("r1 is ready for a new run");
    expect(next.stdout).not.toContain("rejoined");
  });

  it("cancels its goal when stopped, runs only once at a time, and stays out after damage until told", async () => {
    const lab = await openLab({ size: 1, haul: "1h" });
    const first = lab.start("r1");
    await lab.hauler();
    await expectRefusal(lab.muster(lab.command("r1")), /already running/);
    first.child.kill("SIGINT");
    expect(await first.exited).toBe(3);
    expect(lab.all({ kind: "ended", action: "Haul" })).toMatchObject([{ result: "cancelled" }]);

    lab.write("relief.recipe", "Relief => Supply\nSUBACTIONS: Survey\nSUCCEED_WHEN: Survey\n");
    await expectRefusal(lab.muster(lab.command("r1")), /unfinished run.*--fresh/);
    const [journal] = journalsOf(lab);
    writeFileSync(journal, readFileSync(journal).fill(0xee, 200, 204));
    await expectRefusal(lab.muster(lab.command("r1")), /r1\.journal is damaged: the record at byte/);
    expect(await lab.start("r1", { args: ["--fresh", "--linger", "0"] }).exited).toBe(0);
  });

  it("stops when its disk fills in the middle of a write, and carries on once there is room", async () => {
    const lab = await openLab({ size: 1, haul: "100ms" });
    const cramped = lab.start("r1", { prefix: ["sh", "-c", 'ulimit -f 3; exec "$@"', "sh"] });
    await expectRefusal(cramped, /cannot write to .*r1\.journal/);
    lab.start("r1");
    await lab.conclude();
  });

  it("with --wait, begins only once a teammate is given the order", async () => {
    const lab = await openLab({ haul: "100ms" });
    for (const name of ["r1", "r2"]) lab.start(name, { args: ["--wait", "--linger", "5min"] });
    await lab.seen({ kind: "elected" });
    await sleep(1500);
    expect(lab.all({ kind: "established" })).toEqual([]);
    lab.start("r3");
    await lab.conclude();
  });

  it("never rehearses an action or an event for a real fleet", async () => {
    const lab = await openLab({ size: 1 });
    const fleet = (actions) => ({ simulated: false, radio: { mqtt: lab.broker.url }, vehicles: { r1: { actions } } });
    const wait = [{ wait: "1s" }];
    lab.write("fleet.yaml", fleet({ Survey: wait, Clear: wait, Report: wait }));
    await expectRefusal(lab.muster(["agent", "--name", "r1", "--fleet", "fleet.yaml"]), /unbound-action.*Haul/);
    lab.write("fleet.yaml", fleet({ Survey: wait, Clear: wait, Report: wait, Haul: wait }));
    await expectRefusal(lab.muster(lab.command("r1")), /has real vehicles/);
    await expectRefusal(lab.muster(["agent", "--name", "r1", "--fleet", "fleet.yaml"]), /needs ROS 2/);
  });

  it("names a wrong agent or option", async () => {
    const lab = await openLab();
    await expectRefusal(lab.muster(lab.command("r11")), /"r11".*r1/);
    await expectRefusal(lab.muster([...lab.command("r1"), "--linger", "soon"]), /soon/);
  });

  it("makes a key that only its owner can read, and never overwrites one", async () => {
    const lab = await openLab();
    const made = lab.muster(["key", "team.key"]);
    expect(await made.exited).toBe(0);
    const key = readFileSync(join(lab.folder, "team.key"), "utf8");
    expect(key).toMatch(/^[0-9a-f]{64}\n$/);
    expect(made.stdout + made.stderr).not.toContain(key.trim());
    expect(statSync(join(lab.folder, "team.key")).mode & 0o777).toBe(0o600);
    await expectRefusal(lab.muster(["key", "team.key"]), /already exists/);
    expect(readFileSync(join(lab.folder, "team.key"), "utf8")).toBe(key);
  });

  it("works over TLS with a password and a key, shuts out a wrong one, and shows no secret", async () => {
    const password = "correct-horse-battery";
    const [key, wrongKey] = ["5a".repeat(32), "c3".repeat(32)];
    const lab = await openLab({
      size: 4,
      broker: { tls: true, login: ["lab", password] },
      radio: { username: "lab", password: { env: "PASSWORD" }, team_key: { env: "KEY" } },
    });
    const env = { PASSWORD: password, KEY: key, DEBUG: "*" };
    const turnedAway = lab.muster(lab.command("r4"), { env: { ...env, PASSWORD: `${password}-staple` } });
    await expectRefusal(turnedAway, /Not authorized/);

    const stranger = lab.start("r4", { env: { ...env, KEY: wrongKey } });
    const team = ["r1", "r2", "r3"];
    const lives = [turnedAway, stranger, ...team.map((name) => lab.start(name, { env }))];
    await until(() => lives.some(({ stderr }) => stderr.includes("the same key")));
    await lab.conclude(team, ["r4"]);
    expect(lab.all({ agent: "r4" }).filter(({ kind }) => /started|heard|finished/.test(kind))).toEqual([]);

    const shown = [
      ...lives.flatMap((life) => [life.stdout, life.stderr]),
      ...journalsOf(lab).map((path) => readFileSync(path)),
    ];
    for (const secret of [password, key, wrongKey]) expect(shown.some((text) => text.includes(secret))).toBe(false);
  });
});
