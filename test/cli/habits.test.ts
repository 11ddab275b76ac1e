/** What all commands have in common, tried on each that is registered. */
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { has, hasMosquitto, startBroker } from "../radio/mosquitto.js";
import { jsonLines, MUSTER, muster, scratch } from "../support/cli.js";
import { EVERY_COMMAND, usageFault } from "../support/commands.js";
import { ROOT } from "../support/compile.js";

const ESCAPE = "\u001B";
const BAG = join(ROOT, "test/record/format-2");
const MEETING = join(ROOT, "recipes/delayed_meeting");
const TEAM = "--fleet team.yaml --timeout 50ms";
const FILES = {
  "mission.yaml": "goal: Work\nagents: { r1: { can: [Work] } }",
  "quick.yaml": "actions: { Work: { takes: 10ms } }",
  "fleet.yaml": "vehicles: { r1: { kind: rover, home: [0, 0], actions: { Work: [{ wait: 1s }] } } }",
  moves: "",
  "experiment.yaml": "seeds: 1",
};

/** A quick use of each that prints something. The team is a broker with no robot on it. */
const USES: Record<string, string> = {
  doctor: "desk",
  init: "site",
  check: "absent.yaml",
  brief: "",
  run: "",
  rules: `${MEETING} --fleet ${MEETING}/fleet.yaml --as speaker`,
  train: "mission.yaml --as r1 --script moves",
  graph: "--format dot",
  schema: "mission",
  key: "",
  stress: "--runs 1",
  experiment: "",
  "gazebo prepare": "mission.yaml --fleet fleet.yaml --out world",
  replay: BAG,
  why: BAG,
  export: `${BAG} --out data`,
  report: BAG,
  console: BAG,
  collect: "bags --list",
  agent: "--name r1 --fleet team.yaml --scenario quick.yaml --linger 0",
  deploy: `${TEAM} --scenario quick.yaml`,
  preflight: `${TEAM} --scenario quick.yaml`,
  start: `${TEAM} --scenario quick.yaml`,
  plan: `${TEAM} --scenario quick.yaml`,
  status: TEAM,
  submit: `Work ${TEAM}`,
  tasks: TEAM,
  cancel: `a ${TEAM}`,
  finish: TEAM,
  pause: TEAM,
  resume: TEAM,
  abort: TEAM,
  release: `r1 ${TEAM}`,
  lost: `r1 ${TEAM}`,
  "cut-motors": `--all ${TEAM}`,
};
/** With no robot there, they give only their reason, on standard error. */
const REFUSED = ["deploy", "plan", "release", "start", "submit", "tasks", "cancel", "finish"];
/** Their work is in the ROS suite. */
const NEED_ROS = ["vehicle", "control", "gazebo detect", "gazebo direct"];

const needsBroker = (name: string) => name === "collect" || USES[name]?.includes("team.yaml");

/** Runs in a folder of its own, until it ends. The console ends only when it is told to. */
async function use(name: string, options: string[], closed = false) {
  const broker = needsBroker(name) ? await startBroker() : undefined;
  onTestFinished(() => broker?.remove());
  const cwd = scratch({ ...FILES, "team.yaml": `radio: { mqtt: "${broker?.url}" }\nvehicles: { r1: {} }` });
  const env = { PATH: process.env.PATH, HOME: cwd, TERM: "xterm-256color" };
  if (name === "collect") muster(["agent", ...USES.agent.split(" "), "--record", "bags"], { cwd, env });
  const words = `${name} ${USES[name]}`.trim().split(" ");
  const child = spawn(process.execPath, [MUSTER, ...words, ...options], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  let stdout = "";
  if (closed) child.stdout.destroy();
  else child.stdout.on("data", (chunk) => ((stdout += chunk), name === "console" && child.kill("SIGINT")));
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "close")]);
  return { status, stdout, stderr };
}

describe.each([...EVERY_COMMAND])("muster %s", (name, command) => {
  it("has --json, and help with examples that can be typed", () => {
    expect(command.options.map(({ long }) => long)).toContain("--json");
    let help = "";
    command.configureOutput({ writeOut: (part) => (help += part) }).outputHelp();
    const examples = /^Examples:\n((?: {2}.+\n)+)/m.exec(help)[1].match(/(?<=^ {2}|\| )muster .*/gm) ?? [];
    expect(examples.flatMap((line) => usageFault(line) ?? [])).toEqual([]);
    expect([...Object.keys(USES), ...NEED_ROS]).toContain(name);
  });

  const live = needsBroker(name);
  it.skipIf(NEED_ROS.includes(name) || (live && !hasMosquitto))(
    `prints only JSON under --json, and ends quietly on a closed pipe${live ? " (needs mosquitto)" : ""}`,
    async () => {
      const [json, closed] = await Promise.all([use(name, ["--json"]), use(name, [], true)]);
      expect(jsonLines(json.stdout).length === 0, json.stderr).toBe(REFUSED.includes(name));
      expect(closed.stderr).not.toMatch(/EPIPE|Cannot write|\n\s+at /);
      expect(closed.status).toBeOneOf([0, 1, 2, 3]);
      expect(json.stderr + closed.stderr).not.toContain(ESCAPE);
    },
  );
});

describe("colour", () => {
  it("and all other output of every command pass through one file", () => {
    const sources = readdirSync(join(ROOT, "src"), { recursive: true }).filter((file) => /\.tsx?$/.test(file));
    const bypasses = /styleText|\\(?:u001b|x1b)\[\d+m|console\.log|process\.stdout\.write/i;
    expect(sources.filter((file) => bypasses.test(readFileSync(join(ROOT, "src", file), "utf8")))).toEqual([
      "runtime/output.ts",
    ]);
  });

  it.skipIf(process.platform !== "linux" || !has("script"))(
    "goes only to a terminal that wants it (needs script)",
    () => {
      const cwd = scratch(FILES);
      const env = { PATH: process.env.PATH, TERM: "xterm-256color" };
      const onTerminal = (more = {}) =>
        spawnSync("script", ["-qec", `"${process.execPath}" "${MUSTER}" check`, "/dev/null"], {
          cwd,
          env: { ...env, ...more },
        }).stdout;
      const outputs = [onTerminal(), onTerminal({ NO_COLOR: "1" }), muster(["check"], { cwd, env }).stdout].map(String);
      expect(outputs.map((output) => [output.includes("no errors"), output.includes(ESCAPE)])).toEqual([
        [true, true],
        [true, false],
        [true, false],
      ]);
    },
  );
});
