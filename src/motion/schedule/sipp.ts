/**
 * Safe-interval path planning (Phillips and Likhachev, 2011) through several stops, as in token passing (Ma and others,
 * 2019). Any two nodes of a stage may be joined by a straight drive, which is tested only when it is about to be used.
 */
import FlatQueue from "flatqueue";
import type { Flat } from "../../geometry/barriers.js";
import { wrapRad } from "../../geometry/frames.js";
import { groundDistanceM } from "../../geometry/shapes.js";
import type { Limits, Point } from "../../model/fleet.js";
import { departures, type Interval, type Passage } from "./encounters.js";
import type { Course, Waypoint } from "./itinerary.js";

/** Between one rover leaving some ground and the next coming on to it: enough that the next seldom has to brake. */
export const GAP_S = 1.1;
/** How many drives it tries for each node. This bounds the time that a plan takes, and with much less it books long waits. */
const EFFORT = 80;
/** A rover sets off while it still points this far from its way. */
const ALIGNED_RAD = 0.2;
const SETTLING_S = 0.35;
/** Another way to the same node counts only if it is this much sooner. */
const WORTH_S = 0.2;
/** The way that is left counts for a little more than it will take, which spares most of the search. */
const GREED = 1.05;

export interface Node {
  readonly at: Point;
  /** About how long is left of its stage. */
  readonly restS: number;
  /** The stage may end here. */
  readonly ends?: boolean;
  /** The next corner of a route that the router has found, and of another from the same start. */
  readonly next?: Node;
  readonly also?: Node;
}

/** From the first node to one that `ends`, where the rover stays for `dwellS`. The next stage begins there. */
export interface Stage {
  readonly nodes: readonly Node[];
  readonly limits: Limits;
  readonly dwellS: number;
}

export interface Problem {
  readonly stages: readonly Stage[];
  /** In the order in which they begin. */
  readonly passages: readonly Passage[];
  /** When it is at the first node, and when it may leave. */
  readonly atS: number;
  readonly readyS: number;
  readonly yawRad: number;
  /** A drive that gains little on the end of the stage is at most this long. */
  readonly stepM: number;
  open(a: Point, b: Point): boolean;
}

export interface Solution extends Course {
  /** The index of the waypoint at which each stage ends. */
  readonly stops: readonly number[];
  /** It goes ahead of rovers that had booked first. */
  readonly joins?: boolean;
}

interface State {
  readonly stage: number;
  readonly node: Node;
  /** The end of its safe interval. */
  readonly untilS: number;
  readonly readyS: number;
  readonly yawRad: number;
  readonly parent?: State;
  /** When it left the parent, unless it only began a new stage there. */
  readonly leftS?: number;
}

const leads = ({ next, also }: Node, to: Node): boolean => to === next || to === also;

export const headingRad = (a: Flat, b: Flat): number => Math.atan2(b.y - a.y, b.x - a.x);

/** From rest to rest. */
export const driveS = ({ speedMps, accelerationMps2 }: Limits, lengthM: number): number =>
  lengthM / speedMps + Math.min(speedMps / accelerationMps2, Math.sqrt(lengthM / accelerationMps2)) + SETTLING_S;

export function turnS({ turnRadps }: Limits, fromRad: number, toRad: number): number {
  const angleRad = Math.abs(wrapRad(toRad - fromRad));
  return angleRad > ALIGNED_RAD ? angleRad / turnRadps : 0;
}

/** The first time from `fromS` at which the drive may begin, if that is no later than `byS`. The passages are in order. */
function departureS(
  a: Flat,
  b: Flat,
  takesS: number,
  passages: readonly Passage[],
  fromS: number,
  byS: number,
): number {
  const later: Interval[] = [];
  for (const passage of passages) {
    if (passage.fromS > fromS + takesS + GAP_S) break;
    const times = passage.toS + GAP_S > fromS && departures(a, b, takesS, passage);
    if (!times) continue;
    later.push(times);
    for (let i = later.length - 1; i >= 0; i--) {
      if (fromS <= later[i]![0] - GAP_S || fromS >= later[i]![1] + GAP_S) continue;
      fromS = later[i]![1] + GAP_S;
      i = later.length;
    }
    if (fromS > byS) break;
  }
  return fromS;
}

/** The times at which it may stand at the point. */
function safeIntervals(at: Flat, passages: readonly Passage[]): Interval[] {
  const taken: Interval[] = [];
  for (const passage of passages) {
    const times = departures(at, at, 0, passage);
    if (times) taken.push(times);
  }
  const safe: Interval[] = [];
  let fromS = -Infinity;
  for (const [beginS, endS] of taken.sort((x, y) => (x[0] < y[0] ? -1 : 1))) {
    if (beginS - GAP_S > fromS) safe.push([fromS, beginS - GAP_S]);
    fromS = Math.max(fromS, endS + GAP_S);
  }
  return fromS < Infinity ? [...safe, [fromS, Infinity]] : safe;
}

function solutionTo(last: State, atS: number): Solution {
  const states = [];
  for (let state: State | undefined = last; state; state = state.parent) states.unshift(state);
  const waypoints: { -readonly [Key in keyof Waypoint]: number }[] = [];
  const stops = [];
  for (const { node, parent, leftS, readyS } of states) {
    if (parent && leftS === undefined) stops.push(waypoints.length - 1);
    else {
      if (leftS !== undefined) waypoints.at(-1)!.leaveS = leftS;
      const arriveS = parent ? readyS : atS;
      waypoints.push({ x: node.at.x, y: node.at.y, arriveS, leaveS: arriveS });
    }
  }
  return { waypoints, stops: [...stops, waypoints.length - 1] };
}

/** The earliest way through all the stages, if there is one that ends before `byS`. */
export function plan(
  { stages, passages, atS, readyS, yawRad, stepM, open }: Problem,
  byS = Infinity,
): Solution | undefined {
  const laterS = stages.map((_, i) =>
    stages.slice(i + 1).reduce((sum, { nodes }, j) => sum + stages[i + j]!.dwellS + nodes[0]!.restS, 0),
  );
  // The earliest known arrival in each safe interval of a node.
  const visits = new Map<Node, { readonly safe: Interval[]; readonly earliestS: number[] }>();
  const visitsOf = (node: Node, stage: number) => {
    if (!visits.has(node)) visits.set(node, { safe: safeIntervals(node.at, relevant[stage]!), earliestS: [] });
    return visits.get(node)!;
  };
  const queue = new FlatQueue<{ readonly state: State; readonly to?: Node }>();
  const push = (state: State, to: Node | undefined, arriveS: number) => {
    const restS = (to ?? state.node).restS + laterS[state.stage]!;
    if (arriveS + restS < byS) queue.push({ state, to }, arriveS + GREED * restS);
  };
  const nodeCount = stages.reduce((sum, { nodes }) => sum + nodes.length, 20);
  let drivesLeft = nodeCount * EFFORT;

  /** For each stage, the passages that are near any of its nodes and not over before it can begin. */
  let beginsS = readyS - GAP_S;
  const relevant = stages.map(({ nodes, limits, dwellS }, i) => {
    const [xs, ys] = [nodes.map(({ at }) => at.x), nodes.map(({ at }) => at.y)];
    const [west, east, south, north] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const fromS = i === 0 ? -Infinity : beginsS;
    beginsS +=
      Math.min(...nodes.filter(({ ends }) => ends).map(({ at }) => groundDistanceM(nodes[0]!.at, at))) /
        limits.speedMps +
      dwellS;
    return passages.filter(
      (it) => it.toS > fromS && it.east > west && it.west < east && it.north > south && it.south < north,
    );
  });

  const drive = (state: State, node: Node) => {
    const { stage, untilS } = state;
    const a = state.node.at;
    const b = node.at;
    const { limits } = stages[stage]!;
    const takesS = driveS(limits, groundDistanceM(a, b));
    const yawRad = headingRad(a, b);
    const soonestS = state.readyS + turnS(limits, state.yawRad, yawRad);
    const { safe, earliestS } = visitsOf(node, stage);
    let isOpen = leads(state.node, node);
    for (let i = 0; i < safe.length; i++) {
      const toS = safe[i]![1];
      const firstS = Math.max(soonestS, safe[i]![0] - takesS);
      const arriveByS = Math.min(toS, (earliestS[i] ?? Infinity) - WORTH_S, byS - node.restS - laterS[stage]!);
      const lastS = Math.min(untilS, arriveByS - takesS);
      if (firstS > lastS) continue;
      drivesLeft--;
      if (!(isOpen ||= open(a, b))) return;
      const leftS = departureS(a, b, takesS, relevant[stage]!, firstS, lastS);
      if (leftS > lastS || leftS === Infinity) continue;
      const readyS = (earliestS[i] = leftS + takesS);
      push({ stage, node, untilS: toS, readyS, yawRad, parent: state, leftS }, undefined, readyS);
    }
  };

  const first = stages[0]!.nodes[0]!;
  const untilS = visitsOf(first, 0).safe.find(([fromS, toS]) => fromS <= atS + GAP_S && toS >= readyS)?.[1];
  if (untilS !== undefined) push({ stage: 0, node: first, untilS, readyS, yawRad }, undefined, readyS);
  for (let entry = queue.pop(); entry && drivesLeft > 0; entry = queue.pop()) {
    const { state, to } = entry;
    if (to) {
      drive(state, to);
      continue;
    }
    const { stage, node } = state;
    const { safe, earliestS } = visitsOf(node, stage);
    if (earliestS[safe.findIndex(([, toS]) => toS === state.untilS)]! < state.readyS - 1e-6) continue;
    const { nodes, limits, dwellS } = stages[stage]!;
    if (node.ends && state.readyS + dwellS <= state.untilS) {
      const begins = stages[stage + 1]?.nodes[0];
      if (!begins) return solutionTo(state, atS);
      const readyS = state.readyS + dwellS;
      push({ ...state, stage: stage + 1, node: begins, readyS, parent: state, leftS: undefined }, undefined, readyS);
    }
    for (const other of nodes) {
      const lengthM = groundDistanceM(node.at, other.at);
      if (lengthM === 0) continue;
      if (
        lengthM > stepM &&
        !leads(node, other) &&
        !other.ends &&
        node.restS - other.restS < lengthM / limits.speedMps / 3
      )
        continue;
      const arriveS = state.readyS + driveS(limits, lengthM);
      const known = visits.get(other);
      if (known?.safe.every(([, toS], i) => toS < arriveS || known.earliestS[i]! - WORTH_S <= arriveS)) continue;
      push(state, other, arriveS);
    }
  }
  return undefined;
}
