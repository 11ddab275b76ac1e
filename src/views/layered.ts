/** Lays out boxes and arrows from the top down, with dagre. No arrow passes behind a box. */
import { Graph, layout } from "@dagrejs/dagre";
import { append } from "../model/graph.js";
import type { Spot } from "../trace/run-model.js";

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Layered extends Size {
  /** The top left corner of each box. */
  readonly corners: readonly Spot[];
  /** For each arrow, the two ends of its straight stretch in each row. Between rows it is free to bend. */
  readonly ways: readonly (readonly Spot[])[];
}

/** Indices of boxes, the lower first. */
export type Edge = readonly [from: number, to: number];

export const GAP = { along: 28, aside: 10 };
/** Of boxes, arrows and the rows that arrows cross. More would stall the page for over a second. */
const MOST_WORK = 1500;
const MOST_REMEMBERED = 200;
/** Moving through time asks for the same shapes again and again. */
const remembered = new Map<string, Layered>();

/** The boxes are connected, and come after those that point at them. Gives nothing if there are too many. */
export function layered(sizes: readonly Size[], edges: readonly Edge[]): Layered | undefined {
  if (workOf(sizes.length, edges) > MOST_WORK) return undefined;
  const key = JSON.stringify([sizes, edges]);
  if (remembered.size > MOST_REMEMBERED) remembered.clear();
  if (!remembered.has(key)) remembered.set(key, byDagre(sizes, edges));
  return remembered.get(key);
}

function workOf(boxes: number, edges: readonly Edge[]): number {
  const rows = new Array<number>(boxes).fill(0);
  for (const [from, to] of edges.toSorted((a, b) => a[1] - b[1])) rows[to] = Math.max(rows[to]!, rows[from]! + 1);
  return edges.reduce((sum, [from, to]) => sum + rows[to]! - rows[from]!, boxes);
}

function byDagre(sizes: readonly Size[], edges: readonly Edge[]): Layered {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: GAP.aside, edgesep: GAP.aside / 2, ranksep: GAP.along });
  for (const [index, size] of sizes.entries()) graph.setNode(String(index), { ...size });
  for (const [index, [from, to]] of edges.entries()) graph.setEdge(String(from), String(to), {}, String(index));
  layout(graph);

  const middles = sizes.map((_, index) => graph.node(String(index)) as Size & Spot);
  const rows = new Map<number, number[]>();
  for (const { y, height } of middles) append(rows, y, height);
  const edgeOf = (y: number, side: 1 | -1) => y + (side * Math.max(...rows.get(y)!)) / 2;
  // Dagre's own line goes straight from the middle of a box, and so may cut across its neighbours.
  const ways = edges.map(([tail, head], index) => {
    const [from, to] = [middles[tail]!, middles[head]!];
    const { points } = graph.edge(String(tail), String(head), String(index)) as { points: Spot[] };
    const crossings = points.filter(({ y }) => rows.has(y) && y > from.y && y < to.y);
    return [
      { x: from.x, y: from.y + from.height / 2 },
      { x: from.x, y: edgeOf(from.y, 1) },
      ...crossings.flatMap(({ x, y }) => [
        { x, y: edgeOf(y, -1) },
        { x, y: edgeOf(y, 1) },
      ]),
      { x: to.x, y: edgeOf(to.y, -1) },
      { x: to.x, y: to.y - to.height / 2 },
    ];
  });
  const corners = middles.map(({ x, y, width, height }) => ({ x: x - width / 2, y: y - height / 2 }));
  // Dagre leaves arrows out of a drawing's size.
  const xs = [...middles.flatMap(({ x, width }) => [x - width / 2, x + width / 2]), ...ways.flat().map(({ x }) => x)];
  const left = Math.min(...xs);
  const moved = ({ x, y }: Spot) => ({ x: x - left, y });
  return {
    corners: corners.map(moved),
    ways: ways.map((way) => way.map(moved)),
    width: Math.max(...xs) - left,
    height: Math.max(...middles.map(({ y, height }) => y + height / 2)),
  };
}
