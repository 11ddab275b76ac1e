/**
 * How the console's page keeps up. A delay ends at the frame after the page has listed the event.
 * Set PROCESSES to spread the live team over another number of processes, up to one for each agent.
 */
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { CHROMIUM, launch, startConsole, survey } from "../console/support.js";
import { hasPublic } from "../maps/files.js";
import { hasMosquitto, startBroker } from "../radio/mosquitto.js";
import { type Figure, firstSeed, quantile, short } from "./figures.js";
import { Processes } from "./processes.js";
import { range } from "./shapes.js";
import { shift } from "./shift.js";
import { withFiles } from "./timing.js";

const TRIALS = 40;
const ROBOTS = 100;
const FLOOR_MS = 15_000;
const LONGEST_START_MS = 120_000;
const PROCESSES = Number(process.env.PROCESSES ?? 4);

/** A command, the words that show its first event and then all that it did, and how long to rest after it. */
interface Trial {
  command: object;
  shows: string;
  settled?: string;
  restMs: number;
}

function delays(delaysMs: number[]): string {
  if (delaysMs.includes(Infinity)) return `command ${delaysMs.length} was not shown within 20 s`;
  const [median, ninth, worst] = [0.5, 0.9, 1].map((q) => short(quantile(delaysMs, q)));
  return `median ${median} ms, p90 ${ninth} ms, worst ${worst} ms`;
}

async function* watching(browser, args: string[], settledS: number, measure: (page) => AsyncIterable<Figure>) {
  const server = await startConsole(args);
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
  try {
    await page.goto(server.url);
    const limitMs = performance.now() + LONGEST_START_MS;
    for (let answer; !(answer = await server.send({ verb: "start" })).ok;) {
      if (performance.now() > limitMs) return yield ["Console", `no start: ${await answer.text()}`] as Figure;
    }
    for await (const { run } of server.feed()) if (run.t > settledS) break;
    yield* measure(page);
  } finally {
    await page.close();
    await server.stop();
  }
}

/** The page's pace during `work`, with what that gives. */
async function paced<Result>(browser, page, work: () => Promise<Result>): Promise<[string, Result]> {
  // Processor time says what a frame costs even on a machine that is busy with other work.
  const session = await browser.newBrowserCDPSession();
  const cpuMs = async () =>
    (await session.send("SystemInfo.getProcessInfo")).processInfo.reduce((sum, { cpuTime }) => sum + 1000 * cpuTime, 0);
  const thread = await page.context().newCDPSession(page);
  await thread.send("Performance.enable", { timeDomain: "threadTicks" });
  const threadMs = async () =>
    1000 * (await thread.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime").value;
  const counter = await page.evaluateHandle(() => {
    const counter = { frames: 0 };
    const count = () => (counter.frames++, requestAnimationFrame(count));
    requestAnimationFrame(count);
    return counter;
  });
  const [beforeMs, mainBeforeMs, beganMs] = [await cpuMs(), await threadMs(), performance.now()];
  const result = await work();
  const { frames } = await counter.jsonValue();
  const perSecond = (1000 * frames) / (performance.now() - beganMs);
  const [eachMs, mainMs] = [(await cpuMs()) - beforeMs, (await threadMs()) - mainBeforeMs].map((ms) =>
    short(ms / frames),
  );
  return [
    `${short(perSecond)} frames a second, each ${eachMs} ms of processor time, ${mainMs} ms of it in the page's thread`,
    result,
  ];
}

/** Each delay begins as the command leaves the page. The trials end at one that is not shown within 20 s. */
function command(page, trials: Trial[]): Promise<{ firstMs: number[]; settledMs: number[] }> {
  return page.evaluate(async (trials: Trial[]) => {
    const frame = () => new Promise(requestAnimationFrame);
    const text = (selector: string) => document.querySelector(selector)!.textContent!;
    const headers = { authorization: `Bearer ${location.hash.slice(1)}` };
    const [firstMs, settledMs] = [[], []];
    for (const { command, shows, settled = "", restMs } of trials) {
      const [before, sentMs] = [text(".events .event"), performance.now()];
      const delayUntil = async (holds: () => boolean) => {
        while (!holds()) {
          if (performance.now() - sentMs > 20_000) return Infinity;
          await frame();
        }
        await frame();
        return performance.now() - sentMs;
      };
      const answer = fetch("command", { method: "POST", headers, body: JSON.stringify(command) });
      const first = delayUntil(() => text(".events .event") !== before && text(".events").includes(shows));
      const last = delayUntil(() => text(".robots h2 small").startsWith(settled));
      firstMs.push(await first);
      settledMs.push(await last);
      if (Math.max(await first, await last) === Infinity) break;
      await answer;
      await new Promise((resolve) => setTimeout(resolve, restMs));
    }
    return { firstMs, settledMs };
  }, trials);
}

function simulated(browser, folder: string): AsyncIterable<Figure> {
  const trials = range(TRIALS).map((index): Trial => {
    const agent = `d0${20 + 3 * (index >> 1)}`;
    return index % 2
      ? { command: { verb: "heal", agent }, shows: `${agent} is back in touch`, restMs: 900 }
      : { command: { verb: "cut", agent }, shows: `${agent} is cut off`, restMs: 50 };
  });
  return watching(browser, [folder, "--fleet", join(folder, "fleet.yaml")], 8, async function* (page) {
    const [pace, { firstMs }] = await paced(browser, page, () => command(page, trials));
    yield [`Console, ${ROBOTS} simulated drones in flight`, pace, "30 frames a second"];
    yield ["The same: from a command to its event on screen", delays(firstMs), "100 ms"];
  });
}

/** Every robot is at work throughout. The first few go on to a second step, one after another. */
function writeTeam(team: Processes, robots: number, brokerUrl: string): void {
  const steps = range(robots).map((i) => [`First${i}`, `Second${i}`]);
  const takes = (i: number) => (i < TRIALS ? `${8000 + 533 * i}ms` : "1h");
  team.write("r", [
    "Both => Work",
    `SUBACTIONS: ${steps}`,
    `SUCCEED_WHEN: ${steps.map(([, second]) => second).join(" * ")}`,
    ...steps.map(([first, second]) => `${second} := ${first}`),
  ]);
  const agents = Object.fromEntries(steps.map((can, i) => [`r${i}`, { can }]));
  team.write("mission.yaml", { goal: "Work", recipes: ["r"], agents });
  const scripts = steps.flatMap(([first, second], i) => [
    [first, { takes: takes(i) }],
    [second, { takes: "1h" }],
  ]);
  team.write("scenario.yaml", { actions: Object.fromEntries(scripts) });
  team.write("fleet.yaml", { blackout: "3s", radio: { mqtt: brokerUrl } });
}

/** When each of the second steps was on screen, by the time of day. */
function listings(page, count: number): Promise<number[]> {
  return page.evaluate(async (count: number) => {
    const frame = () => new Promise(requestAnimationFrame);
    const [shownMs, limitMs] = [[], Date.now() + 60_000];
    while (shownMs.length < count) {
      if (Date.now() > limitMs) throw new Error(`Second${shownMs.length} was never shown.`);
      const rows = [...document.querySelectorAll(".events .event")];
      const isListed = rows.some(({ textContent }) => textContent!.endsWith(`starts Second${shownMs.length}`));
      await frame();
      if (isListed) shownMs.push(Date.now());
    }
    return shownMs;
  }, count);
}

async function* live(browser, robots: number, processes: number, commands: number): AsyncIterable<Figure> {
  const [broker, team] = [await startBroker(), new Processes()];
  try {
    writeTeam(team, robots, broker.url);
    const startedMs = new Map<string, number>();
    for (const host of range(processes)) {
      const names = range(robots).flatMap((i) => (i % processes === host ? `r${i}` : []));
      const child = spawn(process.execPath, [join(import.meta.dirname, "hosted-agents.js"), ...names], {
        cwd: team.cwd,
        stdio: ["ignore", "pipe", "inherit"],
      });
      createInterface(team.keep(child).stdout!).on("line", (line) => startedMs.set(...JSON.parse(line)));
    }
    const trials = range(commands).map((index): Trial => {
      const [verb, shows, working] = index % 2 ? ["resume", "resumes", robots] : ["pause", "suspends", 0];
      return { command: { verb }, shows, settled: `${working} of`, restMs: 500 + 7 * index };
    });
    yield* watching(browser, [team.cwd, "--fleet", join(team.cwd, "fleet.yaml"), "--live"], 2, async function* (page) {
      const [pace, shownMs] = await paced(browser, page, () => listings(page, Math.min(robots, TRIALS)));
      const eventsMs = shownMs.map((atMs, i) => atMs - startedMs.get(`Second${i}`)!);
      yield [`Console, ${robots} live agents in ${processes} processes on mosquitto`, pace, "30 frames a second"];
      yield ["The same: from an event in an agent to the screen", delays(eventsMs), "100 ms"];
      const { firstMs, settledMs } = await command(page, trials);
      yield ["The same: from a pause or resume to its first event on screen", delays(firstMs), "100 ms"];
      yield [`The same: until the page shows that all ${robots} have obeyed`, delays(settledMs)];
    });
  } finally {
    await team.close();
    await broker.remove();
  }
}

/** Every rover has a delivery, and as many more wait in the queue. */
export async function* consoleFloor(): AsyncIterable<Figure> {
  const what = `Console, ${ROBOTS} simulated rovers at work in Nav2's warehouse`;
  if (!CHROMIUM || !hasPublic) return yield [what, "needs Chromium, and Nav2's map in ../shared/public"];
  const { files, fleet, deliveries } = shift(ROBOTS, 2 * ROBOTS, 1, firstSeed);
  const agents = Object.fromEntries(Object.keys(fleet.vehicles).map((name) => [name, { can: ["Deliver"] }]));
  const operator = deliveries.map(({ from, to }) => ({
    at: 0,
    submit: "Deliver",
    with: { from: [from.x, from.y], to: [to.x, to.y] },
    due: "10min",
  }));
  const all = {
    ...files,
    "warehouse.pgm": Buffer.from(files["warehouse.pgm"], "base64"),
    r: "ACTION Deliver(from: place, to: place)",
    "mission.yaml": JSON.stringify({ accepts: ["Deliver"], recipes: ["r"], fleet: "fleet.yaml", agents }),
    "fleet.yaml": JSON.stringify(fleet),
    "scenario.yaml": JSON.stringify({ operator }),
  };
  const browser = await launch();
  try {
    yield* withFiles(all, (folder) =>
      watching(browser, [folder, "--scenario", join(folder, "scenario.yaml")], 5, async function* (page) {
        const [pace] = await paced(browser, page, () => page.waitForTimeout(FLOOR_MS));
        const [census, source] = await Promise.all([".robots h2 small", ".source"].map((it) => page.textContent(it)));
        yield [what, pace, "40 frames a second"];
        yield [
          "The same: the team meanwhile",
          `${census}, at ${/reaching (\S+?×)/.exec(source)?.[1] ?? "the speed of life"}`,
        ];
        if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, "floor.png") });
      }),
    );
  } finally {
    await browser.close();
  }
}

export async function* consolePace(): AsyncIterable<Figure> {
  if (!CHROMIUM) return yield [`Console with ${ROBOTS} robots`, "needs Chromium"];
  const browser = await launch();
  try {
    yield* withFiles(survey(10, ROBOTS / 10), (folder) => simulated(browser, folder));
    if (!hasMosquitto) return yield ["Console of a live team", "needs mosquitto"];
    yield* live(browser, 10, 10, TRIALS);
    // Every agent passes an order on to all the others, which keeps one machine busy for seconds.
    yield* live(browser, ROBOTS, PROCESSES, 10);
  } finally {
    await browser.close();
  }
}
