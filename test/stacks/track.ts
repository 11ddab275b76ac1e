/** A vehicle's true track, from its simulator. */
import { setTimeout as sleep } from "node:timers/promises";
import { expect, type TestContext } from "vitest";
import { clock } from "./sandbox.js";
import type { Site } from "./site.js";

/** Where a vehicle truly is, in the site's frame. */
export interface Sample {
  readonly atMs: number;
  readonly x: number;
  readonly y: number;
  readonly z?: number;
  readonly speed: number;
  readonly turn?: number;
}

export class Track<Of extends Sample = Sample> {
  readonly track: Of[] = [];

  constructor(
    site: Site,
    readonly name: string,
    /** What else is known of the vehicle, in words. */
    private readonly stateOf: (sample: Of) => string = () => "",
  ) {
    site.tell(() => [`${name}'s true track:`, ...this.story()].join("\n"));
  }

  get now(): Of {
    return this.track.at(-1);
  }

  since(ms: number): Of[] {
    return this.track.filter(({ atMs }) => atMs >= ms);
  }

  /** The first sample from now on of which this holds. */
  async until(what: string, holds: (sample: Of) => boolean, timeoutMs = 90_000): Promise<Of> {
    let next = this.track.length;
    for (const untilMs = Date.now() + timeoutMs; Date.now() < untilMs; await sleep(20)) {
      for (; next < this.track.length; next++) if (holds(this.track[next])) return this.track[next];
    }
    throw new Error(`Waited in vain until ${this.name} ${what}: ${this.now && this.describe(this.now)}`);
  }

  /** All that it does in the next while. */
  async watch(forMs: number): Promise<Of[]> {
    const fromMs = Date.now();
    await sleep(forMs);
    expect(this.since(fromMs).length, `samples of ${this.name}'s truth`).toBeGreaterThan(0);
    return this.since(fromMs);
  }

  private describe(sample: Of): string {
    const { atMs, x, y, z = 0, speed } = sample;
    const place = [x, y, z].map((metres) => metres.toFixed(2)).join(", ");
    return `${clock(atMs)} at ${place}, ${speed.toFixed(2)} m/s ${this.stateOf(sample)}`;
  }

  /** Four samples a second while it moves, and each change of state. */
  private story(): string[] {
    let told: Of | undefined;
    const due = (sample: Of) =>
      !told ||
      this.stateOf(sample) !== this.stateOf(told) ||
      (sample.atMs >= told.atMs + 250 && (moving(sample) || moving(told)));
    return this.track.flatMap((sample) => (due(sample) ? this.describe((told = sample)) : []));
  }
}

export const moving = ({ speed, turn = 0 }: Sample) => speed > 0.01 || turn > 0.01;
export const gap = ({ x, y }: Sample, [toX, toY]: number[]) => Math.hypot(x - toX, y - toY);

/** Does `harm`, and gives the time from then until the vehicle first fits `stopped`. */
export async function timeToStop(test: TestContext, vehicle: Track, harm: () => void, stopped = (at) => !moving(at)) {
  harm();
  const [from, fromMs] = [vehicle.now, Date.now()];
  const at = await vehicle.until("had stopped", stopped, 20_000);
  const tookMs = at.atMs - fromMs;
  await test.annotate(
    `From ${from.speed.toFixed(2)} m/s: ${tookMs.toFixed(0)} ms and ${gap(at, [from.x, from.y]).toFixed(2)} m`,
  );
  return tookMs;
}
