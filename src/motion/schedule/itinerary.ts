/**
 * Where a rover means to be, and when. Times are seconds on the schedule's clock, which all rovers keep together. They
 * settle who goes first: a rover that is late keeps its turn.
 */
import * as z from "zod";
import type { Flat } from "../../geometry/barriers.js";
import { atHeight, groundDistanceM } from "../../geometry/shapes.js";
import type { Point } from "../../model/fleet.js";

const flat = z.object({ x: z.number(), y: z.number() });

/** The rover stops at each. It has always been at the first, and stays at the last for ever. */
const waypoint = flat.extend({ arriveS: z.number(), leaveS: z.number() });

/** A way that the rover needs others to clear. */
const demand = z.object({
  way: z.array(flat).min(1).readonly(),
  /** The journey that it serves, which may be another's. The oldest comes first. */
  sinceS: z.number(),
  of: z.string(),
  /** How many rovers in turn have had to ask for room to make room. The deepest comes first. */
  depth: z.number(),
});

export const itinerary = z.object({
  /** Grows with every itinerary of one rover, across restarts too. */
  id: z.number(),
  waypoints: z.array(waypoint).min(1).readonly(),
  /** It does not mean to stay at the last, and holds no ground after this time. It books again before it goes there. */
  untilS: z.number().optional(),
  /** Where it is bound, since when, and when it should be there if it has a way. */
  goal: flat.extend({ sinceS: z.number(), dueS: z.number().optional() }).optional(),
  demands: z.array(demand).readonly().optional(),
  /** It will not make way from its last waypoint: it is at work there, or may not be moved. */
  fixed: z.enum(["busy", "stopped"]).optional(),
  /** It claims nothing off these waypoints, and nothing that these rovers have not seen. Absent if its stack may stray. */
  witnesses: z.array(z.string()).readonly().optional(),
});

export type Itinerary = Readonly<z.infer<typeof itinerary>>;
export type Waypoint = Readonly<z.infer<typeof waypoint>>;
export type Demand = Readonly<z.infer<typeof demand>>;

/** A straight drive at even speed, or a stay where `a` is `b`. */
export interface Move {
  readonly a: Flat;
  readonly b: Flat;
  readonly fromS: number;
  readonly toS: number;
}

export const along = (a: Flat, b: Flat, share: number): Flat => ({
  x: a.x + (b.x - a.x) * share,
  y: a.y + (b.y - a.y) * share,
});

export const standingAt = ({ x, y }: Flat, nowS: number): Waypoint => ({ x, y, arriveS: nowS, leaveS: nowS });

/** Where a rover is to be, and when. */
export type Course = Pick<Itinerary, "waypoints" | "untilS">;

/** What is left of the course from the time `passedS` on. */
export function movesOf({ waypoints, untilS = Infinity }: Course, passedS: number): Move[] {
  const moves: Move[] = [];
  for (const [i, at] of waypoints.entries()) {
    const next = waypoints[i + 1];
    if (next && passedS >= next.arriveS) continue;
    const share = next && passedS > at.leaveS ? (passedS - at.leaveS) / (next.arriveS - at.leaveS) : 0;
    if (share === 0) moves.push({ a: at, b: at, fromS: i ? at.arriveS : -Infinity, toS: next ? at.leaveS : untilS });
    if (!next) break;
    moves.push({
      a: share ? along(at, next, share) : at,
      b: next,
      fromS: Math.max(passedS, at.leaveS),
      toS: next.arriveS,
    });
  }
  return moves;
}

/** The line that is left to drive. */
export function routeOf(waypoints: readonly Waypoint[], passedS: number, z: number): Point[] {
  const moves = movesOf({ waypoints }, passedS);
  return [moves[0]!.a, ...moves.filter(({ a, b }) => a !== b).map(({ b }) => b)].map((it) => atHeight(it, z));
}

/** The waypoints of a rover that goes no farther than it has got at `atS`. */
export function cutShort(waypoints: readonly Waypoint[], atS: number): Waypoint[] {
  const kept = waypoints.filter(({ arriveS }, i) => i === 0 || arriveS <= atS);
  const { a } = movesOf({ waypoints }, atS)[0]!;
  return groundDistanceM(a, kept.at(-1)!) > 0 ? [...kept, standingAt(a, atS)] : kept;
}

/** Negative if `a` comes first. */
export function compareDemands(a: Omit<Demand, "way">, b: Omit<Demand, "way">): number {
  return a.sinceS - b.sinceS || (a.of === b.of ? b.depth - a.depth : a.of < b.of ? -1 : 1);
}
