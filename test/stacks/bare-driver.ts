/** A driver on real firmware, asked for things that a guard should never ask. */
import { buildSync } from "esbuild";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Aircraft } from "./firmware.js";
import { clock } from "./sandbox.js";
import { type Site, within } from "./site.js";

let bundle: string | undefined;

/** `settings` go into the vehicle's entry in the fleet file. */
export async function bareDriver(site: Site, drone: Aircraft, settings = {}, role: "open" | "standBy" = "open") {
  const entryPoints = [join(import.meta.dirname, "driver-process.ts")];
  bundle ??= buildSync({ entryPoints, bundle: true, platform: "node", format: "esm", write: false }).outputFiles[0]
    .text;
  site.write(
    "driver.mjs",
    `import { createRequire as from } from "node:module"; const require = from("/");\n${bundle}`,
  );
  const fence = { x: [-200, 200], y: [-200, 200] };
  site.plan({
    fence,
    ceiling: 30,
    vehicles: { [drone.name]: { ...drone.entry, ...settings } },
    actions: { Idling: [] },
  });
  const names = ["mission.yaml", "errand.recipe", "fleet.yaml"];
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(site.folder, name), "utf8")]));
  const run = site.start(process.execPath, ["driver.mjs", JSON.stringify({ files, name: drone.name, role })], {
    ipc: true,
  });

  const heard = { pilot$: [], silence$: [], battery$: [] };
  const answers = new Map<number, (answer: any) => void>();
  const log: string[] = [];
  const polled = ["pose", "inspect", "airborne"];
  site.tell(() => log.join("\n"));
  run.child.on("message", (message: any) => {
    if (message.topic !== "battery$" && typeof message.value !== "object")
      log.push(`${clock()} ${JSON.stringify(message)}`);
    heard[message.topic]?.push(message.value);
    answers.get(message.id)?.(message);
  });
  await Promise.race([once(run.child, "message"), run.exited.then(() => expect.unreachable(run.output))]);

  /** A motion resolves when it is done, and is ended by the next. */
  const call = (method: string, ...args: unknown[]) => {
    const id = answers.size;
    if (!polled.includes(method)) log.push(`${clock()} ${id}: ${method} ${JSON.stringify(args)}`);
    const answer = new Promise<any>((resolve, reject) =>
      answers.set(id, ({ value, error }) => (error === undefined ? resolve(value) : reject(new Error(error)))),
    );
    answer.catch(() => undefined);
    run.child.send({ id, method, args });
    return answer;
  };
  const failures = async () => (await call("inspect")).filter(({ verdict }) => verdict === "failed");
  const ready = () =>
    within(60_000, async () => expect([await failures(), await call("pose")]).toEqual([[], expect.anything()]), 500);
  return {
    call,
    failures,
    ready,
    pilot: heard.pilot$,
    silence: heard.silence$,
    battery: heard.battery$,
    kill: run.kill,
  };
}
