/**
 * When a vehicle may move on although a neighbour does not answer. Of two that cannot hear each other at most one may:
 * the one that is answered by most of the vehicles that could meet them both, not counting any that the team has given
 * up. Two such majorities share a vehicle, which tells the later what the earlier has claimed.
 */
import type { Fleet, Vehicle } from "../model/fleet.js";
import { couldMeet, type Neighbour, splitMs } from "./neighbour.js";

export interface Count {
  readonly fleet: Fleet;
  readonly self: Vehicle;
  readonly answered: readonly Neighbour[];
  readonly missing: readonly Neighbour[];
  /** The agents that the team has given up. Unknown on the side of a split that may not decide. */
  readonly absent: readonly string[] | undefined;
  readonly nowMs: number;
}

/** Why the vehicle may not move on without this missing neighbour, or nothing if it may. */
export function objection(
  other: Neighbour,
  { fleet, self, answered, missing, absent, nowMs }: Count,
): string | undefined {
  const unheard = `it cannot hear ${other.name}`;
  if (!absent || (!absent.includes(other.name) && other.unansweredMs(nowMs) < splitMs(fleet))) return unheard;
  const voters = (among: readonly Neighbour[]) =>
    among.map((it) => it.vehicle).filter((it) => it === other.vehicle || couldMeet(it, other.vehicle));
  const [here, away] = [[self, ...voters(answered)], voters(missing)];
  const present = (side: readonly Vehicle[]) => side.filter(({ name }) => !absent.includes(name)).length;
  if (present(here) <= present(away)) return unheard;
  // With most of all the vehicles answering, one of them has seen whatever was granted while this one was away.
  return other.sure || here.length > away.length ? undefined : `it does not know where ${other.name} stopped`;
}
