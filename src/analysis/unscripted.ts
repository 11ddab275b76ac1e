/** At the desk an action gives only what its script says, which a recipe that uses its outputs finds out too late. */
import { recipesInUse } from "./graphs/words.js";
import type { Compiled } from "../language/compile.js";
import type { Mission } from "../model/mission.js";
import { quote } from "../model/names.js";
import type { Expression } from "../model/value.js";
import { actionOf } from "../protocol/paths.js";

type Output = Extract<Expression, { kind: "output" }>;

function outputsIn(part: unknown): Output[] {
  if (typeof part !== "object" || part === null) return [];
  return "kind" in part && part.kind === "output" ? [part as Output] : Object.values(part).flatMap(outputsIn);
}

/** A warning for each output that the mission can come to use, and that nothing in a rehearsal gives. */
export function unscriptedOutputs({ mission, scenario, fleet }: Compiled & { mission: Mission }): string[] {
  const [agents, used] = [[...mission.agents.values()], outputsIn(recipesInUse(mission))];
  const lacks = (action: string, output: string): boolean => {
    const ways = agents.flatMap(({ name, can, performs }) => {
      const own = can.has(action) ? action : performs?.get(action);
      if (own === undefined) return [];
      const script = scenario.actions.get(own) ?? scenario.actions.get(action);
      const { outputs = {} } = script?.by?.get(name) ?? script ?? {};
      return Object.hasOwn(outputs, output) || (fleet?.vehicles.get(name)?.actions.has(own) ?? false);
    });
    return ways.length > 0 && !ways.includes(true);
  };
  return [
    ...new Map(used.map(({ step, name }) => [`${actionOf(step)}.${name}`, [actionOf(step), name] as const])).values(),
  ]
    .filter(([action, output]) => lacks(action, output))
    .map(
      ([action, output]) =>
        `warning: The output ${quote(output)} of ${quote(action)} is used, and no scenario gives it, so at the desk it has no value. ` +
        `Write "actions: { ${action}: { gives: { ${output}: ... } } }" in a file, and name that with --scenario.`,
    );
}
