import type { Mission } from "../model/mission.js";

export function eventsInRecipes({ recipes }: Mission): Set<string> {
  const events = new Set<string>();
  JSON.stringify([...recipes.values()], (key, value: unknown) => {
    if (key === "event" && typeof value === "string") events.add(value);
    return value;
  });
  return events;
}

/** The external events that a mission reacts to, or names anywhere in its recipes. */
export const externalEventsOf = (mission: Mission): string[] => [
  ...new Set([...mission.reactions.map(({ when }) => when), ...eventsInRecipes(mission)]),
];
