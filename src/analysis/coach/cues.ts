/** What sets a step off, in words. */
import type { Mission, Recipe, Step } from "../../model/mission.js";
import { listOf } from "../../model/names.js";
import { actionOf } from "../../protocol/paths.js";
import { conditionText, recipesInUse } from "../graphs/words.js";

export function cueOf(mission: Mission, { achieves }: Recipe, { start }: Step): string {
  if (start) return `after ${conditionText(start)}`;
  const inUse = recipesInUse(mission).flatMap(({ steps }) => steps);
  const cues = achieves.map((action) => {
    if (action === mission.goal) return "at the start";
    const events = inUse.filter(({ name }) => actionOf(name) === action).flatMap(eventsOver);
    const causes = new Set([...events.map((event) => `at each ${event}`), ...reactionCues(mission, action)]);
    return `when ${action} begins${causes.size > 0 ? ` (${listOf([...causes], "or")})` : ""}`;
  });
  return listOf(cues, "or");
}

/** Of an action that is a reaction by itself. */
export const reactionCues = ({ reactions }: Mission, action: string): string[] =>
  reactions
    .filter((it) => it.do === action)
    .map(({ when, during, each }) => `at ${each ? "each " : ""}${when} during ${during}`);

const eventsOver = ({ series }: Step): string[] =>
  series
    ? [...(series.kind === "each" && "event" in series.over ? [series.over.event] : []), ...eventsOver(series.item)]
    : [];
