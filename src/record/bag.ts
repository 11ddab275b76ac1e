/** A recorded mission, read in bounded memory. */
import type { Sources } from "../language/sources.js";
import type { Fleet } from "../model/fleet.js";
import type { Mission } from "../model/mission.js";
import type { TraceEvent } from "../protocol/trace.js";
import { type Entry, type EntryKind, readEntries } from "./entries.js";
import { BagError } from "./error.js";
import { type Manifest, TYPES, VERSION } from "./format.js";
import { type Labelled, manifestOf, stepsOf } from "./messages.js";
import { usOf, type Stamp } from "./ros/names.js";
import { decode, readMessages } from "./storage/bag-reader.js";
import type { Channel, Stored } from "./storage/model.js";

export type { Entry } from "./entries.js";

/** In the bag of an agent that was not given the order itself, the first of these stands for it. */
const UNDER_WAY: ReadonlySet<string> = new Set(["established", "whistle", "started"]);

export class Bag {
  readonly mission: Mission;
  readonly fleet: Fleet | undefined;
  readonly sources: Sources;
  readonly team: string;
  readonly world: Manifest["world"];
  /** The version of Muster that recorded it. */
  readonly version: string;
  /** When the order was given, in microseconds since 1970. Every `t` counts seconds from then. */
  readonly originUs: number;
  private readonly noted = new Set<string>();

  constructor(readonly path: string) {
    const { manifest, originUs } = this.survey();
    ({ sources: this.sources, team: this.team, world: this.world, version: this.version } = manifest);
    ({ mission: this.mission, fleet: this.fleet } = manifest.compiled);
    this.originUs = originUs;
    for (const note of manifest.notes ?? []) this.noted.add(note);
    if (this.version !== VERSION) this.noted.add(`It was recorded by Muster ${this.version}, and this is ${VERSION}.`);
  }

  get orderedAt(): Date {
    return new Date(this.originUs / 1000);
  }

  /** What a person should know of it. That it was cut off is known only once it has been read to its end. */
  get notes(): string[] {
    return [...this.noted];
  }

  /** Each kind comes in order of time. */
  read(kinds?: readonly EntryKind[]): Generator<Entry> {
    return readEntries(this, kinds);
  }

  events(): TraceEvent[] {
    const events: TraceEvent[] = [];
    for (const entry of this.read(["event"])) if (entry.kind === "event") events.push(entry.event);
    return events;
  }

  messages(wants: (channel: Channel) => boolean): Generator<Stored> {
    return readMessages(this.path, { wants, note: (text) => this.noted.add(text) });
  }

  secondsAt(timeUs: number): number {
    return (timeUs - this.originUs) / 1e6;
  }

  /** Reads only as far as the order. */
  private survey(): { manifest: Labelled; originUs: number } {
    const wanted: readonly string[] = [TYPES.manifest, TYPES.inputs, TYPES.trace];
    let manifest: Labelled | undefined;
    let [firstUs, orderUs] = [Infinity, Infinity];
    for (const message of this.messages(({ type }) => wanted.includes(type))) {
      // Inputs are written in batches, so an earlier order may still be on its way.
      if (manifest && message.timeUs > orderUs + 2e6) break;
      const { type } = message.channel;
      if (type === TYPES.manifest) {
        manifest ??= manifestOf(message, this.path);
        if (manifest.world === "embedded") return { manifest, originUs: manifest.stampUs };
        firstUs = manifest.stampUs;
      } else if (type === TYPES.inputs) {
        const order = stepsOf(message).steps.find(({ input }) => input.kind === "order");
        orderUs = Math.min(orderUs, order?.timeUs ?? Infinity);
      } else {
        const { stamp, kind } = decode<{ stamp: Stamp; kind: string }>(message);
        if (UNDER_WAY.has(kind)) orderUs = Math.min(orderUs, usOf(stamp));
      }
    }
    if (manifest) return { manifest, originUs: orderUs < Infinity ? orderUs : firstUs };
    // All that reading can have noted by now is that a file stops short.
    const error = new BagError(
      this.noted.size > 0
        ? `${this.path} is truncated, and no Muster mission is in what is left of it.`
        : `${this.path} is a bag, but no Muster mission is in it: it has no message of type ${TYPES.manifest}. ` +
            "With `ros2 bag record`, source Muster's workspace and record the topics under /muster.",
    );
    throw Object.assign(error, { foreign: true });
  }
}

export const openBag = (path: string): Bag => new Bag(path);
