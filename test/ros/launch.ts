/** Runs the launch files as a user would, and reads what they leave. */
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { jsonLines, scratch } from "../support/cli.js";
import { noRos, soon, start } from "./support.js";
import { readTracks } from "./tracks.js";

export const noGazebo = noRos || spawnSync("gz", ["sim", "--versions"]).status !== 0;

/** Enough for a real-time factor of a fifth. */
export const FLIGHT_MS = 600_000;

export function launch(file: string, args: string[] = [], { cwd = scratch(), env = {} } = {}) {
  const run = start("ros2", ["launch", "muster", file, "headless:=true", "trace:=trace", "poses:=poses", ...args], {
    cwd,
    env: { ...process.env, ROS_LOG_DIR: join(cwd, "log"), PYTHONUNBUFFERED: "1", ...env },
  });
  return Object.assign(run, {
    cwd,
    wayIn: () => /To look inside: (.*)/.exec(run.output)[1],
    bag: () =>
      join(
        cwd,
        readdirSync(cwd).find((name) => name.startsWith("muster_")),
      ),
    says: (pattern: RegExp) => soon(() => pattern.exec(run.output)!.length, FLIGHT_MS),
    pidOf: (name: string) =>
      Number(new RegExp(`\\[${name}-\\d+\\]: process started with pid \\[(\\d+)`).exec(run.output)[1]),
    trace: () => jsonLines(readFileSync(join(cwd, "trace"), "utf8")),
    tracks: () => readTracks(join(cwd, "poses")),
  });
}

/** Launches a mission in which Robot does Work. */
export function errand(fleet: object, { files = {}, env = {} } = {}) {
  const cwd = scratch({
    "mission.yaml": "{ goal: Errand, recipes: [errand.recipe], agents: { Robot: { can: [Work] } } }",
    "errand.recipe": "Simply => Errand\nSUBACTIONS: Work\nSUCCEED_WHEN: Work",
    "fleet.yaml": JSON.stringify({ blackout: "3s", ...fleet }),
    ...files,
  });
  return launch("mission.launch.py", ["mission:=mission.yaml", "fleet:=fleet.yaml"], { cwd, env });
}
