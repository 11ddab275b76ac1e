/** The start as a service, whose callers give up waiting and call again. */
import type { Mission } from "../model/mission.js";
import type { Control } from "./control.js";
import { describeOutcome } from "./outcome.js";
import { NotReady, UNDER_WAY } from "./preflight.js";
import { Refused } from "./responder.js";

/**
 * Gives words if the mission is under way, whichever call set it going, and else throws `Refused`. One agent's
 * confirmation is enough, as it tells the others: nobody must hear of a failure while vehicles move.
 */
export async function ensureStarted(control: Control, mission: Mission): Promise<string> {
  try {
    const outcome = await control.start(mission);
    if (outcome.confirmed.length > 0) return describeOutcome(outcome);
    throw new Refused(`${describeOutcome(outcome)} The start may have been heard all the same.`);
  } catch (error) {
    const isRunning = error instanceof NotReady && error.findings.some(({ detail }) => detail === UNDER_WAY);
    if (isRunning) return "The mission is already under way.";
    throw error;
  }
}

/** A call that comes while an earlier one is at work shares its outcome. */
export function shared<Result>(work: () => Promise<Result>): () => Promise<Result> {
  let pending: Promise<Result> | undefined;
  return () => (pending ??= work().finally(() => (pending = undefined)));
}
