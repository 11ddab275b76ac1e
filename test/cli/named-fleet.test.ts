import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { compile, load, openBag } from "../../src/index.js";
import { jsonLines, muster, scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";

const RESCUE = "recipes/search_and_rescue";
const MISSION = "goal: Look\nagents: { Kite: { can: [Look] } }\n";
const fleetOf = (team: string) => `team: ${team}\nvehicles: { Kite: {} }\n`;
/** A command reads its fleet before it goes on any radio, so this fault shows which file it took. */
const FAULTY = "radio: 5\n";

/** A copy of a shipped mission, in `sub`, that does not name the fleet beside it. */
function withoutItsFleet(shipped: string): string {
  const cwd = scratch();
  cpSync(join(ROOT, shipped), join(cwd, "sub"), { recursive: true });
  const path = join(cwd, "sub/mission.yaml");
  writeFileSync(path, readFileSync(path, "utf8").replace("fleet: fleet.yaml\n", ""));
  return cwd;
}

describe("a mission that names its fleet", () => {
  const FILES = {
    "sub/mission.yaml": `${MISSION}fleet: ../lab.yaml\n`,
    "lab.yaml": fleetOf("lab"),
    "other.yaml": fleetOf("other"),
  };

  it("runs as it does with --fleet", () => {
    const named = muster(["run", RESCUE, "--json"]);
    expect(named.status, named.stderr).toBe(0);
    expect(named.stdout).toBe(muster(["run", RESCUE, "--fleet", `${RESCUE}/fleet.yaml`, "--json"]).stdout);
  });

  it("finds it from its own folder, and yields to one that is given", () => {
    expect(compile({ mission: "sub/mission.yaml", files: FILES }).fleet?.team).toBe("lab");
    expect(compile({ mission: "sub/mission.yaml", fleet: "other.yaml", files: FILES }).fleet?.team).toBe("other");
  });

  it("is told where it names a file that is not there", () => {
    const { diagnostics } = compile({ mission: "m.yaml", files: { "m.yaml": `${MISSION}fleet: gone.yaml\n` } });
    expect(diagnostics).toMatchObject([{ file: "m.yaml", line: 3, code: "unreadable" }]);
  });

  it("has it in its bag, without the secrets in its comments", () => {
    const cwd = scratch({ ...FILES, "lab.yaml": `${fleetOf("lab")}# the password is swordfish\n` });
    expect(muster(["run", "sub", "--record", "bag"], { cwd }).status).toBe(0);
    const { fleet, sources } = openBag(join(cwd, "bag"));
    expect([fleet?.team, sources.files[sources.fleet!]?.trim()]).toEqual(["lab", fleetOf("lab").trim()]);
  });

  it.each([
    "check",
    "start",
    "abort",
    "lost Kite",
    "agent --name Kite",
    "agent --host localhost",
    "vehicle --name Kite",
    "rules . --as Kite",
    "console --live",
    "collect",
    "gazebo prepare . --out world",
  ])("has muster %s take that one, and not fleet.yaml", (words) => {
    const cwd = scratch({ "mission.yaml": `${MISSION}fleet: lab.yaml\n`, "lab.yaml": FAULTY, "fleet.yaml": FAULTY });
    const { status, stdout, stderr } = muster(words.split(" "), { cwd });
    expect(stdout + stderr).toMatch(/^lab\.yaml:1:/m);
    expect(status).toBe(2);
  });

  it("leads a stop to it, however broken its other lines are", () => {
    const cwd = scratch({ "mission.yaml": "goal: [\nfleet: lab.yaml\n", "lab.yaml": FAULTY, "fleet.yaml": FAULTY });
    expect(muster(["abort"], { cwd }).stderr).toMatch(/^lab\.yaml:1:/);
  });

  it.each(["delayed_meeting", "field_survey", "mixed_team", "patrol", "river_crossing"])("is how %s ships", (name) => {
    const folder = join(ROOT, "recipes", name);
    expect(load({ mission: folder, rehearsal: true, toRun: false }).fleetPath).toBe(join(folder, "fleet.yaml"));
  });
});

describe("a fleet.yaml that merely lies beside the mission", () => {
  const ADVICE = 'sub/fleet.yaml was not read. Add "fleet: fleet.yaml" to the mission, or give --fleet sub/fleet.yaml.';

  it.each(["run sub", "stress sub", "start sub", "vehicle sub --name Kite", "agent sub --name Kite"])(
    "is named when muster %s fails for want of it",
    (words) => {
      const { status, stderr } = muster(words.split(" "), { cwd: withoutItsFleet(RESCUE) });
      expect(stderr).toContain(ADVICE);
      expect(status).toBe(2);
    },
  );

  it("is named after a run that fails", () => {
    const files = { "sub/mission.yaml": MISSION, "sub/fleet.yaml": fleetOf("lab") };
    const cwd = scratch({ ...files, "fails.yaml": "actions: { Look: { result: failure } }" });
    expect(muster(["run", "sub", "--scenario", "fails.yaml"], { cwd }).stderr).toContain(ADVICE);
    expect(muster(["run", "sub"], { cwd }).stderr).toBe("");
  });

  const waitingFor = (event: string, below: string) =>
    scratch({
      "sub/mission.yaml": "goal: G\nrecipes: [main.recipe]\nagents: { Kite: { can: [Look] } }\n",
      "sub/main.recipe": `R => G\nSUBACTIONS: Look\nSUCCEED_WHEN: Look * ${event}\n`,
      "sub/fleet.yaml": `vehicles: { Kite: { monitors: { Near: { topic: t, type: pkg/Type, field: data, below: ${below} } } } }`,
    });

  it.each([
    ["run", "3", 2],
    ["run", "close", 2],
    ["check", "3", 0],
    ["check", "close", 0],
  ])("is named when muster %s misses the event of its monitor with below: %s", (command, below, expected) => {
    const { status, stdout, stderr } = muster([command, "sub"], { cwd: waitingFor("Near", below) });
    expect(stdout + stderr).toContain(ADVICE);
    expect(status).toBe(expected);
  });

  it.each(["run", "check"])("is not blamed by muster %s for an event that it does not raise", (command) => {
    const { stdout, stderr } = muster([command, "sub"], { cwd: waitingFor("Sunrise", "3") });
    expect((stdout + stderr).match(/(unknown|unread)-\w+/g)).toEqual(["unknown-event"]);
  });

  it("is not blamed for an error that it would not mend", () => {
    const cwd = scratch({ "mission.yaml": `${MISSION}leader: Nobody\n`, "fleet.yaml": fleetOf("lab") });
    expect(jsonLines(muster(["check", "--json"], { cwd }).stdout).map(({ code }) => code)).toEqual(["unknown-agent"]);
  });
});
