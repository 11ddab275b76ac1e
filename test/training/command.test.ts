import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { MUSTER, muster, scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";

const page = readFileSync(join(ROOT, "docs/training.md"), "utf8");
const blocks = (label: string) =>
  Array.from(page.matchAll(new RegExp(`^\`\`\`${label}\n(.*?)^\`\`\``, "gms")), (match) => match[1]);
const ENGINES = blocks("sh")[0].trim().split(" ").slice(1);
const withScript = (text: string | Buffer, ...more: string[]) =>
  muster([...ENGINES, "--script", join(scratch({ moves: text }), "moves"), ...more]);

it("gives the manual's role card and debrief for the manual's script, which is the one that ships", () => {
  const [script] = blocks("moves");
  const { status, stdout } = withScript(script);
  expect(status).toBe(1);
  for (const text of blocks("text")) expect(stdout).toContain(text);
  expect(readFileSync(join(ROOT, "recipes/launch_status/engines-sloppy.moves"), "utf8")).toContain(script);
});

it("prints only the debrief under --json, and reads a script however it was typed and saved", () => {
  const script =
    "\uFEFFat 7 s: Do takereadings\r\n\r\n12s\tASK TelemetryGood\r\n31 do CheckEngines\r\n0:52 tell EnginesReady\r\n53.0 do ReportEngines";
  const { status, stdout } = withScript(Buffer.from(script, "utf16le"), "--json");
  expect([status, JSON.parse(stdout)]).toEqual([0, { trainee: "Engines", verdict: "success", t: 91.06, findings: [] }]);
});

it("places every problem of a script, and plays none of it", () => {
  const { status, stdout, stderr } = withScript(
    "5s do CheckEngine\nsoon ask RangeClear\n9s tell RangeClear\n9s quit\n2s quit\n12s jump",
  );
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr.match(/moves:\d+:\d+: error [a-z-]+/g)).toEqual([
    "moves:1:7: error unknown-step",
    "moves:2:1: error bad-value",
    "moves:3:9: error unknown-fact",
    "moves:5:1: error bad-value",
    "moves:6:5: error syntax",
  ]);
  expect(stderr).toContain('Did you mean "CheckEngines"?');
});

it("lets a person type their moves as the team goes on, and saves a script that gives the same debrief", async () => {
  const saved = join(scratch(), "try.moves");
  const child = spawn(process.execPath, [MUSTER, ...ENGINES, "--speed", "60", "--save", saved, "--json"], {
    cwd: ROOT,
  });
  const cues = new Map([
    ["completes PassTheCall", "do Nothing\ndo TakeReadings\n"],
    ["complete TakeReadings", "ask TelemetryGood\n"],
    ["tells you that TelemetryGood", "do CheckEngines\n"],
    ["grants Report to Engines", "do ReportEngines\n"],
    ["asks you whether EnginesReady", "tell EnginesReady\n"],
  ]);
  let [seen, stdout] = ["", ""];
  child.stdout.on("data", (text) => (stdout += text));
  child.stderr.on("data", (text) => {
    seen += text;
    for (const [cue, move] of cues) if (seen.includes(cue) && cues.delete(cue)) child.stdin.write(move);
  });
  await once(child, "close");
  const debrief = JSON.parse(stdout);
  expect(seen).toContain('You cannot do "Nothing". You can do TakeReadings, CheckEngines or ReportEngines.');
  expect(debrief.verdict).toBe("success");
  expect(debrief.findings).toContainEqual(expect.objectContaining({ fault: "late", subject: "EnginesReady" }));
  expect(JSON.parse(muster([...ENGINES, "--script", saved, "--json"]).stdout)).toEqual(debrief);

  const again = muster([...ENGINES, "--save", saved], { input: "quit\n" });
  expect([again.status, readFileSync(saved, "utf8")]).toEqual([2, expect.stringContaining("tell EnginesReady")]);
}, 60_000);

it("refuses a typed line that is too long, and ends a drill while what it saves is still a script", () => {
  const saved = join(scratch(), "try.moves");
  const input = `do ${"x".repeat(2 ** 24)}\n${"tell EnginesReady\n".repeat(20_000)}`;
  const { stdout, stderr } = muster([...ENGINES, "--save", saved, "--json"], { input });
  expect(stderr).toContain("A line has at most 10000 characters");
  expect(stderr).toContain("A drill has at most 10000 moves");
  expect(JSON.parse(muster([...ENGINES, "--script", saved, "--json"]).stdout)).toEqual(JSON.parse(stdout));
});
