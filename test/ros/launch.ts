/** Runs the launch files as a user would, and reads what they leave. */
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { jsonLines, scratch } from "../support/cli.js";
import { noRos, soon, start } from "./support.js";

export const noGazebo = noRos || spawnSync("gz", ["sim", "--versions"]).status !== 0;

/** Enough for a real-time factor of a fifth. */
export const FLIGHT_MS = 600_000;

export interface Sample {
  t: number;
  simS: number;
  x: number;
  y: number;
  z: number;
}

/** Each vehicle's poses, from the file that `poses:=` names. */
export function readTracks(path: string): Record<string, Sample[]> {
  const tracks = {};
  for (const row of readFileSync(path, "utf8").trim().split("\n").slice(1)) {
    const [t, simS, vehicle, x, y, z] = row.split(",");
    (tracks[vehicle] ??= []).push({ t: +t, simS: +simS, x: +x, y: +y, z: +z });
  }
  return tracks;
}

export function launch(file: string, args: string[] = [], { cwd = scratch(), env = {} } = {}) {
  const run = start("ros2", ["launch", "muster", file, "headless:=true", "trace:=trace", "poses:=poses", ...args], {
    cwd,
    env: { ...process.env, ROS_LOG_DIR: join(cwd, "log"), PYTHONUNBUFFERED: "1", ...env },
  });
  return Object.assign(run, {
    says: (pattern: RegExp) => soon(() => pattern.exec(run.output)!.length, FLIGHT_MS),
    pidOf: (name: string) =>
      Number(new RegExp(`\\[${name}-\\d+\\]: process started with pid \\[(\\d+)`).exec(run.output)[1]),
    trace: () => jsonLines(readFileSync(join(cwd, "trace"), "utf8")),
    tracks: () => readTracks(join(cwd, "poses")),
  });
}
