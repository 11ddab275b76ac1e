/** An advertisement adds nothing to the mission, so a slip in it would only leave its agent idle. */
import { meets, offered } from "../../model/abilities.js";
import { actionIn, listOf, quote } from "../../model/names.js";
import { requirementText } from "../../model/printing.js";
import { didYouMean, type Problems } from "../diagnostics.js";
import type { Team } from "../mission/team.js";
import type { Repertoire } from "./repertoire.js";

export function checkRecruits(
  { listings }: Team,
  repertoire: Repertoire,
  facts: ReadonlyMap<string, unknown>,
  problems: Problems,
): void {
  for (const agent of repertoire.agents.filter(({ recruit }) => recruit)) {
    const { entry, word, keyAt } = listings.get(agent.name)!;
    for (const [index, fact] of entry.observes.entries()) {
      if (facts.has(fact)) continue;
      const message = `${quote(fact)} is not a fact of this mission.`;
      problems.warning(word(fact, "observes", index).span, "unknown-fact", message, didYouMean(fact, facts.keys()));
    }
    const [can, member] = [offered(agent), repertoire.transferred(agent)];
    const steps = repertoire.recipes
      .flatMap(({ recipe }) => recipe.steps)
      .filter(({ name }) => can.has(actionIn(name)));
    const unmet = steps.map(({ requires = [] }) => requires.filter((term) => !meets(member, term)));
    const idle = `${quote(agent.name)} can take no step of this mission`;
    if (can.size > 0 && ![...can.keys()].some((action) => repertoire.actions.has(action))) {
      const [own = ""] = can.keys();
      const advice = didYouMean(
        own,
        repertoire.actions,
        `Say what it stands in for, as in "ACTION ${own} IS MyAction", in a file under its "recipes".`,
      );
      problems.warning(
        keyAt("can"),
        "idle-agent",
        `${idle}: no recipe uses ${listOf([...can.keys()].map(quote), "or")}.`,
        advice,
      );
    } else if (steps[0] && unmet.every(({ length }) => length > 0)) {
      const message = `${idle}: ${quote(actionIn(steps[0].name))} takes an agent ${unmet[0]!.map(requirementText).join(" ")}.`;
      problems.warning(keyAt("can"), "idle-agent", message, 'Look at its "groups" and "has".');
    }
  }
}
