/** The console as users run it, and a browser to look at it with. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const MUSTER = join(import.meta.dirname, "../../bin/muster.js");
const river = (file: string) => join(import.meta.dirname, "../../recipes/river_crossing", file);

export const RIVER = [river("mission.yaml"), "--fleet", river("fleet.yaml")];
export const WITH_SPARE = [river("spare.mission.yaml"), "--fleet", river("fleet.yaml")];
export const SCOUT_LOST = [...WITH_SPARE, "--scenario", river("scout-lost.scenario.yaml")];

/** A shipped mission, which names its own fleet, under one of its scenarios. */
export function shipped(name: string, scenario?: string): string[] {
  const folder = join(import.meta.dirname, "../../recipes", name);
  return [folder, ...(scenario ? ["--scenario", join(folder, `${scenario}.scenario.yaml`)] : [])];
}

const installed = (...names: string[]) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);

export const CHROMIUM = installed("chromium", "chromium-browser", "google-chrome");
export const FIREFOX = installed("firefox-esr", "firefox");
export const PDFTOTEXT = installed("pdftotext");

export const launch = () => chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });

export async function startConsole(args: string[], env = process.env) {
  const child = spawn(process.execPath, [MUSTER, "console", ...args], { env, stdio: ["ignore", "pipe", "pipe"] });
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));
  const exited = once(child, "exit");
  const [url] = await Promise.race([
    once(createInterface(child.stdout), "line"),
    exited.then(() => Promise.reject(new Error(stderr))),
  ]);
  const { origin, hash } = new URL(url);
  const headers = { origin, authorization: `Bearer ${hash.slice(1)}` };
  const send = (command: object) =>
    fetch(`${origin}/command`, { method: "POST", headers, body: JSON.stringify(command) });
  async function* feed(): AsyncGenerator<any> {
    let pending = "";
    for await (const text of (await fetch(`${origin}/feed`, { headers })).body!.pipeThrough(new TextDecoderStream())) {
      const lines = (pending + text).split("\n");
      pending = lines.pop()!;
      for (const line of lines) yield JSON.parse(line);
    }
  }
  const stop = async () => (child.kill("SIGCONT"), child.kill("SIGINT"), (await exited)[0]);
  return { url: url as string, origin, headers, child, send, feed, stop };
}

/** The files of a survey in which each squad of drones has its own field, and each drone a strip of it. */
export function survey(squads: number, size: number): Record<string, string> {
  const range = (count: number) => Array.from({ length: count }, (_, index) => index);
  const fields = range(squads).map((squad) => `Field${squad + 1}`);
  const strips = (squad: number) => range(size).map((strip) => `Strip${squad + 1}_${strip + 1}`);
  const recipe = (goal: string, steps: string[]) =>
    `Cover${goal} => ${goal}\nSUBACTIONS: ${steps.join(", ")}\nSUCCEED_WHEN: ${steps.join(" * ")}\n`;
  const [agents, vehicles, areas]: Record<string, object>[] = [{}, {}, {}];
  const [across, widthM, lengthM] = [Math.min(squads, 5), size * 5 + 10, 40];
  for (const squad of range(squads)) {
    const [west, south] = [(squad % across) * widthM, Math.floor(squad / across) * (lengthM + 12)];
    areas[fields[squad]] = { x: [west - 2, west + size * 5 - 1], y: [south + 4, south + lengthM + 2] };
    const sweep = (x: number, endM: number) => [
      [x, south + endM],
      [x + 2, south + endM],
      [x + 2, south + 6],
    ];
    const actions = strips(squad).map((strip, index) => [
      strip,
      [{ follow: sweep(west + index * 5, lengthM - ((index * 7 + squad * 3) % 11)) }],
    ]);
    for (const index of range(size)) {
      const name = `d${String(squad * size + index + 1).padStart(3, "0")}`;
      const own = [actions[index], actions[(index + 1) % size]];
      agents[name] = { can: own.map(([strip]) => strip), costs: { [own[1][0] as string]: 5 } };
      const limits = { speed: `${1 + ((index * 3 + squad) % 5) / 4}m/s` };
      vehicles[name] = { kind: "drone", home: [west + index * 5, south], limits, actions: Object.fromEntries(own) };
    }
  }
  const fence = { x: [-6, across * widthM - 6], y: [-6, Math.ceil(squads / across) * (lengthM + 12) - 4] };
  return {
    "mission.yaml": JSON.stringify({ goal: "Survey", recipes: ["survey.recipe"], agents }),
    "survey.recipe": [recipe("Survey", fields), ...fields.map((field, squad) => recipe(field, strips(squad)))].join(
      "\n",
    ),
    "fleet.yaml": JSON.stringify({ fence, ceiling: 10, areas, vehicles }),
  };
}
