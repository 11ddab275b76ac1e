/** Runs a bag's sensor topics through a fleet's monitors, to see what they would have reported. */
import { Subject, VirtualTimeScheduler } from "rxjs";
import type { Clock } from "../agent/ports.js";
import type { Report } from "../kernel/io.js";
import type { Fleet, Monitor, Pose, Vehicle } from "../model/fleet.js";
import type { AgentName } from "../model/mission.js";
import type { Values } from "../model/value.js";
import { Perception } from "../motion/perception.js";
import { poseOf } from "./entries.js";
import { BagError } from "./error.js";
import { asPublished, topicOf } from "./format.js";
import { within } from "./ros/names.js";
import { decode } from "./storage/bag-reader.js";
import type { Channel, Stored } from "./storage/model.js";

export interface Watched {
  readonly agent: AgentName;
  /** Or the fact. */
  readonly event: string;
  readonly topic: string;
  /** How many messages of its topic the bag has. */
  messages: number;
  /** Each raising of its event, or each change in its fact. Times are microseconds since 1970. */
  readonly reports: { readonly timeUs: number; readonly payload?: Values; readonly is?: boolean | null }[];
}

export type Source = (wants: (channel: Channel) => boolean) => Iterable<Stored>;

/** With `quietTopics`, as in a bag from the embedded world, a gap means only that nothing changed. */
export function runMonitors(source: Source, fleet: Fleet, quietTopics = false): Watched[] {
  const scheduler = new VirtualTimeScheduler();
  const clock: Clock = {
    now: () => scheduler.frame,
    at(atMs, callback) {
      const action = scheduler.schedule(callback, Math.max(0, atMs - scheduler.frame));
      return () => action.unsubscribe();
    },
  };
  const topics = new Map<string, { type: string; messages$: Subject<unknown>; watched: Watched[] }>();
  const poses = new Map<string, Pose | undefined>();

  /** Gives the function that starts the vehicle's monitors. */
  function fit(vehicle: Vehicle): () => Perception {
    const { name: agent, namespace, monitors } = vehicle;
    const nameOf = (monitor: Monitor) => within(namespace, { name: monitor.topic }).name;
    const own = new Map<string, Watched>();
    for (const monitor of monitors) {
      const [{ event, type }, topic] = [monitor, nameOf(monitor)];
      own.set(event, { agent, event, topic, messages: 0, reports: [] });
      if (!topics.has(topic)) topics.set(topic, { type, messages$: new Subject(), watched: [] });
      topics.get(topic)!.watched.push(own.get(event)!);
    }
    const poseTopic = topicOf("pose", fleet.team, agent);
    if (monitors.some(({ payload }) => payload?.frame === "body")) poses.set(poseTopic, undefined);
    const topic = (monitor: Monitor) =>
      quietTopics && monitor.when.kind === "silent" ? undefined : topics.get(nameOf(monitor))!.messages$;
    const hear = (report: Report) => {
      const timeUs = Math.round(clock.now() * 1000);
      if (report.kind === "percept") own.get(report.event)!.reports.push({ timeUs, payload: report.payload });
      if (report.kind === "observation") own.get(report.fact)!.reports.push({ timeUs, is: report.is });
    };
    return () => new Perception({ vehicle, clock, topic, quietTopics }, () => poses.get(poseTopic), hear);
  }

  const starts = [...fleet.vehicles.values()].map(fit);
  // The other topics show how long a silence went on.
  for (const message of source(() => true)) {
    scheduler.maxFrames = message.timeUs / 1000;
    scheduler.flush();
    scheduler.frame = Math.max(scheduler.frame, scheduler.maxFrames);
    for (let start = starts.pop(); start; start = starts.pop()) start();
    const { topic, type } = message.channel;
    if (poses.has(topic)) poses.set(topic, poseOf(decode(message)));
    const listened = topics.get(topic) ?? topics.get(asPublished(topic));
    if (!listened) continue;
    if (type !== listened.type) throw new BagError(`The bag has ${topic} as ${type}, not ${listened.type}.`);
    for (const watched of listened.watched) watched.messages++;
    listened.messages$.next(decode(message));
  }
  return [...topics.values()].flatMap(({ watched }) => watched);
}
