/** A large team of real processes on one machine and one mosquitto. Set ROBOTS for another size. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { checkPromises } from "../../src/analysis/promises/check.js";
import { load } from "../../src/runtime/load.js";
import { hasMosquitto, startBroker } from "../radio/mosquitto.js";
import { type Figure, firstSeed, short } from "./figures.js";
import { range, shaped, STEPS_EACH } from "./shapes.js";
import { MUSTER, withFiles } from "./timing.js";

const ROBOTS = Number(process.env.ROBOTS ?? 100);
const LONGEST_S = Number(process.env.LONGEST_S ?? 180);
const nowS = () => Date.now() / 1000;

export async function* broker(): AsyncIterable<Figure> {
  if (!hasMosquitto) return yield ["Real agents", "needs mosquitto"];
  const mosquitto = await startBroker();
  const fleet = JSON.stringify({ blackout: "3s", radio: { mqtt: mosquitto.url } });
  try {
    yield* withFiles({ ...shaped("lattice", ROBOTS, firstSeed), "fleet.yaml": fleet }, fly);
  } finally {
    await mosquitto.remove();
  }
}

async function* fly(cwd: string): AsyncIterable<Figure> {
  const events = [];
  const all = (kind: string) => events.filter((event) => event.kind === kind);
  const bootS = nowS();
  const options = { cwd, env: { PATH: process.env.PATH, HOME: cwd } };
  const agents = range(ROBOTS).map((i) => {
    const words = `agent --name r${i} --fleet fleet.yaml --scenario scenario.yaml --wait --no-record --json`;
    const child = spawn(process.execPath, [MUSTER, ...words.split(" ")], {
      ...options,
      stdio: ["ignore", "pipe", "ignore"],
    });
    createInterface(child.stdout).on("line", (line) => events.push(JSON.parse(line)));
    return { child, exited: once(child, "close") };
  });
  const until = async (done: () => unknown) => {
    while (!(await done())) {
      if (nowS() > bootS + LONGEST_S) return false;
      await sleep(500);
    }
    return true;
  };
  try {
    let refusal = "";
    const start = () =>
      promisify(execFile)(process.execPath, [MUSTER, "start", "--fleet", "fleet.yaml", "--detach"], options).catch(
        ({ stdout, stderr }) => void (refusal = `${stdout}${stderr}`.slice(-300).replaceAll("\n", " ")),
      );
    const what = `${ROBOTS} processes on mosquitto, ${ROBOTS * STEPS_EACH} steps of 1 s`;
    if (!(await until(start))) return yield [what, `did not pass preflight: ${refusal}`];
    await until(() => all("finished").length === ROBOTS);

    const trace = events.map((event) => ({ ...event, t: event.time - bootS })).sort((a, b) => a.t - b.t);
    const [startS, endS] = [trace.find(({ kind }) => kind === "whistle")?.time, all("finished")[0]?.time];
    const since = (kind: string) => all(kind).filter(({ time }) => time >= startS).length;
    const succeeded = all("finished").filter(({ result }) => result === "success").length;
    const broken = checkPromises(load({ mission: cwd }).mission, trace).length;
    yield [what, `${succeeded} succeeded, in ${short(endS - startS)} s, with ${broken} promises broken`, "all"];
    yield ["Given up, and held, after the start", `${since("given-up")} and ${since("suspended")}`, "none given up"];
    const early = all("given-up").length - since("given-up");
    yield ["Launch of all at once to the start", `${short(startS - bootS)} s, with ${early} given up while booting`];
  } finally {
    await Promise.all(agents.map(({ child, exited }) => (child.kill(), exited)));
  }
}
