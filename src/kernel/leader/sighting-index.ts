/** Finds the thing on the board that a sighting is of, without looking at them all. */
import type { Value } from "../../model/value.js";
import type { BoardRecord, Sighting } from "../../protocol/records.js";
import { compareNames, obtain } from "../context.js";
import { distanceM, sitesIn, valueIn } from "../planning/sites.js";

export type Thing = BoardRecord["things"][number];

const SLOT_MS = 1000;
const SMALLEST_CELL_M = 0.001;
const AROUND = [-1, 0, 1].flatMap((x) => [-1, 0, 1].map((y) => [x, y] as const));

/** With `withinM`, numbers are measurements, which differ from one look to the next and do not tell two things apart. */
function alike({ payload: a = {} }: Sighting, { payload: b = {} }: Sighting, withinM?: number): boolean {
  const same = (ours: Value, theirs: Value | undefined): boolean => {
    const [here, there] = [sitesIn(ours)[0], sitesIn(theirs)[0]];
    if (withinM !== undefined && here && there) return distanceM(here, there) <= withinM;
    return (withinM !== undefined && typeof ours === "number") || JSON.stringify(ours) === JSON.stringify(theirs);
  };
  return Object.entries(a).every(([field, value]) => same(value, valueIn(b, field)));
}

/** A place's is its cell in a grid, or the one that is `x` and `y` cells from that. */
function keyOf(field: string, value: Value, withinM: number, [x, y]: readonly [number, number] = [0, 0]): string {
  const [site, cellM] = [sitesIn(value)[0], Math.max(withinM, SMALLEST_CELL_M)];
  if (!site) return `field ${field} ${JSON.stringify(value)}`;
  return `cell ${field} ${Math.floor(site.x / cellM) + x} ${Math.floor(site.y / cellM) + y}`;
}

const payloadOf = ({ payload = {} }: Sighting): string =>
  JSON.stringify(Object.entries(payload).sort(([a], [b]) => compareNames(a, b)));

const telling = ({ payload = {} }: Sighting): [string, Value][] =>
  Object.entries(payload).filter(([, value]) => typeof value !== "number");

export class SightingIndex {
  /** By event and key, and then by number. */
  private readonly buckets = new Map<string, Map<number, Thing>>();

  constructor(
    things: readonly Thing[],
    private readonly sameWithinM: ReadonlyMap<string, number> | undefined,
  ) {
    for (const thing of things) this.set(thing);
  }

  /** Adds it, or replaces an earlier version. */
  set(thing: Thing): void {
    for (const key of this.keysOf(thing)) obtain(this.buckets, key, () => new Map()).set(thing.thing, thing);
  }

  delete(thing: Thing): void {
    for (const key of this.keysOf(thing)) {
      const bucket = this.buckets.get(key);
      if (bucket?.delete(thing.thing) && bucket.size === 0) this.buckets.delete(key);
    }
  }

  /** The one to which its source gave the same number. */
  numbered({ event, occurrence }: Sighting): Thing | undefined {
    return occurrence === undefined ? undefined : this.first(event, [`occurrence ${occurrence}`], () => true);
  }

  /** The first that is the same by `SAME WITHIN`. */
  near(sighting: Sighting, withinM: number): Thing | undefined {
    const fields = telling(sighting);
    const place = fields.find(([, value]) => sitesIn(value).length > 0);
    const other = fields[0] ? keyOf(...fields[0], withinM) : "all";
    const keys = place ? AROUND.map((cell) => keyOf(...place, withinM, cell)) : [other];
    return this.first(sighting.event, keys, (thing) => alike(sighting, thing, withinM));
  }

  /** The first with an equal payload that was perceived within `windowMs` of it, and is `eligible`. */
  simultaneous(sighting: Sighting, windowMs: number, eligible: (thing: Thing) => boolean): Thing | undefined {
    const { event, atMs } = sighting;
    const [from, to] = [Math.floor((atMs - windowMs) / SLOT_MS), Math.floor((atMs + windowMs) / SLOT_MS)];
    const payload = payloadOf(sighting);
    const slots = to - from < this.buckets.size && Array.from({ length: to - from + 1 }, (_, slot) => from + slot);
    return this.first(
      event,
      slots ? slots.map((slot) => `slot ${slot} ${payload}`) : ["all"],
      (thing) =>
        Math.abs(thing.atMs - atMs) <= windowMs && eligible(thing) && alike(sighting, thing) && alike(thing, sighting),
    );
  }

  private first(event: string, keys: readonly string[], matches: (thing: Thing) => boolean): Thing | undefined {
    let first: Thing | undefined;
    for (const key of keys) {
      for (const thing of this.buckets.get(`${event} ${key}`)?.values() ?? []) {
        if (first && thing.thing > first.thing) break;
        if (matches(thing)) first = thing;
      }
    }
    return first;
  }

  private keysOf(thing: Thing): string[] {
    const { event, occurrence, atMs } = thing;
    const withinM = this.sameWithinM?.get(event);
    return [
      "all",
      `slot ${Math.floor(atMs / SLOT_MS)} ${payloadOf(thing)}`,
      ...(occurrence === undefined ? [] : [`occurrence ${occurrence}`]),
      ...(withinM === undefined ? [] : telling(thing).map(([field, value]) => keyOf(field, value, withinM))),
    ].map((key) => `${event} ${key}`);
  }
}
