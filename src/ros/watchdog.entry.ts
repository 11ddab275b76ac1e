/** A guard's watchdog, in a process of its own. It commands nothing until the guard dies or freezes, and then only a stop. */
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { realClock } from "../agent/clock.js";
import { goalCanceller } from "./calls.js";
import { installedInterfaces } from "./definitions.js";
import { stackOf } from "./drivers/index.js";
import { RosNode } from "./node.js";
import { type FromWatchdog, type WatchdogConfig, type ToWatchdog, WATCHDOG_NODE } from "./watchdog.js";

const TICK_MS = 50;
/** Leaves part of a second for the stop to reach the vehicle. */
const FROZEN_MS = 700;
const KILL_MS = 10_000;
const LONGEST_STOP_MS = 60_000;
/** Lets DDS deliver the last command before its publisher goes. */
const FLUSH_MS = 200;

let ours = true;
let gone = false;
/** Since the last heartbeat. Time in which this process too was held up, as when the machine stalls, counts little. */
let silentMs = 0;
let configured = false;

const tell = (news: FromWatchdog) =>
  new Promise((resolve) => (process.connected ? process.send!(news, resolve) : resolve(undefined)));

function isReplaced({ guardFile }: WatchdogConfig, guardPid: number): boolean {
  try {
    return readFileSync(guardFile, "utf8") !== String(guardPid);
  } catch {
    return false;
  }
}

async function watch(config: WatchdogConfig, guardPid: number): Promise<void> {
  const { vehicle, origin, hosted } = config;
  const node = await RosNode.open({ name: WATCHDOG_NODE, namespace: vehicle.namespace, domain: vehicle.rosDomain });
  const stack = (await stackOf(vehicle, installedInterfaces()))!;
  const halt = stack.standBy!({ node, vehicle, clock: realClock(), origin });
  const cancelGoals = goalCanceller(node, vehicle);
  const stop = () => {
    cancelGoals();
    return halt();
  };
  void Promise.resolve(halt.ready).then(() => tell({ kind: "ready" }));

  let stopping: Promise<unknown> | undefined;
  let [lastMs, wasFrozen] = [performance.now(), false];
  for (silentMs = 0; !gone; await sleep(TICK_MS)) {
    silentMs += Math.min(performance.now() - lastMs, 2 * TICK_MS);
    lastMs = performance.now();
    const isFrozen = silentMs >= FROZEN_MS;
    if (isFrozen && !wasFrozen && ours) {
      stopping ??= tell({ kind: "stopping" })
        .then(stop)
        .finally(() => ((stopping = undefined), tell({ kind: "stopped" })));
    }
    wasFrozen = isFrozen;
    if (hosted && silentMs >= KILL_MS && process.ppid === guardPid) process.kill(guardPid, "SIGKILL");
  }

  if (!ours || isReplaced(config, guardPid)) return node.close();
  if (!stack.standsByUntilRelieved) setInterval(() => isReplaced(config, guardPid) && process.exit(), TICK_MS);
  await Promise.race([stopping ?? stop(), sleep(LONGEST_STOP_MS)]);
  await sleep(FLUSH_MS);
  await node.close();
}

process.on("message", (message: ToWatchdog) => {
  if (message.kind === "beat") [silentMs, ours] = [0, message.ours];
  else if (message.kind === "config") {
    configured = true;
    void watch(message.config, message.guardPid)
      .catch((error: Error) => tell({ kind: "failed", because: error.message }))
      .then(() => process.exit());
  } else [gone, ours] = [true, ours && message.kind === "dying"];
});
process.on("disconnect", () => (configured ? (gone = true) : process.exit()));
// A service manager signals all of a unit's processes at once, and the guard has yet to land.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => undefined);
