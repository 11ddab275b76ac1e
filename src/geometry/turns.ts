/** The points at which a short route may turn: just off corners, round vehicles that stand, and at each end of a narrow gap. */
import type { Area } from "../model/fleet.js";
import { type Barriers, type Flat, footOn, type Segment } from "./barriers.js";
import { groundDistanceM } from "./shapes.js";

/** A point, and the outward normals of the two sides that meet there. They are zero where a route may turn any way. */
export interface Turn extends Flat {
  readonly inX: number;
  readonly inY: number;
  readonly outX: number;
  readonly outY: number;
}

/** Turns stand this much further off than they must. */
const SPARE = 1.02;
/** One point would stand far off a sharper corner, so that gets two. */
const SHARP_RAD = 1.7;
/** Corners that together bend by no more than this can share one turn. */
const GENTLE_RAD = 0.8;
/** In berths, how much a gap must have to spare for the turns at its corners to lead through it. */
const NARROW = 0.6;

export const anyWay = ({ x, y }: Flat): Turn => ({ x, y, inX: 0, inY: 0, outX: 0, outY: 0 });

/** Whether a line from `p` grazes the corner, give or take `slackM`. No shortest route has any other leg. */
export function grazes(turn: Turn, p: Flat, slackM: number): boolean {
  const x = p.x - turn.x;
  const y = p.y - turn.y;
  const one = x * turn.inX + y * turn.inY;
  const other = x * turn.outX + y * turn.outY;
  return !((one > slackM && other > slackM) || (one < -slackM && other < -slackM));
}

/** Where two lines meet, each `offM` from a point along the normal at its angle. */
function meeting(a: Flat, inRad: number, b: Flat, outRad: number, offM: number): Turn {
  const [inX, inY, outX, outY] = [Math.cos(inRad), Math.sin(inRad), Math.cos(outRad), Math.sin(outRad)];
  const along =
    (offM + (b.x - a.x) * outX + (b.y - a.y) * outY - offM * (inX * outX + inY * outY)) / Math.sin(outRad - inRad);
  return { x: a.x + offM * inX - along * inY, y: a.y + offM * inY + along * inX, inX, inY, outX, outY };
}

/** A corner that juts into the way. Its normal swings clockwise from `normalRad` by `bendRad`. */
interface Corner {
  readonly at: Flat;
  readonly normalRad: number;
  readonly bendRad: number;
}

/** Nothing stands for a corner that does not jut. */
function cornersOf(outline: Area["corners"]): (Corner | undefined)[] {
  return outline.map((at, i) => {
    const [before, next] = [outline.at(i - 1)!, outline[(i + 1) % outline.length]!];
    const inRad = Math.atan2(at.y - before.y, at.x - before.x);
    const turnRad = inRad - Math.atan2(next.y - at.y, next.x - at.x);
    const bendRad = before === next ? Math.PI : Math.atan2(Math.sin(turnRad), Math.cos(turnRad));
    return bendRad > 1e-6 ? { at, normalRad: inRad + Math.PI / 2, bendRad } : undefined;
  });
}

function turnsAt({ at, normalRad, bendRad }: Corner, offM: number, pieces = bendRad > SHARP_RAD ? 2 : 1): Turn[] {
  const normal = (piece: number) => normalRad - (bendRad * piece) / pieces;
  return Array.from({ length: pieces }, (_, piece) => meeting(at, normal(piece), at, normal(piece + 1), offM));
}

/** The gaps narrower than `widthM`, each as the line from a corner to the nearest point of an edge that it faces. */
export function gapsIn(barriers: Barriers, widthM: number): Segment[] {
  return barriers.outlines.flatMap(cornersOf).flatMap((corner) => {
    if (!corner) return [];
    const { at: a, normalRad, bendRad } = corner;
    const middleRad = normalRad - bendRad / 2;
    const faces = (b: Flat) =>
      (b.x - a.x) * Math.cos(middleRad) + (b.y - a.y) * Math.sin(middleRad) >=
      groundDistanceM(a, b) * Math.cos(bendRad / 2) - 1e-6;
    return barriers
      .near(a, widthM)
      .map((edge) => ({ a, b: footOn(edge, a) }))
      .filter(({ b }) => groundDistanceM(a, b) > 0 && faces(b));
  });
}

/** Finds the turns for vehicles of one berth. */
export class Turns {
  constructor(
    private readonly barriers: Barriers,
    private readonly berthM: number,
    private readonly fits: (p: Flat) => boolean,
  ) {}

  atCorners(): Turn[] {
    return this.barriers.outlines.flatMap((outline) => this.along(cornersOf(outline))).filter(this.fits);
  }

  atGaps(): Turn[] {
    const { barriers, berthM } = this;
    const turns = gapsIn(barriers, (2 + NARROW) * berthM).flatMap(({ a, b }) => this.through(a, berthM, b, berthM));
    return [...new Map(turns.map((turn) => [`${turn.x.toFixed(3)} ${turn.y.toFixed(3)}`, turn])).values()];
  }

  /** An octagon round a vehicle that stands, and the ways between it and what is beside it. */
  round(at: Flat, radiusM: number, others: readonly { at: Flat; radiusM: number }[]): Turn[] {
    const { barriers, berthM } = this;
    const turns = turnsAt({ at, normalRad: 0, bendRad: 2 * Math.PI }, radiusM * SPARE, 8).filter(this.fits);
    for (const edge of barriers.near(at, radiusM + (1 + NARROW) * berthM))
      turns.push(...this.through(at, radiusM, footOn(edge, at), berthM));
    for (const other of others) {
      if (groundDistanceM(at, other.at) < 1.11 * (radiusM + other.radiusM))
        turns.push(...this.through(at, radiusM, other.at, other.radiusM));
    }
    return turns;
  }

  /** The two ends of a straight way through the middle of the gap between two discs, if there is one. */
  private through(a: Flat, aM: number, b: Flat, bM: number): Turn[] {
    const apartM = groundDistanceM(a, b);
    if (apartM < aM + bM) return [];
    const [x, y] = [(b.x - a.x) / apartM, (b.y - a.y) / apartM];
    const offM = (apartM + aM - bM) / 2;
    const middle = { x: a.x + x * offM, y: a.y + y * offM };
    if (!this.fits(middle)) return [];
    return [1, -1].map((side) => {
      const ends = [1.1, 0.5, 0.25, 0.1].map((share) => ({
        x: middle.x - y * side * share * aM,
        y: middle.y + x * side * share * aM,
      }));
      return anyWay(ends.find((end) => this.barriers.clear(middle, end, this.berthM)) ?? middle);
    });
  }

  /** Where there is room, a run of slight corners has one turn, so that a circle has eight. */
  private along(corners: readonly (Corner | undefined)[]): Turn[] {
    const { barriers, berthM } = this;
    const offM = berthM * SPARE;
    const turns: Turn[] = [];
    for (let i = 0; i < corners.length; i++) {
      const first = corners[i];
      if (!first) continue;
      let own = turnsAt(first, offM);
      const start = own[0]!;
      let { bendRad } = first;
      for (let last = corners[i + 1]; last && (bendRad += last.bendRad) <= GENTLE_RAD; last = corners[++i + 1]) {
        const shared = meeting(first.at, first.normalRad, last.at, first.normalRad - bendRad, offM);
        const end = turnsAt(last, offM)[0]!;
        const standsOffM =
          Math.min(groundDistanceM(shared, start), groundDistanceM(shared, end)) * Math.sin(bendRad / 2);
        if (standsOffM > berthM || !barriers.clear(start, shared, berthM) || !barriers.clear(shared, end, berthM))
          break;
        own = [shared];
      }
      turns.push(...own);
    }
    return turns;
  }
}
