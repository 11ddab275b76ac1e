/** The points that a rover may use on one journey: its route's corners, room beside them, and places to stand aside. */
import { wrapRad } from "../../geometry/frames.js";
import { covering, type Obstacle, type Router } from "../../geometry/route.js";
import { atHeight, berthM, between, forbidden, groundDistanceM, ring } from "../../geometry/shapes.js";
import type { Limits, Point } from "../../model/fleet.js";
import { driveS, headingRad, type Node } from "./sipp.js";

/** A turn at a corner, before its angle is known. */
const TURN_S = 0.4;
/** How many steps apart the points along a leg are, and the most of them on one route. */
const SPACING = 4;
const MOST_STATIONS = 14;
const MOST_SPOTS = 16;
/** How many steps away it looks for a spot with room to pass, and then for any. */
const REACH = { roomy: 14, any: 70 };

/** The whole-number points of the plane, nearest the origin first. */
let lattice: readonly (readonly [number, number, number])[] | undefined;

function latticeOf(): NonNullable<typeof lattice> {
  const side = Array.from({ length: 2 * REACH.any + 1 }, (_, i) => i - REACH.any);
  return (lattice ??= side
    .flatMap((x) => side.map((y) => [x, y, Math.hypot(x, y)] as const))
    .sort((a, b) => a[2] - b[2]));
}

const toTheRight = (at: Point, headingRad: number, byM: number): Point => ({
  x: at.x + byM * Math.sin(headingRad),
  y: at.y - byM * Math.cos(headingRad),
  z: at.z,
});

export class LayBys {
  /** Far enough to stand clear of a rover of its own size. */
  readonly stepM: number;

  /** `kept` are the places that others come to, where it stands only if there is nowhere else. */
  constructor(
    private readonly router: Router,
    widestM: number,
    private readonly kept: readonly Point[],
  ) {
    this.stepM = 1.08 * widestM;
  }

  /** The nodes of a route that begins with its start, each leading to the next. */
  corners(route: readonly Point[], limits: Limits): Node[] {
    const nodes: Node[] = [{ at: route.at(-1)!, restS: 0, ends: true }];
    for (const at of route.slice(0, -1).reverse()) nodes.unshift(this.before(nodes[0]!, at, limits, true));
    return nodes;
  }

  /**
   * The route with its left turns swung wide, where `shared` says that others come by and there is room. A shortest way
   * hugs each corner whichever way it is driven, so without this those who come the other way could only wait.
   */
  keptRight(route: readonly Point[], obstacles: readonly Obstacle[], shared: (corner: Point) => boolean): Point[] {
    const { router, stepM } = this;
    const kept = [...route];
    for (let i = 1; i < route.length - 1 && !router.vertices; i++) {
      const [at, next] = [route[i]!, route[i + 1]!];
      const inRad = headingRad(route[i - 1]!, at);
      const halfRad = wrapRad(headingRad(at, next) - inRad) / 2;
      if (halfRad <= 0 || !shared(at)) continue;
      const wide = [stepM / Math.cos(halfRad), stepM]
        .map((byM) => toTheRight(at, inRad + halfRad, byM))
        .find((it) => router.open(kept[i - 1]!, it, obstacles) && router.open(it, next, obstacles));
      kept[i] = wide ?? at;
    }
    return kept;
  }

  /** Nodes on and beside a route, at which to wait or by which to pass, and `more` near its start. */
  beside(route: readonly Node[], limits: Limits, more: readonly Point[] = []): Node[] {
    const { stepM, router } = this;
    const [first, last] = [route[0]!, route.at(-1)!];
    if (!first.next) return [];
    if (router.vertices) return this.offLanes(route, limits);
    const everyM = Math.max(SPACING * stepM, (first.restS * limits.speedMps) / MOST_STATIONS);
    const across = (at: Point, angleRad: number, steps: readonly number[]) =>
      steps.map((it) => toTheRight(at, angleRad, it * stepM));
    const nodes = [
      ...[...more, ...ring(first.at, 1.2 * stepM, 6)].map((at) => this.before(first.next!, at, limits)),
      ...ring(last.at, 1.5 * stepM, 6).map((at) => this.before(last, at, limits)),
    ];
    for (const { at: a, next } of route) {
      if (!next) break;
      const angleRad = headingRad(a, next.at);
      const parts = Math.ceil(groundDistanceM(a, next.at) / everyM);
      for (let i = 1; i < parts; i++) {
        const points = across(between(a, next.at, i / parts), angleRad, [0, 1, -1, 2, -2]);
        nodes.push(...points.map((at) => this.before(next, at, limits)));
      }
      const onward = next.next;
      if (!onward) break;
      const outRad = headingRad(next.at, onward.at);
      const middleRad = Math.atan2(Math.sin(angleRad) + Math.sin(outRad), Math.cos(angleRad) + Math.cos(outRad));
      // To move a corner costs no stop, as another waypoint would.
      const points = [
        ...across(next.at, middleRad, [0.5, -0.5, 1.15, -1.15, 1.7, -1.7, 2.3, -2.3]),
        ...ring(next.at, 1.7 * stepM, 6),
        ...ring(next.at, 3.4 * stepM, 7),
      ];
      nodes.push(...points.map((at) => this.before(onward, at, limits)));
    }
    return nodes.filter(({ at }) => !forbidden(router.vehicle, at));
  }

  /** Places to stand near `centre` that no obstacle covers, in batches from the best down. */
  *spots(centre: Point, obstacles: readonly Obstacle[]): Iterable<Point[]> {
    const { router, stepM } = this;
    const roomM = berthM(router.vehicle.shape) + stepM;
    const wide = obstacles.map((it) => (it.line.length > 1 ? it : { ...it, acrossM: 2 * it.acrossM }));
    const unwanted = (at: Point) => this.kept.every((place) => groundDistanceM(place, at) > 1.5 * stepM);
    const roomy = (at: Point) => router.roomM(at, roomM) >= roomM && unwanted(at) && !covering(wide, at);
    for (const [reach, suits] of [
      [REACH.roomy, roomy],
      [REACH.any, (at: Point) => !covering(obstacles, at)],
    ] as const) {
      let batch: Point[] = [];
      let batches = 0;
      for (const at of this.pointsRound(centre, reach)) {
        if (forbidden(router.vehicle, at) || !suits(at) || batch.push(at) < MOST_SPOTS << batches) continue;
        yield batch;
        batch = [];
        if (++batches === 3) break;
      }
      if (batch.length > 0) yield batch;
    }
  }

  private *pointsRound(centre: Point, reach: number): Iterable<Point> {
    const { stepM, router } = this;
    if (router.vertices) {
      const near = router.vertices.filter((at) => groundDistanceM(at, centre) <= reach * stepM);
      const points = near.map((at) => atHeight(at, centre.z));
      return yield* points.sort((a, b) => groundDistanceM(a, centre) - groundDistanceM(b, centre));
    }
    const { fence } = router.vehicle.bounds;
    const farthestM = fence?.corners.reduce((most, it) => Math.max(most, groundDistanceM(it, centre)), 0) ?? Infinity;
    for (const [x, y, steps] of latticeOf()) {
      if (steps > Math.min(reach, farthestM / stepM)) return;
      yield { x: centre.x + x * stepM, y: centre.y + y * stepM, z: centre.z };
    }
  }

  /** The lanes' vertices that are near the route. */
  private offLanes(route: readonly Node[], limits: Limits): Node[] {
    return this.router.vertices!.flatMap((vertex) => {
      const at = atHeight(vertex, route[0]!.at.z);
      const near = (node: Node) =>
        node.next && covering([{ name: "", line: [node.at, node.next.at], acrossM: SPACING * this.stepM, upM: 1 }], at);
      const leg = route.findLast(near);
      return leg ? [this.before(leg.next!, at, limits)] : [];
    });
  }

  private before(next: Node, at: Point, limits: Limits, leads = false): Node {
    const restS = next.restS + driveS(limits, groundDistanceM(at, next.at)) + TURN_S;
    return { at, restS, ...(leads && { next }) };
  }
}
