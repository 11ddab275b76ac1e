/** An event that nothing can raise would be waited for without end. */
import { quote, similar } from "../../model/names.js";
import { didYouMean, type Problems } from "../diagnostics.js";
import type { WrittenMission } from "../mission/compile.js";

const HOW_TO_RAISE = "Raise it in a scenario or from a monitor of the fleet";

/** `raised` is absent when the mission is checked on its own, with no word of the world that it will run in. */
export function checkEvents(
  mission: WrittenMission,
  raised: ReadonlySet<string> | undefined,
  monitoredFacts: ReadonlySet<string>,
  problems: Problems,
): void {
  for (const { recipe, events, labels } of mission.recipes) {
    const seen = new Set<string>();
    for (const { text, span } of events) {
      if (raised?.has(text) || seen.has(text)) continue;
      seen.add(text);
      if (monitoredFacts.has(text)) {
        const message = `The fleet keeps ${quote(text)} as a fact, but the mission does not know it as one.`;
        problems.error(span, "unknown-event", message, `Add "facts: { ${text}: {} }" to the mission file.`);
        continue;
      }
      const unknown = `${quote(text)} is not a step of ${quote(recipe.name)}`;
      // Past the limit of what is listed, the search for a similar name would only cost time.
      const searching = !raised && !problems.isFull("warning") && !problems.isFull("error");
      const isSlip = mission.actions.has(text) || (searching && similar(text, labels) !== undefined);
      if (!raised && !isSlip) {
        problems.warning(span, "unknown-event", `${unknown}, so it is taken for an event.`, `${HOW_TO_RAISE}.`);
        continue;
      }
      const advice = mission.actions.has(text)
        ? "A condition can name only the steps of its own recipe, by the names that SUBACTIONS gives them."
        : didYouMean(text, chain(labels, raised ?? []), `${HOW_TO_RAISE}, or add it to SUBACTIONS.`);
      problems.error(span, "unknown-event", `${unknown}, and nothing raises it as an event.`, advice);
    }
  }
  for (const { text, span } of mission.triggers) {
    if (raised?.has(text)) continue;
    const message = `Nothing raises ${quote(text)}, so what it calls for will not be done.`;
    problems.warning(span, "unknown-event", message, didYouMean(text, raised ?? [], `${HOW_TO_RAISE}.`));
  }
}

function* chain(first: Iterable<string>, second: Iterable<string>): Iterable<string> {
  yield* first;
  yield* second;
}
