/** `muster brief` as users run it. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { compose } from "../../src/briefing/compose.js";
import { compile } from "../../src/language/compile.js";
import { resolveRadio } from "../../src/radio/settings.js";
import { loadLibrary } from "../../src/runtime/brief/library.js";
import { loadFleet } from "../../src/runtime/load-fleet.js";
import { load } from "../../src/runtime/load.js";
import { readText } from "../../src/runtime/read.js";
import { worldOf } from "../../src/runtime/world.js";
import { openGuards } from "../operator/guards.js";
import { hasMosquitto, startBroker } from "../radio/mosquitto.js";
import { jsonLines, MUSTER, muster, scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";
import { runChecked } from "../support/run.js";
import { openLab } from "../system/lab.js";

const page = readFileSync(join(ROOT, "docs/briefing.md"), "utf8");
const examples = (label: string) =>
  Array.from(page.matchAll(new RegExp(`^\`\`\`${label}\n(.*?)^\`\`\``, "gms")), ([, body]) => body);

function manualsFolder(files = {}) {
  const cwd = scratch({ "cases.yaml": examples("yaml cases")[0], ...files });
  cpSync(join(ROOT, "recipes/starter"), cwd, { recursive: true });
  return cwd;
}

/** Leaves this process free to serve, and the command's input open after any lines, as a recogniser does. */
async function briefing(cwd: string, args: string[], input: string) {
  const child = spawn(process.execPath, [MUSTER, "brief", "--json", ...args], {
    cwd,
    stdio: ["pipe", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill());
  child.stdin[input ? "write" : "end"](input);
  const [chunks, [status]] = await Promise.all([child.stdout.toArray(), once(child, "exit")]);
  return { status, remarks: jsonLines(chunks.join("")) };
}

describe("muster brief", { timeout: 120_000 }, () => {
  it("holds the manual's sessions, and the kept case then gives the same mission", () => {
    const cwd = manualsFolder();
    for (const session of examples("text session")
      .join("")
      .split(/^\$ muster /m)
      .slice(1)) {
      const [, command, shown] = /(.*)\n([^]*)/.exec(session);
      const input = (shown.match(/(?<=^> ).*\n/gm) ?? []).join("");
      expect(muster(command.split(" "), { cwd, input })).toMatchObject({ status: 0, ...(shown && { stdout: shown }) });
    }
    expect(muster(["check", "today"], { cwd })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("0 warnings"),
    });
    const again = muster(["brief", "--listen"], {
      cwd,
      input: "Right, listen.\r\nInspect and map, cell 25 m, wind 2 m/s\r\n",
    });
    expect(again.stdout).toContain("from FineMap.");
    const missionIn = (folder: string) => load({ mission: join(cwd, folder) }).mission;
    expect(missionIn("briefed")).toEqual(missionIn("today"));
  });

  it("goes from the commander's briefing of the three corridors, through approval, to the sweepers changing platoons", () => {
    const cwd = scratch();
    cpSync(join(ROOT, "recipes/three_corridors"), cwd, { recursive: true });
    const [, briefs, transcript, mission, scenario] = /^muster (.*) < (.*)\nmuster run (.*) --scenario (.*)/.exec(
      examples("sh corridors")[0],
    );
    const { status, stdout } = muster([...briefs.split(" "), "--json"], {
      cwd,
      input: readFileSync(join(cwd, transcript)),
    });
    expect([status, jsonLines(stdout)]).toMatchObject([
      0,
      [
        { kind: "passed-over" },
        { question: "Scouting", answer: "yes" },
        { question: "Corridors", answer: 3 },
        { question: "Weather", answer: "rain", by: "weather" },
        { kind: "unclear", question: "Platoons" },
        { kind: "asked", question: "Platoons" },
        { question: "Platoons", answer: 3 },
        { kind: "passed-over" },
        { kind: "passed-over" },
        { kind: "composed", cases: ["ThreeCorridors", "SoftGround", "NoReserve"] },
      ],
    ]);
    expect(muster(["check", mission, "--scenario", scenario], { cwd })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(" 0 warnings"),
    });
    const run = (folder: string) =>
      runChecked(worldOf(load({ mission: join(cwd, folder), scenario: join(cwd, scenario) })));
    const { verdict, events } = run(mission);
    const [[approval], advances, [transfer]] = [
      events("commanded"),
      events("started", "Advance"),
      events("transferred"),
    ];
    expect(advances.map(({ t, args }) => [t >= approval.t, args.avoidSoftSoil])).toEqual(Array(4).fill([true, true]));
    expect(events("ended", "Consent").map(({ t, result }) => [t < transfer.t, result])).toEqual(
      Array(2).fill([true, "success"]),
    );
    expect([transfer.agent, transfer.group, verdict]).toEqual(["Sweepers", "BravoPlatoon", "success"]);

    muster(["brief", "--out", "dry"], { cwd, input: "Reconnoitre three corridors with four platoons. No rain." });
    const dry = run("dry");
    expect(dry.events("started", "Advance").at(-1)).toMatchObject({ agent: "Delta", args: { avoidSoftSoil: false } });
    expect(dry.verdict).toBe("success");
  });

  it("asks nothing and changes nothing if the mission would be overwritten", () => {
    const cwd = manualsFolder({ "briefed/mission.yaml": "mine" });
    expect(muster(["brief"], { cwd, input: "watch" })).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining("would overwrite"),
    });
    expect(readFileSync(join(cwd, "briefed/mission.yaml"), "utf8")).toBe("mine");
  });

  it.each([
    ["a recipe would be overwritten", "inspect, wind 3 m/s, no map", 2, "overwrite briefed/inspection.recipe"],
    ["no case fits", "inspect, wind 30 m/s", 1, "The nearest is Inspect, which needs that Wind is below 8m/s."],
    ["the wind has two figures", "inspect, wind 5 m/s gusting 15, no map", 3, "Wind? That could be 5m/s or 15."],
    ["the input ends first", "inspect\n\u001b[2Jmmm", 3, "a question open: How strong is the wind?"],
  ])("writes nothing, and gives the answers back, if %s", (_, input, status, cause) => {
    const cwd = manualsFolder({ "briefed/inspection.recipe": "mine" });
    const ended = muster(["brief"], { cwd, input });
    expect([ended.status, (ended.stdout + ended.stderr).split(cause).length - 1]).toEqual([status, 1]);
    expect(ended.stderr).toContain("again:\n  Task: inspect\n");
    expect(ended.stdout).not.toContain("\u001b");
    expect(readdirSync(join(cwd, "briefed"))).toEqual(["inspection.recipe"]);
  });

  it("gives the answers back at Ctrl-C", async () => {
    const child = spawn(process.execPath, [MUSTER, "brief"], { cwd: manualsFolder() });
    onTestFinished(() => void child.kill());
    child.stdout.on("data", (text) => String(text).includes("Task: inspect") && child.kill("SIGINT"));
    child.stdin.write("inspect\n");
    const [errors, [, signal]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
    expect([signal, errors.join("")]).toEqual(["SIGINT", expect.stringContaining("again:\n  Task: inspect\n")]);
  });

  it.each(["watch", "inspect, no wind, map please\n0\n25", "inspect\n3\nn"])(
    "writes a mission that runs from the manual's library, after %j",
    (input) => {
      const cwd = manualsFolder();
      expect(muster(["brief"], { cwd, input })).toMatchObject({
        status: 0,
        stdout: expect.not.stringContaining("Task?"),
      });
      expect(muster(["run", "briefed"], { cwd }).status).toBe(0);
    },
  );

  it("prints a scenario that will do for a mission that waits for an event", () => {
    const mission = {
      goal: "KeepWatch",
      with: { route: "Fence" },
      import: ["relief"],
      agents: { a: { can: ["Lap"] } },
    };
    const cwd = scratch({ "cases.yaml": JSON.stringify({ format: 1, cases: { Watch: { mission } } }) });
    writeFileSync(join(cwd, "over.yaml"), /events: .*/.exec(muster(["brief"], { cwd }).stdout)[0]);
    expect(muster(["run", "briefed", "--scenario", "over.yaml"], { cwd }).status).toBe(0);
  });

  it("reports the files that cases name and that are not there, before any question", () => {
    const cwd = manualsFolder({
      "cases.yaml": "format: 1\ncases:\n  A: { from: mision.yaml }\n  B: { mission: { recipes: [gone.recipe] } }\n",
    });
    expect(muster(["brief"], { cwd })).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(/cases.yaml:3:14: .*there is "mission.yaml"[^]*cases.yaml:4:29: .*gone.recipe/),
    });
  });

  it("keeps no bag of a mission that failed, and no mission for which nothing says when it is right", () => {
    const cwd = manualsFolder({ "fails.yaml": "actions: { TakeSample: { result: failure } }" });
    expect(muster(["run", "--scenario", "fails.yaml", "--record", "bag"], { cwd }).status).toBe(1);
    const keep = (...args: string[]) => muster(["brief", "--as", "Mine", "--keep", ...args], { cwd });
    expect(keep("bag", "--when", "inspect")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("did not succeed"),
    });
    expect(keep("mission.yaml")).toMatchObject({ status: 2, stderr: expect.stringContaining("--when") });
    expect(existsSync(join(cwd, "cases.kept"))).toBe(false);
    expect(keep(".", "--when", "a patrol with no map").stdout).toContain("for when Task is watch and Map is no.");
  });

  it("puts questions to a program and to an HTTP service, and to the person when one is silent", async () => {
    const server = createServer(
      (request, response) => request.url === "/sky?at=Gate" && response.end('{"now": {"sky": "Light rain"}}'),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    const url = `http://127.0.0.1:${(server.address() as any).port}`;
    const actions = {
      Wind: { command: [process.execPath, "wind.cjs"] },
      Sky: { get: `${url}/sky?at=$at`, outputs: { sky: "now.sky" } },
      Fog: { get: `${url}/fog` },
    };
    const cwd = scratch({
      "wind.cjs": "console.log(JSON.stringify({ wind: 2.5 }))",
      "fleet.yaml": JSON.stringify({ members: { weather: { actions } } }),
      "cases.yaml": `
        format: 1
        questions:
          Wind: { ask: Wind?, unit: km/h, agent: { member: weather, action: Wind, gives: wind } }
          Sky: { ask: Sky?, answers: { dry: , rain: }, agent: { member: weather, action: Sky, with: { at: Gate }, gives: sky } }
          Fog: { ask: Fog?, agent: { member: weather, action: Fog, gives: fog } }
        cases:
          Wet: { when: { Wind: 9, Sky: rain, Fog: no }, mission: { goal: Wind, agents: { weather: { can: [Wind] } } } }
      `,
    });
    const { status, remarks } = await briefing(cwd, ["--fleet", "fleet.yaml", "--timeout", "5s"], "no\n");
    expect([status, remarks]).toMatchObject([
      0,
      [
        { kind: "answered", question: "Wind", answer: 2.5, by: "weather" },
        { kind: "answered", question: "Sky", answer: "rain", by: "weather" },
        { kind: "unavailable", question: "Fog", why: "it was silent for 5s" },
        { kind: "asked", question: "Fog" },
        { kind: "answered", answer: "no" },
        { kind: "composed", cases: ["Wet"] },
      ],
    ]);
  });

  it.skipIf(!hasMosquitto)("asks a live team who is ready, with mosquitto", async () => {
    const lab = await openLab({ size: 2 });
    lab.startAll({ args: ["--wait"] });
    const ready = (of?: string) => ({ team: "ready", of });
    const library = {
      format: 1,
      questions: { Robots: { ask: "?", unit: "count", agent: ready() }, Third: { ask: "?", agent: ready("r3") } },
      cases: {
        Pair: { when: { Robots: 2, Third: false }, from: "mission.yaml" },
        More: { when: { Robots: { min: 3 } } },
      },
    };
    writeFileSync(join(lab.folder, "cases.yaml"), JSON.stringify(library));
    expect(await briefing(lab.folder, ["--fleet", "fleet.yaml", "--timeout", "60s"], "")).toMatchObject({
      status: 0,
      remarks: [
        { question: "Robots", answer: 2, by: "the team" },
        { question: "Third", answer: "no" },
        { cases: ["Pair"] },
      ],
    });
  });

  it.skipIf(!hasMosquitto)("asks live vehicles for their batteries, with mosquitto", async () => {
    const broker = await startBroker();
    onTestFinished(() => broker.remove());
    const cwd = scratch({
      "fleet.yaml": `
        radio: { mqtt: "${broker.url}" }
        vehicles:
          r0: { kind: rover, driver: cmd_vel, home: [0, 0], fence: { x: [-4, 4], y: [-5, 50] }, actions: { Drive: [{ go_to: [0, 40] }] } }
      `,
      "cases.yaml": `
        format: 1
        questions: { Battery: { ask: Battery?, unit: "%", agent: { team: battery } } }
        cases: { Full: { when: { Battery: { min: 90 } }, mission: { goal: Drive, agents: { r0: { can: [Drive] } } } } }
      `,
    });
    const { guards, close } = await openGuards(1, resolveRadio(loadFleet(join(cwd, "fleet.yaml")).radio, process.env));
    onTestFinished(close);
    const { remarks } = await briefing(cwd, ["--fleet", "fleet.yaml", "--timeout", "3s"], "");
    expect(remarks).toMatchObject([{ answer: guards[0].body.status().battery, by: "the team" }, { cases: ["Full"] }]);
  });

  it("still opens a library of format 1, with its kept case", () => {
    const out = scratch();
    const { stdout } = muster(["brief", "test/briefing/format-1", "--out", out], {
      input: "inspect, wind 1 m/s, map, cell 25m",
    });
    expect(stdout).toContain("from FineMap.");
    expect(runChecked(worldOf(load({ mission: out }))).verdict).toBe("success");
  });
});

it("every mission that the shipped library can give has no warning, and succeeds", () => {
  const { parts, questions } = loadLibrary(join(ROOT, "recipes/cases.yaml"));
  const answers = new Map([[questions.get("Spacing"), 3]]);
  const missions = parts
    .get("main")
    .flatMap((main) => (main.needs.length > 0 ? parts.get(main.needs[0]).map((part) => [main, part]) : [[main]]));
  expect(missions).toHaveLength(5);
  for (const cases of missions) {
    const { folder, diagnostics } = compose({ cases, answers }, { read: readText, out: "out" });
    expect(diagnostics).toEqual([]);
    const { mission, scenario } = compile({ mission: "mission.yaml", files: Object.fromEntries(folder), toRun: true });
    expect(runChecked({ mission, scenario }).verdict).toBe("success");
  }
});
