/** Places a plan's steps in columns, each to the right of those that it depends on, with sub-plans as boxes. */
import { leavesOf } from "../kernel/recipe-graph.js";
import { append, components } from "../model/graph.js";
import { formatDuration } from "../model/units.js";
import { isReaction, lineage, stepPath } from "../protocol/paths.js";
import type { History } from "../trace/history.js";

export interface Box {
  readonly path: string;
  x: number;
  y: number;
  width: number;
  height: number;
  /** The plan that is drawn inside it, at `INSET`. */
  readonly inner?: Layout;
}

export interface Arrow {
  readonly from: string;
  readonly to: string;
  readonly on: "success" | "failure" | "stop";
  readonly label: string;
  /** The boxes at its ends, and between them the gaps that it passes through. */
  readonly through: readonly Box[];
}

export interface Layout {
  readonly boxes: readonly Box[];
  readonly arrows: readonly Arrow[];
  /** Whether it flows from top to bottom, and not from left to right. */
  readonly down: boolean;
  readonly width: number;
  readonly height: number;
}

export const NODE = { width: 132, height: 44 };
export const INSET = { x: 10, y: 43 };
/** Along the flow, and between boxes that do not depend on each other. */
const GAP = { along: 28, aside: 10 };
/** A plan with more steps than this, counting those of its sub-plans, shows each sub-plan as one box. */
const MOST_UNFOLDED = 30;
/** Only in a plan this small is room kept for the arrows that skip a column. */
const MOST_ROUTED = 60;

function isUnfolded({ children }: History, plan: string): boolean {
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
  const boxes = new Map<string, Box>();
  for (const path of history.children.get(plan) ?? []) {
    const inner = unfolded && history.children.get(path)?.length ? layOut(history, path, down, true) : undefined;
    const size = inner ? { width: inner.width + 2 * INSET.x, height: inner.height + INSET.y + INSET.x } : NODE;
    boxes.set(path, { path, x: 0, y: 0, ...size, inner });
  }
  const needs = new Map<Box, Omit<Arrow, "through">[]>();
  for (const { name, start } of history.plans.get(plan)?.recipe?.steps ?? []) {
    const to = stepPath(plan, name);
    for (const leaf of leavesOf(start)) {
      if (leaf.kind !== "step" || !boxes.has(to) || !boxes.has(stepPath(plan, leaf.step))) continue;
      const label = leaf.delayMs > 0 ? formatDuration(leaf.delayMs) : "";
      append(needs, boxes.get(to)!, { from: stepPath(plan, leaf.step), to, on: leaf.on, label });
    }
  }

  const sources = new Map(
    [...boxes.values()].map((box) => [box, (needs.get(box) ?? []).map(({ from }) => boxes.get(from)!)]),
  );
  const ranks = new Map<Box, number>();
  const columns: Box[][] = [];
  const place = (box: Box, rank: number) => (ranks.set(box, rank), (columns[rank] ??= []).push(box));
  const steps = [...boxes.values()].filter(({ path }) => !isReaction(path));
  for (const box of components(steps, (box) => sources.get(box)!).flat()) {
    place(
      box,
      sources.get(box)!.reduce((rank, source) => Math.max(rank, (ranks.get(source) ?? -1) + 1), 0),
    );
  }
  const gaps = new Map<string, Box>();
  const arrows = [...needs.values()].flat().map((arrow) => {
    const [from, to] = [boxes.get(arrow.from)!, boxes.get(arrow.to)!];
    const through = [from];
    for (let rank = ranks.get(from)! + 1; boxes.size <= MOST_ROUTED && rank < ranks.get(to)!; rank++) {
      const key = `${rank} ${arrow.from}`;
      if (!gaps.has(key)) {
        gaps.set(key, { path: "", x: 0, y: 0, width: 0, height: 0 });
        sources.set(gaps.get(key)!, [through.at(-1)!]);
        place(gaps.get(key)!, rank);
      }
      through.push(gaps.get(key)!);
    }
    return { ...arrow, through: [...through, to] };
  });

  const turn = () => {
    for (const box of down ? ranks.keys() : [])
      [box.x, box.y, box.width, box.height] = [box.y, box.x, box.height, box.width];
  };
  const abreast = down
    ? Math.max(3, Math.ceil(0.7 * Math.sqrt(steps.length)))
    : Math.max(6, Math.ceil(1.3 * Math.sqrt(steps.length)));
  turn();
  const size = arrange(columns, sources, abreast * (NODE[down ? "width" : "height"] + GAP.aside));
  turn();
  let [width, height] = down ? [size.height, size.width] : [size.width, size.height];
  for (const box of boxes.values()) {
    if (!isReaction(box.path)) continue;
    box.y = height > 0 ? height + GAP.aside : 0;
    [width, height] = [Math.max(width, box.width), box.y + box.height];
  }
  return { boxes: [...boxes.values()], arrows, down, width, height };
}

/** Orders each column by where its arrows come from, and wraps one that would be too tall. */
function arrange(columns: readonly Box[][], sources: ReadonlyMap<Box, readonly Box[]>, tallest: number) {
  const middle = (box: Box) => box.y + box.height / 2;
  const placed: Box[] = [];
  let [x, height] = [0, 0];
  for (const column of columns) {
    const pull = new Map(column.map((box) => [box, mean(sources.get(box)!.map(middle))]));
    const stacks: Box[][] = [[]];
    let y = 0;
    for (const box of column.toSorted((a, b) => pull.get(a)! - pull.get(b)!)) {
      if (y > 0 && y + box.height > tallest && box.path) {
        stacks.push([]);
        y = 0;
      }
      stacks.at(-1)!.push(box);
      box.y = y;
      y += box.height + GAP.aside;
    }
    const columnHeight = stacks.reduce((most, stack) => Math.max(most, stack.at(-1)!.y + stack.at(-1)!.height), 0);
    for (const stack of stacks) {
      const width = Math.max(...stack.map((box) => box.width));
      for (const box of stack) {
        Object.assign(box, box.path ? { x: x + (width - box.width) / 2 } : { x, width }, {
          y: box.y - columnHeight / 2,
        });
        placed.push(box);
      }
      x += width + GAP.aside;
    }
    [x, height] = [x + GAP.along - GAP.aside, Math.max(height, columnHeight)];
  }
  for (const box of placed) box.y += height / 2;
  return { width: Math.max(0, x - GAP.along), height };
}

const mean = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
