/** Proxies and people as `muster agent` processes on a keyed broker. */
import { describe, expect, it } from "vitest";
import { newTeamKey } from "../../src/radio/secrets.js";
import { BROOD, broodIn } from "../members/support.js";
import { hasMosquitto } from "../radio/mosquitto.js";
import { openLab, STEPS, until } from "./lab.js";

const KEY = { KEY: newTeamKey() };

/** `r1` is the cheapest for Haul. `r2` is the next, and scripted, as `r3` is. */
async function labWith(r1: unknown) {
  const lab = await openLab({ haul: "200ms" });
  const agents = { r2: { can: STEPS, costs: { Haul: 9, Clear: 9 } }, r3: { can: ["Clear"] }, r1: { can: ["Haul"] } };
  const fleet = {
    simulated: true,
    blackout: "1s",
    radio: { mqtt: lab.broker.url, team_key: { env: "KEY" } },
    members: { r1 },
  };
  lab.write("mission.yaml", { goal: "Supply", recipes: ["relief.recipe"], agents });
  lab.write("fleet.yaml", fleet);
  const operate = async (...args: string[]) => {
    const life = lab.muster([...args, "--fleet", "fleet.yaml"], { env: KEY });
    return { status: await life.exited, said: life.stdout + life.stderr };
  };
  async function begin(options = {}) {
    const args = ["--wait", "--linger", "5min"];
    for (const name of ["r2", "r3"]) lab.start(name, { env: KEY, args });
    const proxy = lab.start("r1", { env: KEY, ...options, args: [...args, ...(options.args ?? [])] });
    expect(await operate("start", "--detach", "--timeout", "60s", "--scenario", "scenario.yaml")).toMatchObject({
      status: 0,
    });
    return proxy;
  }
  return { lab, fleet, begin, operate };
}

describe.skipIf(!hasMosquitto)("members (needs mosquitto)", { timeout: 120_000 }, () => {
  it.each(["SIGKILL", "SIGSTOP"])(
    "a command and all that it started end when its proxy gets %s, and a spare takes over",
    async (signal) => {
      const { lab, begin } = await labWith({ actions: { Haul: { command: ["sh", "-c", BROOD] } } });
      const proxy = await begin();
      await until(() => broodIn(lab.folder).length === 4);
      proxy.child.kill(signal);
      await until(() => broodIn(lab.folder).length === 0);
      // The promises then hold only if the spare began no sooner.
      lab.note("r1", "killed");
      await lab.conclude(["r2", "r3"]);
    },
  );

  it("a person works through a terminal, and the status shows them", async () => {
    const { lab, begin, operate } = await labWith("person");
    const pilot = await begin({ args: ["--terminal"], stdin: "pipe" });
    await until(() => pilot.stderr.includes("Task 1: Haul."));
    pilot.child.stdin.write(`1 decline ${" ".repeat(2 ** 24)}!\n1 accept\n`);
    await until(() => /at most 10000 characters[^]*1 done/.test(pilot.stderr));
    expect((await operate("status")).said).toMatch(/r1 +running +Supply\/Haul +person, at work/);
    pilot.child.stdin.write("1 done\n");
    await lab.conclude();
    expect(lab.all({ kind: "ended", action: "Haul" })).toMatchObject([{ agent: "r1" }]);
  });

  it("a second copy of a proxy is refused, and a role can be moved while the first works on", async () => {
    const { lab, begin, operate } = await labWith("person");
    const pilot = await begin({ args: ["--terminal"], stdin: "pipe" });
    await until(() => pilot.stderr.includes("Task 1: Haul."));
    const copy = lab.muster([...lab.command("r1"), "--terminal", "--journal", "j2"], { env: KEY });
    expect([await copy.exited, copy.stderr]).toEqual([2, expect.stringContaining("already has an agent called r1")]);
    expect(await operate("plan")).toMatchObject({ status: 0, said: expect.stringMatching(/Haul +r1 [^]*under way/) });
    expect((await operate("plan", "--assign", "Haul=r3")).said).toMatch(/r3 cannot take Haul: its "can"/);
    expect(await operate("plan", "--assign", "Report=r2")).toMatchObject({ status: 0 });
    await operate("pause");
    expect((await operate("plan", "--timeout", "2s")).said).toMatch(/Haul +r1 /);
    await operate("resume");
    await operate("plan", "--assign", "Haul=r2");
    await lab.conclude();
    expect(lab.all({ kind: "ended", action: "Haul", result: "success" })).toMatchObject([{ agent: "r2" }]);
    expect(lab.all({ kind: "refused" })).toEqual([]);
  });

  it("a person's proxy without the team key gets no task, and the team goes on without it", async () => {
    const { lab } = await labWith("person");
    const outsider = lab.start("r1", { env: { KEY: newTeamKey() }, args: ["--terminal"], stdin: "pipe" });
    for (const name of ["r2", "r3"]) lab.start(name, { env: KEY });
    await lab.conclude(["r2", "r3"], ["r1"]);
    expect(lab.all({ kind: "started", action: "Haul" })).toMatchObject([{ agent: "r2" }]);
    expect(outsider.stderr).toMatch(/dropping packets that no teammate signed/);
    expect(outsider.stderr).not.toMatch(/Task/);
  });

  it("a host's service runs the commands of its own fleet file, and none that comes over the radio", async () => {
    const { lab, fleet, operate } = await labWith({ actions: { Haul: { command: ["true"] } } });
    const host = lab.muster(
      ["agent", "mission.yaml", "--fleet", "fleet.yaml", "--host", "localhost", "--linger", "0s"],
      { env: KEY },
    );
    try {
      expect((await operate("start", "--timeout", "60s")).said).toMatch(/r1 +completes Haul/);
      lab.write("sent.yaml", { ...fleet, members: { r1: { actions: { Haul: { command: ["touch", "sent"] } } } } });
      await until(async () => (await lab.muster(["deploy", "--fleet", "sent.yaml"], { env: KEY }).exited) === 0);
      await until(() => host.stderr.includes("no member that comes over the radio is run"));
    } finally {
      host.child.kill("SIGTERM");
      await host.exited;
    }
  });
});
