/**
 * What a rover asks of those who stand in its way. As in PIBT (Okumura and others, 2019), one that is asked to move and
 * is hemmed in asks in turn, with the priority of whoever asked it.
 */
import { covering, type Obstacle, obstructingLine } from "../../geometry/route.js";
import type { Point } from "../../model/fleet.js";
import { compareDemands, type Demand } from "./itinerary.js";
import type { Planner } from "./planner.js";

export type Demanded = Demand & Obstacle;

/** A longer chain than this goes round in a circle. */
const MOST_DEPTH = 30;

const flat = (line: readonly Point[]) => line.map(({ x, y }) => ({ x, y }));

/** What will not move for the asking. */
function fixtures({ around }: Planner): Obstacle[] {
  return [...around.obstacles, ...around.others.filter(({ itinerary }) => itinerary.fixed).map(({ rest }) => rest)];
}

/** The way to `to` if all who can make way do, and who is first in the way. With no way, who will not move. */
export function wayTo(planner: Planner, from: Point, to: Point): { way?: Demand["way"]; blocker?: Obstacle } {
  const { router } = planner.around;
  const fixed = fixtures(planner);
  const way = covering(fixed, to) ? undefined : router.find(from, [to], fixed);
  if (way) return { way: flat([from, ...way]), blocker: obstructingLine(planner.standing, from, way) };
  // A wreck that it could go round is not the reason.
  const round = router.find(from, [to], planner.around.obstacles) ?? router.find(from, [to]) ?? [to];
  const blocker = obstructingLine(fixed, from, round) ?? covering(fixed, to);
  // A drone that hovers there can take another way down as its refuge.
  const aloft = blocker && !blocker.unasked && blocker.line[0]!.z > from.z + blocker.upM;
  return { blocker, ...(aloft && { way: flat([from, ...round]) }) };
}

/** The demands that a rover must give way to, the first first. With no `own` demand, that is all of them. */
export function outranking(demanded: readonly Demanded[], own?: Omit<Demand, "way">): Demanded[] {
  return demanded.filter((it) => !own || compareDemands(it, own) < 0).sort(compareDemands);
}

/** The demand of a rover that is hemmed in on the first of the `demanded` ways. */
export function wayOut(planner: Planner, demanded: readonly Demanded[]): Demand | undefined {
  const { around, start, standing } = planner;
  const cause = covering(demanded, start.from) as Demanded;
  const chain = demanded.filter((it) => it.of === cause.of && it.sinceS === cause.sinceS);
  const fixed = fixtures(planner);
  const askers = around.others.filter(({ name }) => chain.some((it) => it.name === name && it.depth > 0));
  const asker = around.others.filter(({ name }) => name === cause.name);
  if (cause.depth >= MOST_DEPTH) return undefined;
  // It would rather go away from whoever asked. Only the first to ask can be sent back.
  for (const shunned of [[...askers, ...asker], askers]) {
    const obstacles = [...fixed, ...shunned.map(({ rest }) => rest)];
    for (const taken of [standing, obstacles]) {
      for (const spots of around.layBys.spots(start.from, [...taken, ...chain])) {
        const way = around.router.find(start.from, spots, obstacles);
        if (way) return { way: flat([start.from, ...way]), sinceS: cause.sinceS, of: cause.of, depth: cause.depth + 1 };
      }
    }
  }
  return undefined;
}
