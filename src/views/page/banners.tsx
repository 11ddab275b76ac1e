/** What an operator must not miss, whatever the panels show. */
import { formatTime } from "../../analysis/narration/phrases.js";
import { listOf } from "../../model/names.js";
import { isTakenOver } from "../guard-words.js";
import { wordFor } from "../palette.js";
import { release } from "./confirmations.js";
import type { Commandable, Viewed } from "./parts.js";
import type { Viewing } from "./viewing.js";

const MOST_BUTTONS = 4;

/** While an earlier moment is shown: how things stand now, and the way back. */
export function Past({ viewing }: Viewed) {
  const { following, run } = viewing;
  if (following || run.source === "bag") return null;
  return (
    <p class="banner actions amber">
      This is the past. {presentOf(viewing)}
      <button class="primary" onClick={() => viewing.follow()}>
        Back to now
      </button>
    </p>
  );
}

function presentOf({ run, whole: { finish, lastCommand } }: Viewing): string {
  if ((lastCommand === "abort" || run.aborted) && finish?.result !== "success") return "The mission has been aborted.";
  if (finish) return `The mission ${wordFor(finish.result)} at ${formatTime(finish.t)}.`;
  if (run.stage === "over") return `The run ended at ${formatTime(run.t)}, with no verdict.`;
  return `The mission goes on, and is now at ${formatTime(run.t)}.`;
}

export function Takeovers({ viewing: { site, tracks }, send }: Commandable) {
  const taken = site.vehicles.flatMap(({ name }) => tracks.of(name).slice(-1)).filter(isTakenOver);
  if (!send || taken.length === 0) return null;
  return (
    <p class="banner actions red" aria-live="assertive">
      Muster does not command{" "}
      {listOf(
        taken.map(({ agent, unfit }) => (unfit ? `${agent} (${unfit})` : agent)),
        "or",
        MOST_BUTTONS,
      )}
      .
      {taken.slice(0, MOST_BUTTONS).map(({ agent }) => (
        <button key={agent} onClick={() => release(send, agent)}>
          Release {agent}
        </button>
      ))}
    </p>
  );
}
