/** A bag's messages as the things that happened. */
import { yawOf } from "../geometry/frames.js";
import type { Fleet, Point, Pose } from "../model/fleet.js";
import type { AgentName, Mission } from "../model/mission.js";
import type { Decision, TraceEvent } from "../protocol/trace.js";
import { topicOf } from "./format.js";
import { unpacking } from "./messages.js";
import { type Stamp, usOf } from "./ros/names.js";
import { decode } from "./storage/bag-reader.js";
import type { Stored } from "./storage/model.js";

/** `step` and `unfit` are empty where there is nothing to say. */
interface Progress {
  readonly duty: string;
  readonly step: string;
  readonly airborne: boolean;
  readonly unfit: string;
}

/** Positions are in the site's frame. */
export type Sample = { readonly t: number; readonly agent: AgentName } & (
  | (Pose & { readonly kind: "pose" })
  | { readonly kind: "battery"; readonly fraction: number }
  /** The route ahead. Empty once there is none. */
  | { readonly kind: "path"; readonly points: readonly Point[] }
  | (Progress & { readonly kind: "progress" })
);

export type Entry = Sample | { readonly kind: "event"; readonly event: TraceEvent };
export type EntryKind = Entry["kind"];

const SAMPLE_KINDS = ["pose", "battery", "path", "progress"] as const;
interface Readable {
  readonly mission: Mission;
  readonly fleet: Fleet | undefined;
  readonly team: string;
  secondsAt(timeUs: number): number;
  messages(wants: (topic: { readonly topic: string }) => boolean): Iterable<Stored>;
}

/** `ros2 bag record` logs events as they reach it, which may be this long after they happened. */
const LATEST_EVENT_S = 10;

interface Stamped {
  readonly header: { readonly stamp: Stamp };
}

interface PoseStamped extends Stamped {
  readonly pose: { readonly position: Point; readonly orientation: Point & { readonly w: number } };
}

export function poseOf({ pose }: PoseStamped): Pose {
  const { x, y, z } = pose.position;
  return { x, y, z, yawRad: yawOf(pose.orientation) };
}

function sampleOf(bag: Readable, message: Stored, kind: Sample["kind"], agent: AgentName): Sample {
  const secondsAt = (stamp: Stamp) => bag.secondsAt(usOf(stamp));
  switch (kind) {
    case "pose": {
      const stamped = decode<PoseStamped>(message);
      const { x, y, z, yawRad } = poseOf(stamped);
      return { kind, t: secondsAt(stamped.header.stamp), agent, x, y, z, yawRad };
    }
    case "battery": {
      const { header, percentage } = decode<Stamped & { percentage: number }>(message);
      return { kind, t: secondsAt(header.stamp), agent, fraction: Math.round(percentage * 1e4) / 1e4 };
    }
    case "path": {
      const { header, poses } = decode<Stamped & { poses: PoseStamped[] }>(message);
      return { kind, t: secondsAt(header.stamp), agent, points: poses.map(({ pose }) => pose.position) };
    }
    case "progress": {
      const { stamp, duty, step, airborne, unfit } = decode<Progress & { stamp: Stamp }>(message);
      return { kind, t: secondsAt(stamp), agent, duty, step, airborne, unfit };
    }
  }
}

function eventOf(bag: Readable, message: Stored): TraceEvent {
  const { stamp, agent, json } = decode<{ stamp: Stamp; agent: string; json: string }>(message);
  return { t: bag.secondsAt(usOf(stamp)), agent, ...unpacking(message, () => JSON.parse(json) as Decision) };
}

export function* readEntries(
  bag: Readable,
  kinds: readonly EntryKind[] = ["event", ...SAMPLE_KINDS],
): Generator<Entry> {
  const sampled = new Map<string, [Sample["kind"], AgentName]>();
  for (const kind of SAMPLE_KINDS.filter((each) => kinds.includes(each))) {
    // A vehicle that is a bystander to the mission may have been recruited.
    for (const agent of [...bag.mission.agents.keys(), ...(bag.fleet?.bystanders ?? []).map(({ name }) => name)])
      sampled.set(topicOf(kind, bag.team, agent), [kind, agent]);
  }
  const trace = kinds.includes("event") ? topicOf("trace", bag.team) : undefined;
  let held: TraceEvent[] = [];
  let releasedS = -Infinity;
  function* release(beforeS: number): Generator<Entry> {
    const due = held.filter(({ t }) => t < beforeS).sort((a, b) => a.t - b.t);
    held = held.filter(({ t }) => t >= beforeS);
    releasedS = beforeS;
    for (const event of due) yield { kind: "event", event };
  }

  for (const message of bag.messages(({ topic }) => topic === trace || sampled.has(topic))) {
    const sample = sampled.get(message.channel.topic);
    if (sample) yield sampleOf(bag, message, ...sample);
    else held.push(eventOf(bag, message));
    const settledS = bag.secondsAt(message.timeUs) - LATEST_EVENT_S;
    if (settledS > releasedS + LATEST_EVENT_S) yield* release(settledS);
  }
  yield* release(Infinity);
}
