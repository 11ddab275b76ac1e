/**
 * How the console's page keeps up with 100 simulated drones: `npm run script -- test/console/measure.ts`.
 * The delay is from a command that cuts a link leaving the page, to the frame after the one that lists the event.
 */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { launch, startConsole, survey } from "./support.js";

const folder = mkdtempSync(join(tmpdir(), "muster-"));
for (const [name, text] of Object.entries(survey(10, 10))) writeFileSync(join(folder, name), text);
const [browser, server] = await Promise.all([launch(), startConsole([folder, "--fleet", join(folder, "fleet.yaml")])]);
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
  await page.goto(server.url);
  await page.getByRole("button", { name: "Start" }).click();
  for await (const { run } of server.feed()) if (run.t > 8) break;
  // Processor time says what a frame costs even on a machine that is busy with other work.
  const session = await browser.newBrowserCDPSession();
  const cpuMs = async () =>
    (await session.send("SystemInfo.getProcessInfo")).processInfo.reduce((sum, { cpuTime }) => sum + 1000 * cpuTime, 0);
  const beforeMs = await cpuMs();
  const { frames, framesPerS, delaysMs } = await page.evaluate(async () => {
    const frame = () => new Promise(requestAnimationFrame);
    let moves = 0;
    new MutationObserver(() => moves++).observe(document.querySelector(".handle")!, { attributes: true });
    const [beganMs, delaysMs] = [performance.now(), [] as number[]];
    for (let index = 0; index < 40; index++) {
      const [agent, verb] = [`d0${20 + 3 * (index >> 1)}`, index % 2 ? "heal" : "cut"];
      const headers = { authorization: `Bearer ${location.hash.slice(1)}` };
      const sentMs = performance.now();
      void fetch("command", { method: "POST", headers, body: JSON.stringify({ verb, agent }) });
      const words = `${agent} ${verb === "cut" ? "is cut off" : "is back in touch"}`;
      while (!document.querySelector(".events")!.textContent!.includes(words)) await frame();
      await frame();
      delaysMs.push(performance.now() - sentMs);
      await new Promise((resolve) => setTimeout(resolve, verb === "cut" ? 50 : 900));
    }
    return {
      frames: moves,
      framesPerS: (1000 * moves) / (performance.now() - beganMs),
      delaysMs: delaysMs.sort((a, b) => a - b),
    };
  });
  const [median, ninth, worst] = [20, 36, 39].map((index) => Math.round(delaysMs[index]));
  console.log(`${framesPerS.toFixed(1)} frames a second, under a load of ${loadavg()[0].toFixed(1)}`);
  console.log(`${(((await cpuMs()) - beforeMs) / frames).toFixed(1)} ms of processor time a frame, in all of Chromium`);
  console.log(`command to screen: median ${median} ms, 90th percentile ${ninth} ms, worst ${worst} ms`);
} finally {
  await Promise.all([browser.close(), server.stop()]);
  rmSync(folder, { recursive: true });
}
