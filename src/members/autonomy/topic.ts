/** A decision as the learner sees it: its answers, and the parameters that a rule can test. */
import { APPROVAL } from "../../language/recipe/decisions.js";
import type { AgentName, Mission } from "../../model/mission.js";
import { type Type, typeName } from "../../model/types.js";
import type { Values } from "../../model/value.js";
import type { Feature, Features } from "./tree.js";

export interface Topic {
  readonly name: string;
  readonly options: readonly string[];
  readonly parameters: ReadonlyMap<string, Type>;
}

/** The decisions that can fall to this person. */
export function topicsOf({ decisions, agents }: Mission, person: AgentName): Map<string, Topic> {
  const topics = new Map<string, Topic>();
  for (const [name, { options = APPROVAL, takes }] of decisions ?? []) {
    const parameters = new Map([...takes].filter(([, { kind }]) => kind !== "list"));
    if (agents.get(person)?.can.has(name)) topics.set(name, { name, options, parameters });
  }
  return topics;
}

export const typesOf = ({ parameters }: Topic): Record<string, string> =>
  Object.fromEntries([...parameters].map(([name, type]) => [name, typeName(type)]));

/** Rules are agreed for a decision as it was then declared. With other options or parameters it is another question. */
export function declarationOf(topic: Topic): string {
  const parameters = Object.entries(typesOf(topic)).map(([name, type]) => `${name}: ${type}`);
  return `${topic.name}(${parameters.sort().join(", ")}) ${JSON.stringify(topic.options.toSorted())}`;
}

/** A place or an area counts by its name. A value that is absent, nameless or not of its type is unknown. */
export function featuresOf({ parameters }: Topic, args: Values): Features {
  const features = new Map<string, Feature>();
  for (const [name, { kind }] of parameters) {
    const value = Object.hasOwn(args, name) ? args[name] : undefined;
    const plain = typeof value === "object" ? ("kind" in value ? value.name : undefined) : value;
    if (typeof plain !== (kind === "number" ? "number" : kind === "flag" ? "boolean" : "string")) continue;
    features.set(name, typeof plain === "string" ? plain.normalize("NFC") : plain!);
  }
  return features;
}
