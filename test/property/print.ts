/** A generated case and its trace, for a person to read. */
import type { Condition, Mission } from "../../src/language/model.js";
import type { TraceEvent } from "../../src/protocol/trace.js";

function conditionText(condition: Condition): string {
  if ("parts" in condition)
    return `(${condition.parts.map(conditionText).join(condition.kind === "all" ? " * " : " + ")})`;
  if (condition.kind === "whistle") return `${condition.delayMs}ms`;
  const name = condition.kind === "event" ? condition.event : `${condition.step}@${condition.on.toUpperCase()}`;
  return condition.delayMs ? `${condition.delayMs}ms:${name}` : name;
}

export function missionText(mission: Mission): string {
  return [
    ...[...mission.recipes.values()].flatMap((recipe) => [
      `${recipe.name} => ${recipe.achieves}`,
      `SUBACTIONS: ${recipe.steps.map((step) => step.name + (step.autonomousMs ? " (autonomous)" : "")).join(", ")}`,
      `SUCCEED_WHEN: ${conditionText(recipe.succeedWhen)}`,
      ...recipe.roles.filter((role) => role.steps.length > 1).map((role) => `${role.name} :: ${role.steps.join(", ")}`),
      ...recipe.steps.filter((step) => step.start).map((step) => `${step.name} := ${conditionText(step.start!)}`),
      "",
    ]),
    ...[...mission.agents.values()].map(({ name, can }) => `${name} can ${[...can.keys()].join(" ")}`),
    ...mission.reactions.map((reaction) => `reaction ${JSON.stringify(reaction)}`),
    `leader ${mission.leader}, patience ${mission.patienceMs} ms`,
  ].join("\n");
}

export function eventText({ t, agent, kind, ...rest }: TraceEvent): string {
  const fields = Object.entries(rest).filter(
    ([key]) => key !== "why" && (key !== "action" || kind.endsWith("learned")),
  );
  const text = fields.map(([key, value]) => (typeof value === "string" ? value : `${key}=${JSON.stringify(value)}`));
  return `${t.toFixed(3).padStart(8)} ${agent} ${kind} ${text.join(" ")}`;
}
