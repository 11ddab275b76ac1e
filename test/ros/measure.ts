/** The figures in docs/ros.md. With the workspace sourced: npm run script -- test/ros/measure.ts [idle] [handoff] */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { filter, firstValueFrom } from "rxjs";
import { installedPrefix } from "../../src/ros/ament.js";
import { RosNode, discovered } from "../../src/ros/node.js";
import { RemoteBody } from "../../src/ros/remote-body.js";
import "./isolation.js";

const NAMES = ["r0", "r1", "r2", "r3", "r4"];
const folder = mkdtempSync(join(tmpdir(), "muster-"));
const each = (value) => Object.fromEntries(NAMES.map((name) => [name, value]));
const files = {
  "idle.recipe": "Idling => Idle\nSUBACTIONS: Waiting, Blinking\nSUCCEED_WHEN: Blinking\nBlinking := Waiting",
  "mission.yaml": { goal: "Idle", recipes: ["idle.recipe"], agents: each({ can: ["Waiting", "Blinking"] }) },
  "fleet.yaml": {
    blackout: "3s",
    vehicles: each({ kind: "station" }),
    actions: { Waiting: [{ wait: "1h" }], Blinking: [{ wait: "0s" }] },
  },
};
for (const [name, content] of Object.entries(files))
  writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));

async function withProcesses(commands: string[][], measure: (pids: number[]) => Promise<void>) {
  const muster = join(installedPrefix(), "bin/muster");
  const children = commands.map((args) =>
    spawn(muster, [...args, "--fleet=fleet.yaml", "--simulated"], { cwd: folder, stdio: "inherit" }),
  );
  try {
    await measure(children.map(({ pid }) => pid));
  } finally {
    await Promise.all(children.map((child) => child.kill() && once(child, "exit")));
  }
}

/** Five agents in a running mission in which one waits and nothing else happens. */
function idle() {
  const cpuMs = (pid) =>
    readdirSync(`/proc/${pid}/task`)
      .map((thread) => parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8")) / 1e6)
      .reduce((sum, ms) => sum + ms);
  const megabytes = (pid) => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
  const agents = NAMES.map((name) => ["agent", `--name=${name}`, "--journal=.", "--quiet"]);
  return withProcesses([...agents, ...NAMES.map((name) => ["vehicle", `--name=${name}`])], async (pids) => {
    const overMs = 60_000;
    await sleep(30_000);
    const before = pids.map(cpuMs);
    await sleep(overMs);
    pids.forEach((pid, index) => {
      const who = index < NAMES.length ? `agent ${NAMES[index]}` : `vehicle ${NAMES[index - NAMES.length]}`;
      const percent = (100 * (cpuMs(pid) - before[index])) / overMs;
      console.log(`idle ${who}: ${percent.toFixed(2)}% of a core, ${megabytes(pid).toFixed(0)} MB`);
    });
  });
}

/** From sending a goal that takes no time to hearing its result, back to back. */
function handoff() {
  return withProcesses([["vehicle", "--name=r0"]], async () => {
    const node = await RosNode.open({ name: "measure", namespace: "/r0" });
    const body = new RemoteBody(node, 5000);
    await discovered(() => body.problem() === undefined, AbortSignal.timeout(30_000));
    body.lease(3_600_000);
    for (let first = 0; first < 5000; first += 1000) {
      const takenMs = [];
      for (let index = first; index < first + 1000; index++) {
        const fromMs = performance.now();
        body.start({ id: `${index}`, action: "Blinking", step: "Idle/Blinking" });
        const report: any = await firstValueFrom(body.reports$.pipe(filter(({ kind }) => kind === "result")));
        if (report.result !== "success") throw new Error(JSON.stringify(report));
        takenMs.push(performance.now() - fromMs);
      }
      const [median, p99] = [500, 990].map((rank) => takenMs.toSorted((a, b) => a - b)[rank].toFixed(1));
      console.log(`goals ${first + 1} to ${first + 1000}: median ${median} ms, p99 ${p99} ms`);
    }
    await body.close();
    await node.close();
  });
}

for (const [name, section] of Object.entries({ idle, handoff }))
  if (process.argv.length === 2 || process.argv.includes(name)) await section();
rmSync(folder, { recursive: true });
