/** Places a plan's steps, each after those that it depends on, with sub-plans as boxes. */
import { leavesOf } from "../kernel/recipe-graph.js";
import { append, components } from "../model/graph.js";
import { formatDuration } from "../model/units.js";
import { instanceOf, isReaction, lineage, stepPath, titleOf } from "../protocol/paths.js";
import type { History } from "../trace/history.js";
import type { Spot } from "../trace/run-model.js";
import { textWidthPx } from "./drawing.js";
import { GAP, layered, type Layered, type Size } from "./layered.js";

export interface Rectangle extends Spot, Size {}

export interface Box extends Rectangle {
  readonly path: string;
  /** The plan that is drawn inside it, at `INSET`. */
  readonly inner?: Layout;
}

interface Need {
  readonly from: string;
  readonly to: string;
  readonly on: "success" | "failure" | "stop";
  readonly label: string;
}

export interface Arrow extends Need {
  /** It runs straight between each pair of these, and bends from one pair to the next. */
  readonly way: readonly Spot[];
}

export interface Layout extends Size {
  readonly boxes: readonly Box[];
  readonly arrows: readonly Arrow[];
  /** Whether it flows from top to bottom, and not from left to right. */
  readonly down: boolean;
  /** How many arrows are left out, since there are too many to lay out. */
  readonly undrawn: number;
}

const NODE = { width: 132, widest: 280, height: 44 };
export const INSET = { x: 10, y: 43 };
export const TITLE = { x: 9, fontPx: 12.5, weight: 600 };
/** A plan with more steps than this, counting those of its sub-plans, shows each sub-plan as one box. */
const MOST_UNFOLDED = 30;

export function isUnfolded({ children }: History, plan: string): boolean {
  const within = [plan];
  for (const path of within) {
    if (within.push(...(children.get(path) ?? []).slice(0, MOST_UNFOLDED + 1)) > MOST_UNFOLDED) return false;
  }
  return true;
}

/** The outermost plan whose drawing shows the inside of `step`, or else `step` itself. */
export function planShowing(history: History, step: string | undefined): string {
  const plans = lineage(step ?? "").filter((path) => history.children.get(path)?.length);
  return plans.findLast((plan) => isUnfolded(history, plan)) ?? plans[0] ?? history.mission.goal;
}

export function layOut(history: History, plan: string, down: boolean, unfolded = isUnfolded(history, plan)): Layout {
  const boxes = new Map<string, Omit<Box, "x" | "y">>();
  const steps = (history.children.get(plan) ?? []).toSorted((a, b) => (instanceOf(a) ?? 0) - (instanceOf(b) ?? 0));
  for (const path of steps) {
    const inner = unfolded && history.children.get(path)?.length ? layOut(history, path, down, true) : undefined;
    const titlePx = Math.ceil(textWidthPx(titleOf(path), TITLE.fontPx, TITLE.weight)) + 2 * TITLE.x;
    const width = Math.max(NODE.width, Math.min(titlePx, NODE.widest), inner ? inner.width + 2 * INSET.x : 0);
    boxes.set(path, { path, width, height: inner ? inner.height + INSET.y + INSET.x : NODE.height, inner });
  }
  const needs = needsOf(history, plan).filter(({ from, to }) => boxes.has(from) && boxes.has(to));
  // A drawing that flows right is one that flows down, mirrored in the diagonal.
  const turned = ({ width, height }: Size) => (down ? { width, height } : { width: height, height: width });
  const parts = connected([...boxes.keys()], needs).flatMap(({ paths, needs }) => {
    const sizes = paths.map((path) => turned(boxes.get(path)!));
    const indices = new Map(paths.map((path, index) => [path, index]));
    const edges = needs.map(({ from, to }) => [indices.get(from)!, indices.get(to)!] as const);
    const drawn = edges.length > 0 ? layered(sizes, edges) : undefined;
    if (drawn) return [{ paths, needs, ...(down ? drawn : mirrored(drawn)) }];
    return paths.map((path) => ({ ...boxes.get(path)!, paths: [path], needs: [], corners: [ORIGIN], ways: [] }));
  });

  const { corners, width, height } = shelved(parts, down ? 1.2 : 2.5, ({ paths }) => isReaction(paths[0]!));
  const moved = ({ x, y }: Spot, part: number) => ({ x: x + corners[part]!.x, y: y + corners[part]!.y });
  const arrows = parts.flatMap(({ needs, ways }, part) =>
    needs.map((need, index) => ({ ...need, way: ways[index]!.map((spot) => moved(spot, part)) })),
  );
  const placed = parts.flatMap(({ paths, corners }, part) =>
    paths.map((path, index) => ({ ...boxes.get(path)!, ...moved(corners[index]!, part) })),
  );
  return { boxes: placed, arrows, down, width, height, undrawn: needs.length - arrows.length };
}

const ORIGIN = { x: 0, y: 0 };

function mirrored({ corners, ways, width, height }: Layered): Layered {
  const mirror = (spots: readonly Spot[]) => spots.map(({ x, y }) => ({ x: y, y: x }));
  return { corners: mirror(corners), ways: ways.map(mirror), width: height, height: width };
}

function needsOf(history: History, plan: string): Need[] {
  return (history.plans.get(plan)?.recipe?.steps ?? []).flatMap(({ name, start }) =>
    leavesOf(start).flatMap((leaf) => {
      if (leaf.kind !== "step") return [];
      const label = leaf.delayMs > 0 ? formatDuration(leaf.delayMs) : "";
      return [{ from: stepPath(plan, leaf.step), to: stepPath(plan, name), on: leaf.on, label }];
    }),
  );
}

/** The groups of steps that arrows join, with each step after those that it needs, and reactions last. */
function connected(paths: readonly string[], needs: readonly Need[]): { paths: string[]; needs: Need[] }[] {
  const [incoming, neighbours] = [new Map<string, Need[]>(), new Map<string, string[]>()];
  for (const need of needs) {
    append(incoming, need.to, need);
    append(neighbours, need.to, need.from);
    append(neighbours, need.from, need.to);
  }
  const inTurn = components(paths, (path) => (incoming.get(path) ?? []).map(({ from }) => from)).flat();
  const turns = new Map(inTurn.map((path, turn) => [path, turn]));
  const roots = paths.toSorted((a, b) => Number(isReaction(a)) - Number(isReaction(b)));
  return components(roots, (path) => neighbours.get(path) ?? []).map((group) => {
    group.sort((a, b) => turns.get(a)! - turns.get(b)!);
    return { paths: group, needs: group.flatMap((path) => incoming.get(path) ?? []) };
  });
}

/** Puts things side by side in rows, about `aspect` times as wide as high in all. The first that is `apart` begins a row. */
function shelved<Thing extends Size>(things: readonly Thing[], aspect: number, isApart: (thing: Thing) => boolean) {
  const area = things.reduce((sum, { width, height }) => sum + (width + GAP.aside) * (height + GAP.aside), 0);
  const room = things.reduce((most, { width }) => Math.max(most, width), Math.sqrt(area * aspect) + NODE.width / 2);
  const firstApart = things.find(isApart);
  let [x, y, width, height] = [0, 0, 0, 0];
  const corners = things.map((thing) => {
    if (x > 0 && (x + thing.width > room || thing === firstApart)) [x, y] = [0, height + GAP.aside];
    const corner = { x, y };
    [width, height] = [Math.max(width, x + thing.width), Math.max(height, y + thing.height)];
    x += thing.width + GAP.aside;
    return corner;
  });
  return { corners, width, height };
}
