/** How the console's page keeps up. A delay is from a command leaving the page to the frame after its event is listed. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CHROMIUM, launch, startConsole, survey } from "../console/support.js";
import { hasMosquitto, startBroker } from "../radio/mosquitto.js";
import { type Figure, quantile, short } from "./figures.js";

const MUSTER = join(import.meta.dirname, "../../bin/muster.js");
const TRIALS = 40;
const LIVE_AGENTS = 10;

/** Each command, and how long to rest after it. */
type Trial = [command: object, restMs: number];

async function measure(browser, args: string[], trials: Trial[], settledS: number) {
  const server = await startConsole(args);
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
  try {
    await page.goto(server.url);
    while (!(await server.send({ verb: "start" })).ok);
    for await (const { run } of server.feed()) if (run.t > settledS) break;
    // Processor time says what a frame costs even on a machine that is busy with other work.
    const session = await browser.newBrowserCDPSession();
    const cpuMs = async () =>
      (await session.send("SystemInfo.getProcessInfo")).processInfo.reduce(
        (sum, { cpuTime }) => sum + 1000 * cpuTime,
        0,
      );
    const beforeMs = await cpuMs();
    const { frames, seconds, delaysMs } = await page.evaluate(async (trials: Trial[]) => {
      const frame = () => new Promise(requestAnimationFrame);
      const newest = () => document.querySelector(".events .event")!.textContent;
      const headers = { authorization: `Bearer ${location.hash.slice(1)}` };
      const [beganMs, delaysMs] = [performance.now(), []];
      let frames = 0;
      new MutationObserver(() => frames++).observe(document.querySelector(".handle")!, { attributes: true });
      for (const [{ shows, ...command }, restMs] of trials as any) {
        const [before, sentMs] = [newest(), performance.now()];
        void fetch("command", { method: "POST", headers, body: JSON.stringify(command) });
        while (newest() === before || !document.querySelector(".events")!.textContent!.includes(shows)) await frame();
        await frame();
        delaysMs.push(performance.now() - sentMs);
        await new Promise((resolve) => setTimeout(resolve, restMs));
      }
      return { frames, seconds: (performance.now() - beganMs) / 1000, delaysMs };
    }, trials);
    const [median, ninth, worst] = [0.5, 0.9, 1].map((q) => short(quantile(delaysMs, q)));
    return {
      pace: `${short(frames / seconds)} frames a second, each ${short(((await cpuMs()) - beforeMs) / frames)} ms of processor time`,
      delay: `median ${median} ms, p90 ${ninth} ms, worst ${worst} ms`,
    };
  } finally {
    await page.close();
    await server.stop();
  }
}

async function live(browser, folder: string): Promise<string> {
  const broker = await startBroker();
  const names = Array.from({ length: LIVE_AGENTS }, (_, index) => `r${index}`);
  const files = {
    "live.yaml": { goal: "Work", agents: Object.fromEntries(names.map((name) => [name, { can: ["Work"] }])) },
    "live.scenario.yaml": { actions: { Work: { takes: "1h" } } },
    "live.fleet.yaml": { blackout: "3s", radio: { mqtt: broker.url } },
  };
  for (const [name, data] of Object.entries(files)) writeFileSync(join(folder, name), JSON.stringify(data));
  const team = [join(folder, "live.yaml"), "--fleet", join(folder, "live.fleet.yaml")];
  const agents = names.map((name) =>
    spawn(
      process.execPath,
      [MUSTER, "agent", ...team, "--scenario=live.scenario.yaml", `--name=${name}`, "--journal=.", "--wait"],
      { cwd: folder, stdio: "ignore" },
    ),
  );
  try {
    const trials = Array.from({ length: TRIALS }, (_, index): Trial => [
      { verb: index % 2 ? "resume" : "pause", shows: "" },
      500 + 7 * index,
    ]);
    return (await measure(browser, [...team, "--live"], trials, 2)).delay;
  } finally {
    await Promise.all(agents.map((agent) => agent.kill() && once(agent, "exit")));
    await broker.remove();
  }
}

export async function* consolePace(): AsyncIterable<Figure> {
  if (!CHROMIUM) return yield ["Console with 100 robots", "needs Chromium"];
  const [folder, browser] = [mkdtempSync(join(tmpdir(), "muster-")), await launch()];
  try {
    for (const [name, text] of Object.entries(survey(10, 10))) writeFileSync(join(folder, name), text);
    const trials = Array.from({ length: TRIALS }, (_, index): Trial => {
      const agent = `d0${20 + 3 * (index >> 1)}`;
      return index % 2
        ? [{ verb: "heal", agent, shows: `${agent} is back in touch` }, 900]
        : [{ verb: "cut", agent, shows: `${agent} is cut off` }, 50];
    });
    const { pace, delay } = await measure(browser, [folder, "--fleet", join(folder, "fleet.yaml")], trials, 8);
    yield ["Console, 100 simulated drones in flight", pace, "30 frames a second"];
    yield ["The same: from a command to its event on screen", delay, "100 ms"];
    yield [
      `The same with a live team of ${LIVE_AGENTS} on a broker`,
      hasMosquitto ? await live(browser, folder) : "needs mosquitto",
      "100 ms",
    ];
  } finally {
    await browser.close();
    rmSync(folder, { recursive: true });
  }
}
