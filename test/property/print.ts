/** A generated case and its trace, for a person to read. */
import { inspect } from "node:util";
import type { Condition, Mission } from "../../src/model/mission.js";
import type { TraceEvent } from "../../src/protocol/trace.js";

const ONE_LINE = { depth: 9, breakLength: Infinity, compact: true };

function conditionText(condition: Condition): string {
  if ("parts" in condition) {
    const parts = condition.parts.map(conditionText);
    return condition.least
      ? `${condition.least} of (${parts})`
      : `(${parts.join(condition.kind === "all" ? " * " : " + ")})`;
  }
  const { step, on, event, fact, delayMs, test }: any = condition;
  const name = step ? `${step}@${on.toUpperCase()}` : (event ?? fact ?? "whistle");
  return `${delayMs ? `${delayMs}ms:` : ""}${name}${test ? JSON.stringify(test) : ""}`;
}

const line = (label: string, rest: object) =>
  Object.keys(rest).length > 0 ? [`${label} ${inspect(rest, ONE_LINE)}`] : [];

export function missionText({ recipes, agents, reactions, ...settings }: Mission): string {
  return [
    ...[...recipes.values()].flatMap(({ name, achieves, steps, roles, succeedWhen, ...rest }) => [
      `${name} => ${achieves}`,
      `SUBACTIONS: ${steps.map((step) => step.name).join(", ")}`,
      `SUCCEED_WHEN: ${conditionText(succeedWhen)}`,
      ...line("with", rest),
      ...roles.filter((role) => role.steps.length > 1).map((role) => `${role.name} :: ${role.steps.join(", ")}`),
      ...steps.flatMap(({ name, start, ...rest }) => [
        ...(start ? [`${name} := ${conditionText(start)}`] : []),
        ...line(name, rest),
      ]),
      "",
    ]),
    ...[...agents.values()].map(
      ({ name, can, observes = [] }) => `${name} can ${[...can.keys(), ...observes].join(" ")}`,
    ),
    ...reactions.flatMap((reaction) => line("reaction", reaction)),
    ...line("mission", settings),
  ].join("\n");
}

export function eventText({ t, agent, kind, ...rest }: TraceEvent): string {
  const fields = Object.entries(rest).filter(
    ([key]) => key !== "why" && (key !== "action" || kind.endsWith("learned")),
  );
  const text = fields.map(([key, value]) => (typeof value === "string" ? value : `${key}=${JSON.stringify(value)}`));
  return `${t.toFixed(3).padStart(8)} ${agent} ${kind} ${text.join(" ")}`;
}
