/** Runs a bag's sensor topics through a fleet's monitors, to see which events they would have raised. */
import { Subject, VirtualTimeScheduler } from "rxjs";
import { watch } from "../agent/monitors.js";
import type { Clock } from "../agent/ports.js";
import type { Fleet, Monitor } from "../language/fleet/model.js";
import type { AgentName } from "../language/model.js";
import { BagError } from "./error.js";
import { within } from "./ros/names.js";
import { decode } from "./storage/bag-reader.js";
import type { Channel, Stored } from "./storage/model.js";

export interface Watched {
  readonly agent: AgentName;
  readonly event: string;
  readonly topic: string;
  /** How many messages of its topic the bag has. */
  messages: number;
  /** When it would have raised its event, in microseconds since 1970. */
  readonly raisedUs: number[];
}

export type Source = (wants: (channel: Channel) => boolean) => Iterable<Stored>;

/** With `neverSilent`, a gap means only that nothing changed, as in a bag from the embedded world. */
export function runMonitors(source: Source, fleet: Fleet, neverSilent = false): Watched[] {
  const topics = new Map<string, { type: string; messages$: Subject<unknown>; watched: Watched[] }>();
  const monitors = [...fleet.vehicles.values()].flatMap(({ name, namespace, monitors }) =>
    monitors.map((monitor): [Watched, Monitor] => {
      const topic = within(namespace, { name: monitor.topic }).name;
      const watched = { agent: name, event: monitor.event, topic, messages: 0, raisedUs: [] };
      if (!topics.has(topic)) topics.set(topic, { type: monitor.type, messages$: new Subject(), watched: [] });
      topics.get(topic)!.watched.push(watched);
      return [watched, monitor];
    }),
  );

  const scheduler = new VirtualTimeScheduler();
  const clock: Clock = {
    now: () => scheduler.frame,
    at(atMs, callback) {
      const action = scheduler.schedule(callback, Math.max(0, atMs - scheduler.frame));
      return () => action.unsubscribe();
    },
  };
  let begun = false;
  const advance = (timeUs: number) => {
    scheduler.maxFrames = timeUs / 1000;
    scheduler.flush();
    scheduler.frame = Math.max(scheduler.frame, timeUs / 1000);
    if (begun) return;
    begun = true;
    for (const [watched, monitor] of monitors) {
      if (neverSilent && monitor.when.kind === "silent") continue;
      watch(monitor, topics.get(watched.topic)!.messages$, clock).subscribe((raised) => {
        if (raised) watched.raisedUs.push(Math.round(clock.now() * 1000));
      });
    }
  };

  // Only the other topics show how long a silence went on.
  const timed = monitors.some(([, { when }]) => (when.kind === "silent" ? !neverSilent : when.holdMs > 0));
  for (const message of source(({ topic }) => timed || topics.has(topic))) {
    advance(message.timeUs);
    const { topic, type } = message.channel;
    const listened = topics.get(topic);
    if (!listened) continue;
    if (type !== listened.type) throw new BagError(`The bag has ${topic} as ${type}, not ${listened.type}.`);
    for (const watched of listened.watched) watched.messages++;
    listened.messages$.next(decode(message));
  }
  return monitors.map(([watched]) => watched);
}
