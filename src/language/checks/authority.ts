/** What only one agent can promise: to pass checkpoints, and to change groups, which takes their leaders' consent. */
import { qualifies } from "../../model/abilities.js";
import { reachable } from "../../model/graph.js";
import type { AgentName, Step } from "../../model/mission.js";
import { actionIn, quote } from "../../model/names.js";
import type { Problems } from "../diagnostics.js";
import { mustSucceed } from "../recipe/logic.js";
import { nestOf } from "../recipe/series.js";
import type { Repertoire } from "./repertoire.js";

export function checkAuthority(
  repertoire: Repertoire,
  leaders: ReadonlyMap<string, AgentName>,
  problems: Problems,
): void {
  for (const { recipe, stepSpans } of repertoire.recipes) {
    const personal = recipe.steps.filter((step) => step.joins ?? nestOf(step).at(-1)!.checkpoints);
    const byName = new Map(personal.length > 0 ? recipe.steps.map((step) => [step.name, step]) : []);
    for (const { name, joins, series } of personal) {
      const span = stepSpans.get(name)!;
      if (repertoire.recipesFor(actionIn(name)).length > 0 || (joins && series)) {
        const message = `${joins ? "JOINS" : "CHECKPOINTS"} is for a step that one agent performs, and ${quote(name)} may take several.`;
        problems.error(span, "bad-value", message, "Put it on a basic step.");
      }
      if (!joins) continue;
      const earlier = [...reachable([name], (step) => mustSucceed(byName.get(step)?.start))].slice(1);
      const consenting = new Set(earlier.map((step) => soleTaker(byName.get(step)!, repertoire)));
      for (const group of [...joins.leaves, joins.group]) {
        const leader = leaders.get(group);
        if (leader === undefined || consenting.has(leader)) continue;
        const message = `${quote(name)} changes who is in ${quote(group)} without the consent of its leader, ${quote(leader)}.`;
        problems.error(span, "no-consent", message, `Have it wait for the success of a step that is FROM ${leader}.`);
      }
    }
  }
}

function soleTaker(step: Step, repertoire: Repertoire): AgentName | undefined {
  const takers = repertoire.agentsFor(actionIn(step.name)).filter((agent) => qualifies(agent, step));
  return takers.length === 1 ? takers[0]!.name : undefined;
}
