/** The places that a step has to do with: those in its arguments, and those to which its action leads. */
import type { Area } from "../model/fleet.js";
import { isLocated } from "../model/shapes.js";
import type { Value, Values } from "../model/value.js";
import { actionOf } from "../protocol/paths.js";
import type { History } from "./history.js";
import type { Site, Spot } from "./run-model.js";

export interface Places {
  readonly spots: readonly Spot[];
  readonly areas: readonly Pick<Area, "corners" | "holes">[];
}

/** Of a plan, only so many steps are looked at. */
const MOST_STEPS = 500;

export function placesIn(values: Values = {}): Places {
  const items = (value: Value): Value[] =>
    typeof value === "object" && !("kind" in value) ? value.flatMap(items) : [value];
  const shapes = Object.values(values)
    .flatMap(items)
    .flatMap((value) => (typeof value === "object" && "kind" in value ? value : []));
  return {
    spots: shapes.flatMap((shape) => (shape.kind === "place" && isLocated(shape) ? shape : [])),
    areas: shapes.flatMap((shape) => (shape.kind === "area" && shape.corners.length > 0 ? shape : [])),
  };
}

/** Of a step and of the steps within it, each once. Arguments count from when they are known. */
export function placesOf({ destinations }: Site, history: History, step: string): Places {
  const within = [step];
  for (const path of within) within.push(...(history.children.get(path) ?? []).slice(0, MOST_STEPS - within.length));
  const all = within.flatMap((path): Places[] => {
    const { args, holders = [] } = history.steps.get(path) ?? {};
    const fixed = destinations.filter(
      ({ action, vehicles }) => action === actionOf(path) && (holders.length === 0 || vehicles.includes(holders[0]!)),
    );
    const given = args ?? (path === history.mission.goal ? history.mission.args : undefined);
    return [placesIn(given), ...fixed.map(({ places, areas }) => ({ spots: places, areas }))];
  });
  return {
    spots: distinct(
      all.flatMap(({ spots }) => spots),
      ({ x, y }) => `${x} ${y}`,
    ),
    areas: distinct(
      all.flatMap(({ areas }) => areas),
      ({ corners }) => JSON.stringify(corners),
    ),
  };
}

const distinct = <Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] => [
  ...new Map(items.map((item) => [keyOf(item), item])).values(),
];
