/**
 * One search of a roadmap: A* that tests a leg only when it is about to be used, since most never are. The turns round
 * an obstacle join the graph when it is first found to be in the way.
 */
import FlatQueue from "flatqueue";
import type { Limits, Point } from "../model/fleet.js";
import type { Flat } from "./barriers.js";
import { covering, type Obstacle, obstructing } from "./obstacles.js";
import type { Roadmap } from "./roadmap.js";
import { atHeight, groundDistanceM, norm } from "./shapes.js";
import { anyWay, grazes, type Turn } from "./turns.js";

/** What slowing for a corner and setting off again costs. */
export const CORNER_S = 1.5;
/** On a roadmap with more turns than this the search leans towards its end, and may miss the very best route. */
const MANY_TURNS = 2000;
const LEAN = 1.1;
const FIRST_LEGS = 500;
const LEGS_IN_TURN = 200;
/** In berths, how far a leg may be from grazing a corner: if its other end is free to be anywhere, and if not. */
const [LOOSE, TIGHT] = [2.1, 0.2];

export function travelS({ speedMps, climbMps }: Limits, a: Point, b: Point): number {
  return Math.max(groundDistanceM(a, b) / speedMps, Math.abs(a.z - b.z) / climbMps);
}

export interface Query {
  readonly from: Point;
  readonly ends: readonly Point[];
  readonly obstacles: readonly Obstacle[];
  readonly limits: Limits;
  /** The height of the roadmap. */
  readonly z: number;
  /** Whether a leg that is not the roadmap's is within bounds, where that depends on its heights. */
  readonly clear?: (a: Point, b: Point) => boolean;
  /** More points to go by. */
  readonly extra: readonly Point[];
  /** The points by which to pass an obstacle, or nothing if it is a disc on the floor. */
  readonly beside: (obstacle: Obstacle) => Point[] | undefined;
}

/**
 * A search that turns out long among obstacles begins again, guided by the times that the roadmap alone gives. Where an
 * end is shut in, it would go over the whole floor to learn that, so it takes turns with one that goes `backward`.
 */
export function search(roadmap: Roadmap, query: Query, backward: () => Query | undefined): Point[] | undefined {
  let way = new Search(roadmap, query).run(query.obstacles.length > 0 ? FIRST_LEGS : Infinity);
  if (way !== "unfinished") return way;
  const forward = new Search(roadmap, query, timesTo(roadmap, query));
  const reversed = backward();
  let other: Search | undefined;
  while ((way = forward.run(LEGS_IN_TURN)) === "unfinished") {
    if (!reversed) continue;
    const back = (other ??= new Search(roadmap, reversed, timesTo(roadmap, reversed))).run(LEGS_IN_TURN);
    if (back !== "unfinished") return back && [...back.slice(0, -1).reverse(), reversed.from];
  }
  return way;
}

/** The time from each turn of the roadmap to the nearest end, with no obstacles. It is 0 for one that has no way there. */
function timesTo({ turns, legs, barriers, berthM }: Roadmap, { ends, limits }: Query): number[] {
  const timesS = new Array<number>(turns.length).fill(0);
  const queue = new FlatQueue<number>();
  const legS = (a: Flat, b: Flat) => groundDistanceM(a, b) / limits.speedMps + CORNER_S;
  const offer = (turn: number, timeS: number) => queue.push(turn, (timesS[turn] = timeS));
  const isBetter = (turn: number, timeS: number) => timesS[turn] === 0 || timeS < timesS[turn]!;
  for (const end of ends) {
    for (const [i, turn] of turns.entries()) {
      if (grazes(turn, end, LOOSE * berthM) && isBetter(i, legS(turn, end)) && barriers.clear(end, turn, berthM))
        offer(i, legS(turn, end));
    }
  }
  while (queue.length > 0) {
    const [soFarS, from] = [queue.peekValue()!, queue.pop()!];
    if (soFarS > timesS[from]!) continue;
    for (const to of legs[from]!) {
      const timeS = soFarS + legS(turns[from]!, turns[to]!);
      if (isBetter(to, timeS)) offer(to, timeS);
    }
  }
  return timesS;
}

/** Nodes are numbered: the roadmap's turns, the start, the ends, and then those that are added. */
class Search {
  private readonly start: number;
  private readonly lastEnd: number;
  /** The nodes from the start on, and their heights. */
  private readonly own: Turn[] = [];
  private readonly heights: number[] = [];
  private readonly reached = new Map<number, { readonly from: number; readonly costS: number }>();
  /** The cost of the best leg to each turn of the roadmap that is known to be open. Below zero once it is reached. */
  private readonly boundS: number[];
  private readonly queue = new FlatQueue<number>();
  /** Two numbers for each leg in the queue. */
  private readonly legs: number[] = [];
  private readonly met = new Set<Obstacle>();
  private readonly discs: { at: Flat; radiusM: number }[] = [];
  private readonly box = { west: Infinity, east: -Infinity, south: Infinity, north: -Infinity };
  private readonly restSPerM: number;

  constructor(
    private readonly roadmap: Roadmap,
    private readonly query: Query,
    /** The least time that is left from each node, where more is known than the straight line. */
    private readonly leftS = new Array<number>(roadmap.turns.length).fill(0),
  ) {
    const { from, ends, extra, limits } = query;
    this.start = roadmap.turns.length;
    this.lastEnd = this.start + ends.length;
    this.boundS = new Array<number>(this.start).fill(Infinity);
    this.restSPerM = (this.start > MANY_TURNS ? LEAN : 1) / limits.speedMps;
    for (const point of [from, ...ends, ...extra]) this.add(anyWay(point), point.z);
    const { box } = this;
    for (const { x, y } of ends) {
      [box.west, box.east] = [Math.min(box.west, x), Math.max(box.east, x)];
      [box.south, box.north] = [Math.min(box.south, y), Math.max(box.north, y)];
    }
    this.reach(this.start, this.start, 0);
  }

  /** Tries so many more legs. The route is without its start, and is undefined if there is none. */
  run(count: number): Point[] | undefined | "unfinished" {
    const { queue, legs, start, boundS } = this;
    for (let tried = 0; queue.length > 0; tried++) {
      if (tried >= count) return "unfinished";
      const leg = queue.pop()!;
      const from = legs[leg]!;
      const to = legs[leg + 1]!;
      if (boundS[to]! < 0 || !this.isOpen(from, to)) continue;
      if (!this.isEnd(to)) this.reach(from, to, this.reached.get(from)!.costS + this.legS(from, to));
      else {
        const way = [this.query.ends[to - start - 1]!];
        for (let at = from; at !== start; at = this.reached.get(at)!.from) way.push(this.point(at));
        return way.reverse();
      }
    }
    return undefined;
  }

  private isEnd(node: number): boolean {
    return node > this.start && node <= this.lastEnd;
  }

  private turn(node: number): Turn {
    return node < this.start ? this.roadmap.turns[node]! : this.own[node - this.start]!;
  }

  private height(node: number): number {
    return node < this.start ? this.query.z : this.heights[node - this.start]!;
  }

  private point(node: number): Point {
    return atHeight(this.turn(node), this.height(node));
  }

  private add(turn: Turn, z: number): void {
    this.own.push(turn);
    this.heights.push(z);
    this.boundS.push(Infinity);
    this.leftS.push(0);
  }

  private legS(from: number, to: number): number {
    const { speedMps, climbMps } = this.query.limits;
    const climbS = Math.abs(this.height(from) - this.height(to)) / climbMps;
    return Math.max(groundDistanceM(this.turn(from), this.turn(to)) / speedMps, climbS) + CORNER_S;
  }

  private reach(from: number, node: number, costS: number): void {
    const { start, boundS } = this;
    boundS[node] = -1;
    this.reached.set(node, { from, costS });
    if (node < start) for (const to of this.roadmap.legs[node]!) this.push(node, to, costS);
    this.offer(node, costS, node < start ? start : 0);
  }

  /** Queues the legs from a node that has been reached to those from `first` on. */
  private offer(node: number, costS: number, first: number): void {
    const { boundS } = this;
    const here = this.turn(node);
    const slackM = this.slackM(node);
    for (let to = first; to < boundS.length; to++) {
      if (boundS[to]! < 0) continue;
      const there = this.turn(to);
      if (grazes(there, here, slackM) && grazes(here, there, this.slackM(to))) this.push(node, to, costS);
    }
  }

  /** A start, an end or the end of a gap can lie between a turn and what it goes round. */
  private slackM(node: number): number {
    const { inX, inY } = this.turn(node);
    return (inX === 0 && inY === 0 ? LOOSE : TIGHT) * this.roadmap.berthM;
  }

  private push(from: number, to: number, soFarS: number): void {
    const { boundS, box, start } = this;
    const costS = soFarS + this.legS(from, to);
    if (costS >= boundS[to]!) return;
    if (from < start && to < start && this.query.obstacles.length === 0) boundS[to] = costS;
    const { x, y } = this.turn(to);
    const restM = norm(Math.max(0, box.west - x, x - box.east), Math.max(0, box.south - y, y - box.north));
    this.queue.push(
      this.legs.length,
      costS + (this.isEnd(to) ? 0 : Math.max(restM * this.restSPerM + CORNER_S, this.leftS[to]!)),
    );
    this.legs.push(from, to);
  }

  private isOpen(from: number, to: number): boolean {
    const { start, roadmap } = this;
    const { obstacles, clear } = this.query;
    const isClear = () =>
      clear?.(this.point(from), this.point(to)) ??
      roadmap.barriers.clear(this.turn(from), this.turn(to), roadmap.berthM);
    if ((from >= start || to >= start) && !isClear()) return false;
    if (obstacles.length === 0) return true;
    const there = this.point(to);
    const obstacle =
      obstructing(obstacles, this.point(from), there) ??
      (from === start && !this.isEnd(to) ? covering(obstacles, there) : undefined);
    if (obstacle && !this.met.has(obstacle)) this.meet(obstacle, [from, to]);
    return !obstacle;
  }

  /** `leg` is the one that it was in the way of. */
  private meet(obstacle: Obstacle, leg: readonly number[]): void {
    const { query, discs } = this;
    this.met.add(obstacle);
    const first = this.boundS.length;
    const points = query.beside(obstacle);
    if (points) for (const point of points) this.add(anyWay(point), point.z);
    else {
      const disc = { at: obstacle.line[0]!, radiusM: obstacle.acrossM };
      for (const turn of this.roadmap.finder.round(disc.at, disc.radiusM, discs)) this.add(turn, query.z);
      discs.push(disc);
    }
    // A node that another obstacle covers is of no use, but the way round that one may be.
    const covers = new Set<Obstacle>();
    for (let node = first; node < this.boundS.length; node++) {
      this.leftS[node] = Math.max(...leg.map((end) => this.leftS[end]! - this.legS(end, node)));
      const cover = covering(query.obstacles, this.point(node));
      if (!cover) continue;
      this.boundS[node] = -1;
      covers.add(cover);
    }
    for (const [node, { costS }] of this.reached) this.offer(node, costS, first);
    for (const cover of covers) if (!this.met.has(cover)) this.meet(cover, leg);
  }
}
