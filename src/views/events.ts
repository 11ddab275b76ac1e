import { leavesOf } from "../kernel/shape.js";
import type { Mission } from "../language/model.js";

/** The external events that a mission waits for or reacts to. */
export function eventsOf({ recipes, reactions }: Mission): string[] {
  const conditions = [...recipes.values()].flatMap(({ steps, succeedWhen }) => [
    succeedWhen,
    ...steps.map(({ start }) => start),
  ]);
  const awaited = conditions.flatMap(leavesOf).flatMap((leaf) => (leaf.kind === "event" ? [leaf.event] : []));
  return [...new Set([...reactions.map(({ when }) => when), ...awaited])];
}
