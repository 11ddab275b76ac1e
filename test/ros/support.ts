import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { resolveRadio } from "../../src/radio/settings.js";
import { installedPrefix } from "../../src/ros/ament.js";
import { guardLink } from "../../src/ros/guard-link.js";
import { RosNode } from "../../src/ros/node.js";
import { loadFleet } from "../../src/runtime/load-fleet.js";
import "./isolation.js";

export const noRos = !process.env.ROS_DISTRO;

export const soon = (check, timeout = 40_000) => vi.waitFor(check, { timeout, interval: 20 });

/** A process in a group of its own, all of which is killed when the test ends. */
export function start(program: string, args: string[], options = {}) {
  const child = spawn(program, args, { detached: true, stdio: ["ignore", "pipe", "pipe"], ...options });
  const run = {
    pid: child.pid,
    output: "",
    exited: once(child, "close").then(([status]) => status),
    kill: (signal) => child.kill(signal),
    /** Whether any process of its group is still there. */
    lingers: () => signalGroup(0),
  };
  function signalGroup(signal) {
    try {
      return process.kill(-child.pid, signal);
    } catch {
      return false;
    }
  }
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (run.output += text));
  onTestFinished(({ task }) => {
    signalGroup("SIGKILL");
    if (task.result?.state === "fail") console.log(`${program} ${args.join(" ")}\n${run.output}`);
  });
  return run;
}

export const childrenOf = (pid: number) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean).map(Number);

/** The command as `colcon build` installed it. */
export const startMuster = (args: string[], cwd: string) =>
  start(join(installedPrefix(), "bin/muster"), args, { cwd, env: { ...process.env, XDG_STATE_HOME: cwd } });

/** The names by which an agent that is started in this folder reaches its guard. */
export function linkIn(folder: string) {
  const { team, radio } = loadFleet(join(folder, "fleet.yaml"));
  return guardLink(team, resolveRadio(radio, { XDG_STATE_HOME: folder }).key);
}

let nodes = 0;

export async function openNode(namespace = "") {
  const node = await RosNode.open({ name: `test_${++nodes}`, namespace });
  onTestFinished(() => node.close());
  return node;
}

export function collect(stream$): any[] {
  const seen = [];
  stream$.subscribe((value) => seen.push(value));
  return seen;
}
