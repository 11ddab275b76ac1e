import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { COMMANDS } from "../../src/cli/commands.js";
import { FILE_KINDS } from "../../src/language/schemas.js";
import { jsonLines, MUSTER, muster, scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";

const SLIPS = {
  "mission.yaml": "goal: Goal\nrecipes: [main.recipe]\nagents: { r1: { can: [Scouting, Moving] } }\nleader: R1",
  "main.recipe": "R => Goal\nSUBACTIONS: Scouting, Moving\nSUCCEED_WHEN: Moving\nMoving := Scuoting",
};

describe("every command", () => {
  it("is listed in the help, and has help of its own", () => {
    const { stdout } = muster(["--help"]);
    for (const name of Object.keys(COMMANDS)) expect(stdout).toContain(`\n  ${name} `);
    expect(muster(["help", "run"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("Examples:\n  muster run"),
    });
  });

  it.each([
    [["chekc"], "Did you mean check?"],
    [["check", "--senario", "x"], "Did you mean --scenario?"],
    [["schema", "recipe"], FILE_KINDS.join(", ")],
  ])("refuses %j with status 2", (args, words) => {
    expect(muster(args)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(words) });
  });

  it("says so when its output cannot be written", () => {
    const { status, stderr } = spawnSync("sh", ["-c", '"$0" "$1" schema mission >/dev/full', process.execPath, MUSTER]);
    expect([status, String(stderr)]).toEqual([2, "error: Cannot write the output: no space left on device.\n"]);
  });
});

describe("muster check", () => {
  it("shows each problem with its line and a suggestion, and exits 2", () => {
    expect(muster(["check"], { cwd: scratch(SLIPS) })).toEqual({
      status: 2,
      stderr: "",
      stdout: [
        'mission.yaml:4:9: error unknown-agent: "R1" is not an agent of this mission.',
        "  4 | leader: R1",
        "    |         ^^",
        '  Did you mean "r1"?',
        "",
        'main.recipe:4:11: error unknown-event: "Scuoting" is not a step of "R", and nothing raises it as an event.',
        "  4 | Moving := Scuoting",
        "    |           ^^^^^^^^",
        '  Did you mean "Scouting"?',
        "",
        "Found 2 errors and 0 warnings.\n",
      ].join("\n"),
    });
  });

  it("gives them as JSON", () => {
    expect(jsonLines(muster(["check", ".", "--json"], { cwd: scratch(SLIPS) }).stdout)).toMatchObject([
      { file: "mission.yaml", line: 4, column: 9, severity: "error", code: "unknown-agent" },
      { file: "main.recipe", line: 4, column: 11, length: 8, code: "unknown-event" },
    ]);
  });

  it.each([
    ["mision.yaml", 'no such file or directory (there is "mission.yaml")'],
    ["/dev/zero", "larger than 4 MiB"],
    ["picture.png", "not UTF-8 text"],
    ["main.recipe", "a recipe"],
  ])("says why %s is no mission", (path, cause) => {
    const { status, stdout } = muster(["check", path], { cwd: scratch({ ...SLIPS, "picture.png": Buffer.alloc(9) }) });
    expect([status, stdout]).toEqual([2, expect.stringContaining(cause)]);
  });

  it("reads a file that Notepad saved as Unicode", () => {
    const mission = Buffer.from("\uFEFFgoal: Décoller\r\nagents: { r1: { can: [Décoller] } }", "utf16le");
    expect(muster(["check", scratch({ "mission.yaml": mission })]).stdout).toContain("Décoller has no errors");
  });

  it("keeps a file's control characters from the terminal", () => {
    const { stdout } = muster(["check", scratch({ ...SLIPS, "main.recipe": "R => \u001B[2J \u009B" })]);
    expect([stdout.includes("error syntax"), /[^\P{Cc}\n]/u.test(stdout)]).toEqual([true, false]);
  });
});

describe("muster init", () => {
  it("writes a mission with no problems, whose YAML files point at their schemas", () => {
    const cwd = scratch();
    const [{ files }] = jsonLines(muster(["init", "new/site", "--json"], { cwd }).stdout);
    const scenario = files.find((file) => file.endsWith(".scenario.yaml"));
    expect(muster(["check", "new/site", "--scenario", scenario, "--json"], { cwd })).toMatchObject({
      status: 0,
      stdout: "",
    });
    const [, pointer] = /\$schema=(.*)/.exec(readFileSync(join(cwd, scenario), "utf8"))!;
    expect(JSON.parse(readFileSync(join(cwd, "new/site", pointer), "utf8")).title).toBe("Muster scenario");
  });

  it("writes nothing if it would overwrite anything", () => {
    const cwd = scratch({ "mission.yaml": "mine" });
    expect(muster(["init"], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining("mission.yaml") });
    expect([readdirSync(cwd), readFileSync(join(cwd, "mission.yaml"), "utf8")]).toEqual([["mission.yaml"], "mine"]);
  });
});

describe("muster schema", () => {
  const shipped = readdirSync(join(ROOT, "recipes"), { recursive: true }) as string[];
  const samples = [
    ...shipped
      .filter((file) => file.endsWith(".yaml"))
      .map((file) => [file, readFileSync(join(ROOT, "recipes", file), "utf8")]),
    ["advert.yaml", "name: Borrowed\ncan: [ThermalScan]\nhas: { thermal: true }\ngroups: [Drones]"],
  ];

  it.each(FILE_KINDS)("accepts each shipped %s file, and refuses an unknown key", (kind) => {
    const validate = new Ajv({ strict: false, logger: false }).compile(JSON.parse(muster(["schema", kind]).stdout));
    const files = samples.filter(([file]) => file.endsWith(`${kind}.yaml`));
    expect(files).not.toEqual([]);
    for (const [file, text] of files) {
      const value = parse(text, { merge: true });
      expect([file, validate(value) || validate.errors]).toEqual([file, true]);
      expect(validate({ ...value, colour: "red" })).toBe(false);
    }
  });
});
