/** Each robot's samples in time order, thinned as they come so that a flight of any length fits in a page. */
import { wrapRad } from "../geometry/frames.js";
import type { AgentName } from "../model/mission.js";
import type { Sample } from "./run-model.js";

const TEAM_SAMPLES = 60_000;
const FEWEST_SAMPLES = 400;
/** The poses of a moving vehicle come more often than this. */
const POSE_GAP_S = 0.5;

export class Tracks {
  private readonly tracks = new Map<AgentName, Sample[]>();
  private readonly mostSamples: number;

  constructor(robots: number, samples: readonly Sample[] = []) {
    this.mostSamples = Math.max(FEWEST_SAMPLES, Math.floor(TEAM_SAMPLES / Math.max(robots, 10)));
    for (const sample of samples) this.add(sample);
  }

  /** A sample that is older than the last is ignored. */
  add(sample: Sample): void {
    const track = this.tracks.get(sample.agent);
    if (!track) return void this.tracks.set(sample.agent, [sample]);
    const [before, last] = [track[track.length - 2], track[track.length - 1]!];
    if (sample.t < last.t) return;
    const { x = last.x, y = last.y, z = last.z, yawRad = last.yawRad, battery = last.battery } = sample;
    const { duty = last.duty, unfit = last.unfit, path = last.path, roundTripMs = last.roundTripMs } = sample;
    const { airborne = last.airborne } = sample;
    // Other news must not say that a moving vehicle is still where it was last seen.
    const t = sample.x === undefined && sample.t - last.t < POSE_GAP_S ? last.t : sample.t;
    const whole = { t, agent: last.agent, x, y, z, yawRad, battery, duty, airborne, unfit, path, roundTripMs };
    const finestS = (t - track[0]!.t) / (4 * this.mostSamples);
    if (t === last.t || (before && last.t - before.t < finestS)) track[track.length - 1] = whole;
    else if (track.push(whole) > this.mostSamples) this.tracks.set(last.agent, thinned(track));
  }

  of(agent: AgentName): readonly Sample[] {
    return this.tracks.get(agent) ?? [];
  }

  /** The shortest list that gives these tracks again. */
  all(): Sample[] {
    return [...this.tracks.values()].flatMap((track) =>
      track.map((sample, index) => {
        const before = track[index - 1];
        const isSame = (key: keyof Sample) => !["t", "agent", "x"].includes(key) && before?.[key] === sample[key];
        return rounded(sample, isSame);
      }),
    );
  }

  at(agent: AgentName, t: number): Sample | undefined {
    const track = this.of(agent);
    const index = countUntil(track, t);
    const [from, to] = [track[index - 1], track[index]];
    if (!from || !to || from.x === undefined || to.x === undefined) return from;
    const share = (t - from.t) / (to.t - from.t);
    const turnRad = to.t - from.t > POSE_GAP_S ? 0 : wrapRad((to.yawRad ?? 0) - (from.yawRad ?? 0));
    return {
      ...from,
      x: mix(from.x, to.x, share),
      y: mix(from.y, to.y, share),
      z: mix(from.z, to.z, share),
      yawRad: (from.yawRad ?? 0) + turnRad * share,
    };
  }
}

/** How many of a list in time order have happened by `t`. */
export function countUntil(list: readonly { readonly t: number }[], t: number): number {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (list[middle]!.t <= t) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** To the millimetre and the millisecond, which is a third of the text. */
function rounded(sample: Sample, omit: (key: keyof Sample) => boolean): Sample {
  const round = (value: unknown) => (typeof value === "number" ? Math.round(value * 1000) / 1000 : value);
  const kept = Object.entries(sample).filter(([key]) => !omit(key as keyof Sample));
  return Object.fromEntries(kept.map(([key, value]) => [key, round(value)])) as unknown as Sample;
}

const mix = (from = 0, to = 0, share: number): number => from + (to - from) * share;

/** Drops the samples that their neighbours predict best, so corners and changes of duty stay. */
function thinned(track: readonly Sample[]): Sample[] {
  const weights = Float64Array.from(track, (sample, index) => {
    const [from, to] = [track[index - 1], track[index + 1]];
    if (!from || !to) return Infinity;
    const share = (sample.t - from.t) / (to.t - from.t);
    const off = (key: "x" | "y" | "z") => Math.abs(mix(from[key], to[key], share) - (sample[key] ?? 0));
    const isNews = (["duty", "airborne", "unfit", "path"] as const).some((key) => sample[key] !== from[key]);
    const stepped = Math.abs((sample.battery ?? 0) - (from.battery ?? 0)) + (isNews ? 100 : 0);
    return (off("x") + off("y") + off("z") + stepped) * (to.t - from.t) || 0;
  });
  const median = weights.toSorted()[track.length >> 1]!;
  let dropped = false;
  return track.filter((_, index) => !(dropped = !dropped && weights[index]! <= median && weights[index] !== Infinity));
}
