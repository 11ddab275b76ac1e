/** A vehicle's true track, from its simulator. */
import { setTimeout as sleep } from "node:timers/promises";
import { expect, type TestContext } from "vitest";
import { clock } from "./sandbox.js";
import { type Site, within } from "./site.js";

/** Where a vehicle truly is, in the site's frame. */
export interface Sample {
  readonly atMs: number;
  readonly x: number;
  readonly y: number;
  readonly z?: number;
  readonly speed: number;
  readonly turn?: number;
}

export class Track {
  readonly track: Sample[] = [];

  constructor(
    site: Site,
    private readonly name: string,
  ) {
    site.tell(() => [`${name}'s true track:`, ...this.track.filter((_, i) => i % 5 === 0).map(describe)].join("\n"));
  }

  get now(): Sample {
    return this.track.at(-1);
  }

  since(ms: number): Sample[] {
    return this.track.filter(({ atMs }) => atMs >= ms);
  }

  /** The first sample from now on of which this holds. */
  until(what: string, holds: (sample: Sample) => boolean, timeoutMs = 90_000): Promise<Sample> {
    const fromMs = Date.now();
    const lack = () => `Waited in vain until ${this.name} ${what}: ${this.now && describe(this.now)}`;
    return within(timeoutMs, () => this.since(fromMs).find(holds) ?? expect.unreachable(lack()));
  }

  /** All that it does in the next while. */
  async watch(forMs: number): Promise<Sample[]> {
    const fromMs = Date.now();
    await sleep(forMs);
    expect(this.since(fromMs).length, `samples of ${this.name}'s truth`).toBeGreaterThan(0);
    return this.since(fromMs);
  }
}

function describe({ atMs, x, y, z = 0, speed }: Sample): string {
  return `${clock(atMs)} at ${[x, y, z].map((metres) => metres.toFixed(2)).join(", ")}, ${speed.toFixed(2)} m/s`;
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
