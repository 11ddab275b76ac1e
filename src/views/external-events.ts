import type { Mission } from "../model/mission.js";

/** The external events that a mission reacts to, or names anywhere in its recipes. */
export function externalEventsOf({ recipes, reactions }: Mission): string[] {
  const events = new Set(reactions.map(({ when }) => when));
  JSON.stringify([...recipes.values()], (key, value: unknown) => {
    if (key === "event" && typeof value === "string") events.add(value);
    return value;
  });
  return [...events];
}
