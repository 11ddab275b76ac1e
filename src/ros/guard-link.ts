/**
 * The topics, services and action between an agent and its guard. With a team key their names hold a mark of that key,
 * so that two labs whose robots have the same namespace never find each other's. The mark is no secret.
 */
import { createHmac } from "node:crypto";
import { HOLD, LAND, LEASE, PARK, PERCEPTS, PERFORM, STANDING, STATE, WHEREABOUTS } from "./graph.js";

/** For a team with no key. */
export const OPEN_LINK = {
  perform: PERFORM,
  hold: HOLD,
  lease: LEASE,
  standing: STANDING,
  land: LAND,
  park: PARK,
  state: STATE,
  percepts: PERCEPTS,
  whereabouts: WHEREABOUTS,
};

export type GuardLink = typeof OPEN_LINK;

export function guardLink(team: string, key: Uint8Array | undefined): GuardLink {
  if (!key) return OPEN_LINK;
  const mark = createHmac("sha256", key).update(`muster guard link ${team}`).digest("hex").slice(0, 8);
  const marked = Object.entries(OPEN_LINK).map(([part, open]) => [
    part,
    { ...open, name: open.name.replace("muster/", `muster/team_${mark}/`) },
  ]);
  return Object.fromEntries(marked) as GuardLink;
}
