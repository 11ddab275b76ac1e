import { expect } from "vitest";
import { eventsOf } from "../support/run.js";
import { loadShipped } from "./shipped.js";

export const PEOPLE = loadShipped("search_and_rescue").fleet.things;
export const apartM = (a, b): number => Math.hypot(a.x - b.x, a.y - b.y);

/** What the search and rescue must show when nothing goes wrong, at the desk and in Gazebo alike. */
export function expectOneRoverEach(trace): void {
  const sightings = eventsOf(trace, "sighted");
  const walker = sightings.filter(({ payload }) => apartM(payload.where, PEOPLE[0]) < 1);
  expect([...new Set(walker.map(({ by }) => by))].sort()).toEqual(["Kite", "Merlin"]);
  expect(walker.filter(({ merged }) => !merged)).toHaveLength(1);

  const helpers = eventsOf(trace, "started", "Help");
  expect(helpers.map(({ agent }) => agent).sort()).toEqual(["Badger", "Otter"]);
  for (const person of PEOPLE) expect(helpers.filter(({ args }) => apartM(args.where, person) < 1)).toHaveLength(1);
  expect(helpers[0].t).toBeLessThan(eventsOf(trace, "ended", "Search").at(-1).t);
  expect(eventsOf(trace, "ended", "Help").map(({ result }) => result)).toEqual(["success", "success"]);
}
