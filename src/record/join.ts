/** Joins the bags of one run's processes into one bag, in causal order and on one time axis. */
import FlatQueue from "flatqueue";
import { append } from "../model/graph.js";
import type { AgentName } from "../model/mission.js";
import { listOf } from "../model/names.js";
import { openBag } from "./bag.js";
import { alignClocks, type Alignment, type Moment, type Transit } from "./clocks.js";
import { type ManifestMessage, topicOf, TYPES } from "./format.js";
import { vehicleFrame } from "./markers.js";
import { messagesOf, packetOf, type Part, type Run, stepsIn } from "./parts.js";
import { encoderOf } from "./ros/cdr.js";
import { stampAt, teamNamespace } from "./ros/names.js";
import { decode } from "./storage/bag-reader.js";
import type { BagWriter } from "./storage/bag-writer.js";
import type { Stored } from "./storage/model.js";

/** How long after the last agent has stopped a vehicle may still be on its way home. */
const HOMECOMING_US = 300e6;
/** Where the first stamp lies in a message that begins with one, and in a list of transforms. */
const [STAMP_AT, TF_STAMP_AT] = [4, 8];

export interface Joined {
  readonly parts: readonly Part[];
  /** What the bag's readers are told: whose clock it goes by, how far out the others may be, and what is missing. */
  readonly notes: readonly string[];
  /** The most that any clock can be out by. */
  readonly errorUs: number;
}

/** Gives the time on the joined axis of a time in a part. */
type Axis = (part: Part, timeUs: number) => number;

const momentIn = ({ machine, steadyZeroUs }: Part, timeUs: number): Moment => ({
  machine,
  steadyUs: timeUs - steadyZeroUs,
});

/** `all` has every part that was found, of this run or not. */
export function join(run: Run, all: readonly Part[], out: BagWriter): Joined {
  const { mission } = openBag(run.parts[0]!.path);
  const reference = run.parts.find(({ name }) => name === mission.leader) ?? run.parts[0]!;
  const alignments = align(run.parts, reference);
  const axis: Axis = (part, timeUs) => {
    const { steadyUs } = momentIn(part, timeUs);
    const offsetUs = alignments.get(part.machine)?.offsetUs(steadyUs);
    return offsetUs === undefined ? timeUs : Math.round(steadyUs + offsetUs + reference.steadyZeroUs);
  };
  const { parts, fromUs, untilUs } = choose(run, all, axis);

  const errors = new Map<AgentName, number>();
  for (const { name, machine } of parts) {
    errors.set(name, Math.max(errors.get(name) ?? 0, alignments.get(machine)?.errorUs ?? Infinity));
  }
  const absent = [...mission.agents.keys()].filter((name) => !run.parts.some((part) => part.name === name));
  const notes = [
    ...clockNotes(reference.name, errors),
    ...(absent.length > 0 ? [`No recording shows ${listOf(absent, "or")} taking part.`] : []),
    ...parts.flatMap(flawsOf),
  ];
  const streams = parts.map((part) => retimed(part, axis, part.of === "vehicle" ? [fromUs, untilUs] : undefined));
  let [noted, marked] = [false, false];
  for (const message of merged(streams)) {
    const { channel, timeUs } = message;
    if (channel.type === TYPES.markers && channel.topic === topicOf("markers", reference.manifest.team)) {
      if (marked) continue;
      marked = true;
    }
    const isManifest = channel.type === TYPES.manifest;
    out.add(channel, timeUs, isManifest ? asJoined(message, noted ? undefined : notes) : message.cdr);
    noted ||= isManifest;
  }
  return { parts, notes, errorUs: Math.max(...errors.values()) };
}

function align(parts: readonly Part[], reference: Part): Map<string, Alignment> {
  const guessesUs = new Map(parts.map((part) => [part.machine, part.steadyZeroUs - reference.steadyZeroUs]));
  return alignClocks(() => (guessesUs.size > 1 ? transitsIn(parts) : []), reference.machine, guessesUs);
}

function* transitsIn(parts: readonly Part[]): Generator<Transit> {
  const incarnations = new Map<AgentName, Part[]>();
  for (const part of parts.toSorted((a, b) => a.incarnation - b.incarnation)) append(incarnations, part.name, part);
  for (const part of parts) {
    for (const { input, nowMs } of stepsIn(part.path)) {
      const packet = input.kind === "packet" ? packetOf(input.bytes) : undefined;
      if (!packet || (packet.run !== part.run && packet.run !== 0)) continue;
      const sender = incarnations.get(packet.from)?.findLast(({ incarnation }) => incarnation <= packet.incarnation);
      // Two microseconds keep a cause ahead of its effect however the times are rounded.
      const [sentUs, heardUs] = [Math.round(packet.sentMs * 1000) + 2, Math.round(nowMs * 1000)];
      if (sender) yield { sent: momentIn(sender, sentUs), heard: momentIn(part, heardUs) };
    }
  }
}

/** Adds the vehicles, and any agent that was never welcomed, that were recording during the run. */
function choose(run: Run, all: readonly Part[], axis: Axis) {
  const beginOf = (part: Part) => axis(part, part.manifest.stampUs);
  const endOf = (part: Part) => {
    let lastUs = part.manifest.stampUs;
    for (const { timeUs } of messagesOf(part.path, () => true)) lastUs = timeUs;
    return axis(part, lastUs);
  };
  const [fromUs, overUs] = [Math.min(...run.parts.map(beginOf)), Math.max(...run.parts.map(endOf))];
  const others = all.filter((part) => !run.parts.includes(part) && part.manifest.team === run.parts[0]!.manifest.team);
  const laterUs = others.filter(({ of }) => of === "agent").map(beginOf);
  const untilUs = Math.min(overUs + HOMECOMING_US, ...laterUs.filter((beginUs) => beginUs > overUs));
  const candidates = others.filter((part) => part.run === 0 && beginOf(part) <= overUs);
  // Only the last to begin before the run can have lasted into it, which spares reading the rest.
  const superseded = (part: Part) =>
    candidates.some(
      (other) =>
        other.name === part.name && other.of === part.of && beginOf(part) < beginOf(other) && beginOf(other) <= fromUs,
    );
  const present = candidates.filter((part) => !superseded(part) && (beginOf(part) >= fromUs || endOf(part) >= fromUs));
  return { parts: [...run.parts, ...present], fromUs, untilUs };
}

function flawsOf({ path, name, of }: Part): string[] {
  const flaws: string[] = [];
  messagesOf(
    path,
    () => false,
    (how) => flaws.push(`The recording of ${name}'s ${of} ${how}.`),
  ).next();
  return flaws;
}

function clockNotes(reference: AgentName, errors: ReadonlyMap<AgentName, number>): string[] {
  const known = [...errors].filter(([, errorUs]) => errorUs > 0 && errorUs < Infinity).sort(([, a], [, b]) => b - a);
  const unknown = [...errors].filter(([, errorUs]) => errorUs === Infinity).map(([name]) => name);
  const bounds = known.map(([name, errorUs]) => `${name} ${(Math.ceil(errorUs / 100) / 10).toFixed(1)} ms`);
  return [
    known.length > 0 && `Times are on ${reference}'s clock. The others are out by at most: ${listOf(bounds)}.`,
    unknown.length > 0 &&
      `Packets do not tie the clock of ${listOf(unknown)} to ${reference}'s both ways, so its error is unknown.`,
  ].filter((note) => note !== false);
}

/** A part's messages on the joined axis. Of those before the `window`, the last of each of Muster's own topics stays. */
function* retimed(part: Part, axis: Axis, [fromUs, untilUs] = [-Infinity, Infinity]): Generator<Stored> {
  const [namespace, frame] = [`${teamNamespace(part.manifest.team)}/`, vehicleFrame(part.name)];
  const standing = new Map<string, Stored>();
  let lastUs = fromUs;
  const move = ({ channel, timeUs, cdr }: Stored): Stored => {
    lastUs = Math.max(lastUs, axis(part, timeUs));
    const bytes = Buffer.from(cdr.buffer, cdr.byteOffset, cdr.length);
    const own = channel.topic.startsWith(namespace) && channel.type !== TYPES.markers;
    const at = own ? STAMP_AT : channel.topic === "/tf" && bytes.includes(frame) ? TF_STAMP_AT : undefined;
    const { sec, nanosec } = stampAt(lastUs);
    if (at !== undefined) bytes.writeUInt32LE(nanosec, bytes.writeInt32LE(sec, at));
    return { channel, timeUs: lastUs, cdr };
  };
  for (const message of messagesOf(part.path, () => true)) {
    const { topic, type } = message.channel;
    const timeUs = axis(part, message.timeUs);
    if (timeUs > untilUs) return;
    if (timeUs < fromUs) {
      if (topic.startsWith(namespace) && type !== TYPES.trace) standing.set(topic, message);
      continue;
    }
    for (const earlier of standing.values()) yield move(earlier);
    standing.clear();
    yield move(message);
  }
}

function* merged(streams: readonly Generator<Stored>[]): Generator<Stored> {
  const queue = new FlatQueue<[Stored, Generator<Stored>]>();
  const pull = (stream: Generator<Stored>) => {
    const next = stream.next();
    if (!next.done) queue.push([next.value, stream], next.value.timeUs);
  };
  streams.forEach(pull);
  for (let head = queue.pop(); head; head = queue.pop()) {
    yield head[0];
    pull(head[1]);
  }
}

function asJoined(message: Stored, notes: readonly string[] | undefined): Uint8Array {
  const manifest = decode<ManifestMessage>(message);
  const json = JSON.stringify({ ...(JSON.parse(manifest.json) as object), joined: true, notes });
  return encoderOf(message.channel.schema)({ ...manifest, json });
}
