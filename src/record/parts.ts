/** The bags that a team's processes wrote, one each, and which of them belong to one run. */
import { decodeJournal, type Entry } from "../kernel/journal.js";
import type { AgentName } from "../model/mission.js";
import { decodePacket, type Packet } from "../protocol/packet.js";
import { BagError } from "./error.js";
import { type Process, TYPES } from "./format.js";
import { type Labelled, manifestOf, stepsOf, unpacking } from "./messages.js";
import type { TimedStep } from "./steps.js";
import { readMessages } from "./storage/bag-reader.js";
import type { Channel, Stored } from "./storage/model.js";

export interface Part extends Process {
  readonly path: string;
  readonly manifest: Labelled;
  /** Zero for a vehicle, and for an agent that no leader welcomed. */
  readonly run: number;
  /** Of its agent's first incarnation in this process. */
  readonly incarnation: number;
}

export interface Run {
  /** As a person types it. */
  readonly id: string;
  readonly beganUs: number;
  readonly parts: readonly Part[];
}

/** As far as the part can be read. `flawed` hears if it was cut off or is damaged. */
export function* messagesOf(
  path: string,
  wants: (channel: Channel) => boolean,
  flawed?: (how: string) => void,
): Generator<Stored> {
  try {
    yield* readMessages(path, { wants, note: () => flawed?.("was cut off") });
  } catch (error) {
    if (!(error instanceof BagError)) throw error;
    flawed?.(`is used only in part: ${error.message.replace(/\.$/, "")}`);
  }
}

export function* stepsIn(path: string): Generator<TimedStep> {
  for (const message of messagesOf(path, ({ type }) => type === TYPES.inputs)) yield* stepsOf(message).steps;
}

export function packetOf(bytes: Uint8Array): Packet | undefined {
  const packet = decodePacket(bytes, 0, { oldestVersion: 1 });
  return typeof packet === "string" ? undefined : packet;
}

/** An agent's journal as it found it, and all that it wrote there. Only one with teammates sends packets. */
function* journalIn(path: string): Generator<Entry & { readonly recalled: boolean }> {
  for (const message of messagesOf(path, ({ type }) => type === TYPES.inputs)) {
    const read = (entries: readonly Uint8Array[], recalled: boolean) =>
      unpacking(message, () => decodeJournal(entries)).map((entry) => ({ ...entry, recalled }));
    for (const { input, effects } of stepsOf(message).steps) {
      if (input.kind === "boot") yield* read(input.journal, true);
      for (const effect of effects) if (effect.kind === "write") yield* read([effect.entry], false);
    }
  }
}

export function partAt(path: string): Part {
  const [first] = readMessages(path, { wants: ({ type }) => type === TYPES.manifest, note: () => undefined });
  const manifest = first && manifestOf(first, path);
  if (!manifest?.process || manifest.joined) throw new BagError(`${path} is not the bag of one agent or vehicle.`);
  const part = { ...manifest.process, path, manifest, run: 0, incarnation: 0 };
  for (const entry of part.of === "agent" ? journalIn(path) : []) {
    if (entry.kind === "life" && !entry.recalled) part.incarnation ||= entry.incarnation;
    if (entry.kind === "run") part.run ||= entry.run;
    if (part.run && part.incarnation) break;
  }
  return part;
}

/** A team that waits for an operator is in a run already, as it is again after each verdict. */
export function wasStarted({ parts }: Run): boolean {
  return parts.some(({ manifest, path }) => {
    if (!manifest.settings?.attended) return true;
    for (const entry of journalIn(path)) if (entry.kind === "order" && entry.order.verb === "start") return true;
    return false;
  });
}

/** The latest last. Agents that were never welcomed make a run only if there is no other. */
export function runsOf(parts: readonly Part[]): Run[] {
  const agents = parts.filter(({ of }) => of === "agent").sort((a, b) => a.manifest.stampUs - b.manifest.stampUs);
  const ids = new Set(agents.map(({ run }) => run));
  if (ids.size > 1) ids.delete(0);
  const runs = [...ids].map((id) => {
    const own = agents.filter(({ run }) => run === id);
    // A robot with no clock battery may think that it is 1970, and seldom that it is next year.
    const firsts = new Map<AgentName, number>(own.toReversed().map((part) => [part.name, part.manifest.stampUs]));
    return { id: id.toString(16).padStart(8, "0"), beganUs: Math.max(...firsts.values()), parts: own };
  });
  return runs.sort((a, b) => a.beganUs - b.beganUs);
}
