/** From an abort's reaching the radio to the last vehicle's stop command, in real time through a keyed broker. */
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { firstValueFrom } from "rxjs";
import { openBrokerRadio } from "../../src/radio/open.js";
import { openGuards } from "../operator/guards.js";
import { hasMosquitto, startBroker } from "../radio/mosquitto.js";
import { type Figure, spread } from "./figures.js";

const TRIALS = 100;

/** All the guards share one thread here, so each waits for those before it, as it would not on its own robot. */
export async function* abort(): AsyncIterable<Figure> {
  if (!hasMosquitto) return yield ["Abort to the last stop command", "needs mosquitto"];
  const broker = await startBroker();
  for (const count of [3, 11]) {
    const { guards, control, close } = await openGuards(count, { broker, key: randomBytes(32) });
    const bare = (self: string) => openBrokerRadio(broker, undefined, { team: "bare", self, members: [] }, () => {});
    const [sender, ...listeners] = await Promise.all(["operator", ...guards.map(() => "robots")].map(bare));
    const [stopsMs, linksMs] = [[], []];
    for (let trial = 0; trial < TRIALS; trial++) {
      for (const guard of guards) {
        guard.body.reset();
        guard.drive();
      }
      while (guards.some(({ commands }) => commands.at(-1)?.what !== "go")) await sleep(1);
      await sleep(20);

      const arrivals = listeners.map(({ packets$ }) => firstValueFrom(packets$));
      const bareMs = performance.now();
      sender.send(["robots"], randomBytes(200));
      await Promise.all(arrivals);
      linksMs.push(performance.now() - bareMs);

      for (const { commands } of guards) commands.length = 0;
      const sentMs = performance.now();
      await control.stop("abort");
      stopsMs.push(Math.max(...guards.map(({ commands }) => commands[0].atMs)) - sentMs);
    }
    await Promise.all([close(), ...[sender, ...listeners].map((radio) => radio.close())]);
    yield [`Link delay: a bare packet to the last of ${count} listeners`, spread(linksMs, "ms")];
    yield [`Abort to the last stop command, ${count} vehicles`, spread(stopsMs, "ms"), "link delay + 20 ms"];
  }
  await broker.remove();
}
