/**
 * Picks a way that the other vehicles are not expected to be on at the time. It is a guess that saves waiting, and
 * safety never rests on it: every stretch must still be claimed.
 */
import { CORNER_S, type Router, travelS } from "../geometry/route.js";
import { between, groundDistanceM, segmentGapM, type Spacing, straightened } from "../geometry/shapes.js";
import type { Limits, Point } from "../model/fleet.js";

/** Where a vehicle is expected to be, second by second from now. It stays at the last point. */
export interface Track extends Spacing {
  readonly points: readonly Point[];
  /** Seconds of travel that are worth spending to avoid one second of meeting it. */
  readonly weight: number;
}

const HORIZON_S = 30;
/** A claim reaches about this far ahead of its vehicle. */
const CLAIMED_S = 2;
/** Each second further off, a meeting is this much less likely to come about. */
const CERTAINTY = 0.95;

/** The points passed at each whole second by a vehicle that was at the start of `line` some `elapsedS` ago. */
export function secondsAlong(line: readonly Point[], limits: Limits, elapsedS = 0): Point[] {
  const points: Point[] = [];
  let dueS = elapsedS;
  for (let i = 1; i < line.length && points.length < HORIZON_S; i++) {
    const legS = travelS(limits, line[i - 1]!, line[i]!);
    for (; dueS < legS + CORNER_S && points.length < HORIZON_S; dueS++) {
      points.push(between(line[i - 1]!, line[i]!, legS > dueS ? dueS / legS : 1));
    }
    dueS -= legS + CORNER_S;
  }
  if (points.length < HORIZON_S) points.push(line.at(-1)!);
  return points;
}

/** A quick test on one axis, which settles most pairs. */
const apart = (a: number, b: number, c: number, d: number, gapM: number) =>
  Math.min(a, b) - Math.max(c, d) > gapM || Math.min(c, d) - Math.max(a, b) > gapM;

function meetingsS(mine: readonly Point[], tracks: readonly Track[], enoughS: number): number {
  const at = (points: readonly Point[], s: number) => points[Math.min(s, points.length - 1)]!;
  let costS = 0;
  for (let s = 0, likelihood = 1; s < mine.length && costS < enoughS; s++, likelihood *= CERTAINTY) {
    const [a, b] = [mine[s]!, at(mine, s + CLAIMED_S)];
    for (const { points, acrossM, upM, weight } of tracks) {
      const c = at(points, s);
      const d = at(points, s + CLAIMED_S);
      if (apart(a.x, b.x, c.x, d.x, acrossM) || apart(a.y, b.y, c.y, d.y, acrossM)) continue;
      if (segmentGapM(a, b, c, d, acrossM / upM) < acrossM) costS += weight * likelihood;
    }
  }
  return costS;
}

/** Ways from `from` to `to` that swing out to one side, or pass at another height, or both. */
function* swerves(from: Point, to: Point, { acrossM, upM }: Spacing, climbs: boolean): Iterable<Point[]> {
  yield [to];
  const spanM = groundDistanceM(from, to);
  if (spanM < acrossM) return;
  const [rightX, rightY] = [(to.y - from.y) / spanM, (from.x - to.x) / spanM];
  for (const up of climbs ? [0, 1.1, 2.2, -1.1] : [0]) {
    for (const right of [0, 1.3, 2.6, 3.9, -1.3, -2.6, -3.9]) {
      if (up === 0 && right === 0) continue;
      const via = (share: number) => {
        const { x, y } = between(from, to, share);
        return { x: x + rightX * right * acrossM, y: y + rightY * right * acrossM, z: to.z + up * upM };
      };
      for (const share of [0.3, 0.5, 0.7]) yield [via(share), to];
      yield [via(0.2), via(0.8), to];
    }
  }
}

/**
 * The best of `present` and the swerves towards `next`, for a vehicle that holds `line`. A route goes on from `next`
 * by `rest`. Gives `present` itself unless another is clearly better.
 */
export function choose(
  router: Router,
  line: readonly Point[],
  present: readonly Point[],
  [next, ...rest]: readonly Point[],
  tracks: readonly Track[],
  usable: (route: readonly Point[]) => boolean,
): readonly Point[] {
  const { limits } = router.vehicle;
  const from = line.at(-1)!;
  const durationS = (route: readonly Point[]) =>
    route.reduce((total, to, i) => total + travelS(limits, route[i - 1] ?? from, to) + CORNER_S, 0);
  const costS = (route: readonly Point[], enoughS: number) => {
    const ownS = durationS(route);
    return ownS + meetingsS(secondsAlong(straightened([...line, ...route]), limits), tracks, enoughS - ownS);
  };
  // Leaving the present route costs a corner, and a little more so that it does not waver.
  const changeS = line.length > 1 ? CORNER_S + 0.5 : 0.2;
  let [best, bestS] = [present, present.length > 0 ? costS(present, Infinity) - changeS : Infinity];
  if (bestS <= durationS([next!, ...rest])) return present;
  const spacing = {
    acrossM: Math.max(...tracks.map((it) => it.acrossM)),
    upM: Math.max(...tracks.map((it) => it.upM)),
  };
  // Only those that come near the straight way at about the right time can matter to a swerve from it.
  const straight = secondsAlong(straightened([...line, next!, ...rest]), limits);
  const wide = (it: Track) => ({ ...it, acrossM: 6 * it.acrossM, upM: Infinity });
  tracks = tracks.filter((it) => meetingsS(straight, [wide(it)], Number.MIN_VALUE) > 0);
  for (const swerve of swerves(from, next!, spacing, router.climbs)) {
    const route = [...swerve, ...rest];
    if (durationS(route) >= bestS) continue;
    const routeS = costS(route, bestS);
    if (routeS < bestS && router.allows(from, swerve) && usable(route)) [best, bestS] = [route, routeS];
  }
  return best;
}
