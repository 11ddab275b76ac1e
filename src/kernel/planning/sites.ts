/** Where a step's work is, judging by its arguments, and how long it takes to get there. */
import { evaluate } from "../../model/evaluate.js";
import type { Step } from "../../model/mission.js";
import type { Value, Values } from "../../model/value.js";
import type { Site, Task } from "./tour-problem.js";

export const distanceM = (a: Site, b: Site): number => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);

export const legM = (from: Site | undefined, to: Site | undefined): number => (from && to ? distanceM(from, to) : 0);

/** Places in the order given. An area counts as its middle. */
export function sitesIn(value: Value | undefined): Site[] {
  if (typeof value !== "object") return [];
  if (!("kind" in value)) return value.flatMap(sitesIn);
  if (value.kind === "place") return value.x === undefined || value.y === undefined ? [] : [{ x: value.x, y: value.y }];
  const { corners } = value;
  const mean = (axis: "x" | "y"): number => corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length;
  return corners.length > 0 ? [{ x: mean("x"), y: mean("y") }] : [];
}

/** Uses the arguments that can be worked out from `parameters` alone. */
export function taskOf({ name, args = {} }: Step, parameters: Values | undefined): Task {
  const sites = Object.values(args).flatMap((arg) =>
    sitesIn(
      evaluate(arg, (reference) => (reference.kind === "parameter" ? valueIn(parameters, reference.name) : undefined)),
    ),
  );
  const lengthM = sites.reduce((sum, site, index) => sum + distanceM(sites[index - 1] ?? site, site), 0);
  return { name, at: sites[0], endsAt: sites.at(-1), lengthM };
}

/** Users' names may be those of an object's own methods. */
export const valueIn = (values: Values | undefined, name: string): Value | undefined =>
  values && Object.hasOwn(values, name) ? values[name] : undefined;

/** Travel to the task and within it. */
export function travelS(from: Site | undefined, { at, lengthM }: Task, speedMps: number | undefined): number {
  return speedMps === undefined ? 0 : (legM(from, at) + lengthM) / speedMps;
}
