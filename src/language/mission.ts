/** A mission file and the files that it names, compiled and checked against each other. */
import { dirname } from "pathe";
import { checkActions } from "./checks/actions.js";
import { checkDeadlock } from "./checks/deadlock.js";
import { Repertoire } from "./checks/repertoire.js";
import type { Problems } from "./diagnostics.js";
import { evaluate } from "./evaluate.js";
import type { Files } from "./files.js";
import type { Gazetteer } from "./gazetteer.js";
import { Libraries } from "./libraries.js";
import { missionFile, type MissionFile } from "./mission-file.js";
import type { Mission } from "./model.js";
import { listOf, quote } from "./names.js";
import { Organisation } from "./organisation.js";
import type { WrittenRecipe } from "./recipe/compile.js";
import { Formulas } from "./recipe/formulas.js";
import type { Statement } from "./recipe/syntax.js";
import { readResponses } from "./responses.js";
import { compileSignatures, NO_FIELDS, type Signatures } from "./signatures.js";
import type { Source, Word } from "./source.js";
import { checkAgent, compileTeam } from "./team.js";
import type { Values } from "./value.js";
import { YamlValues } from "./yaml-values.js";
import { readYaml, type YamlFile } from "./yaml.js";

/** The user's own allocator, which the host runs. Paths are as the reader resolved them. */
export type OutsideAllocator =
  { readonly module: string } | { readonly command: readonly string[]; readonly folder: string };

/** A mission with what the checks of scenarios, fleets and events need. It may have errors. */
export interface WrittenMission {
  /** Absent when an error may have hidden one of its names, so other files should not be held against it. */
  readonly mission?: Mission;
  readonly allocator?: OutsideAllocator;
  readonly signatures: Signatures;
  /** Those that the goal or a reaction can lead to. */
  readonly recipes: readonly WrittenRecipe[];
  /** Every action that the goal or a reaction can lead to. */
  readonly actions: ReadonlySet<string>;
  /** The reactions' events. */
  readonly triggers: readonly Word[];
  /** The goal's arguments. Defaults can be worked out only once places have been located. */
  args(): Values | undefined;
}

export function compileMission(
  source: Source,
  files: Files,
  places: Gazetteer,
  problems: Problems,
): WrittenMission | undefined {
  if (/^SUBACTIONS\s*:/m.test(source.text)) {
    const advice = 'Name the mission file, which lists this one under "recipes".';
    problems.error(source.span(), "wrong-file", "This is a recipe file, not a mission.", advice);
    return undefined;
  }
  const file = readYaml(source, missionFile, problems);
  if (!file) return undefined;
  const { goal, leader, reactions = [] } = file.partial;
  const libraries = new Libraries(files, problems);
  const team = compileTeam(file, files, libraries, problems);
  const { statements } = libraries;
  const formulas = new Formulas(places, problems);
  const signatures = compileSignatures(statements, formulas, problems);
  const organisation = new Organisation(file, team, formulas, problems);
  const [facts, resources] = [factsOf(file.partial, statements), resourcesOf(file, problems)];
  const complete = libraries.complete && file.value !== undefined;
  const recipes = libraries.compile({
    signatures,
    facts: new Set(facts.keys()),
    resources,
    organisation,
    formulas,
    complete,
  });

  const roots = [...(goal === undefined ? [] : [goal]), ...reactions.map((reaction) => reaction.do)];
  const repertoire = new Repertoire(roots, recipes, team.agents.values());
  const triggers = reactions.map(({ when }, index) => file.word(when, "reactions", index, "when"));
  const written = {
    signatures,
    recipes: repertoire.recipes,
    actions: repertoire.actions,
    triggers,
    args: () => undefined,
  };
  if (team.complete && leader !== undefined) checkAgent(file.word(leader, "leader"), team.agents, problems);
  const [first] = team.agents.keys();
  if (team.complete && first === undefined) {
    const advice = 'List them, as in "agents: { rover: { can: [Moving] } }".';
    problems.error(file.keyAt("agents"), "no-agents", "The mission has no agents.", advice);
  }
  if (!file.value || !team.complete || !libraries.complete || first === undefined) return written;

  checkActions(file, file.value, { repertoire, recipes, team, signatures }, problems);
  checkDeadlock(repertoire, resources, reactions, problems);
  const { patience, communication, allocator } = file.value;
  const { sameWithinM, decisions } = signatures;
  const responsesMs = responsesOf(file, files, problems);
  const mission: Mission = {
    goal: file.value.goal,
    leader: leader ?? first,
    recipes: new Map(recipes.map(({ recipe }) => [recipe.name, recipe])),
    agents: team.agents,
    patienceMs: patience,
    reactions,
    ...(resources.size > 0 && { resources }),
    ...(facts.size > 0 && { facts }),
    ...(sameWithinM.size > 0 && { sameWithinM }),
    ...(decisions.size > 0 && { decisions }),
    ...(allocator && { allocator: typeof allocator === "string" ? allocator : "outside" }),
    ...(communication && { communication }),
    ...(responsesMs && { responsesMs }),
  };
  const args = goalArguments(file, file.value, signatures, places, problems);
  return { ...written, mission, args, allocator: outsideAllocator(file, source, files) };
}

/** A name is a fact if the mission lists it, an agent observes it, or any step or recipe treats it as one. */
function factsOf({ facts, agents }: Partial<MissionFile>, statements: readonly Statement[]): MissionFile["facts"] {
  const claims = statements
    .flatMap((statement): readonly object[] => (statement.kind === "step" ? statement.clauses : [statement]))
    .flatMap((part) => ("claims" in part ? (part as Extract<Statement, { kind: "only-if" }>).claims : []));
  const others = [
    ...[...(agents?.values() ?? [])].flatMap(({ observes }) => observes),
    ...claims.map(({ fact }) => fact.text),
  ];
  return new Map([...others.map((name) => [name, {}] as const), ...(facts ?? [])]);
}

/** An action that is done one at a time is also a resource of one unit. */
function resourcesOf(file: YamlFile<MissionFile>, problems: Problems): Map<string, number> {
  const resources = new Map(file.partial.resources);
  for (const [action, sharing] of file.partial.sharing ?? []) {
    if (sharing !== "one-at-a-time") continue;
    if (resources.has(action))
      problems.error(file.keyAt("sharing", action), "duplicate", `${quote(action)} is already the name of a resource.`);
    resources.set(action, 1);
  }
  return resources;
}

function responsesOf(file: YamlFile<MissionFile>, files: Files, problems: Problems): Mission["responsesMs"] {
  const { responses } = file.partial;
  if (typeof responses !== "string") return responses;
  const mention = file.word(responses, "responses");
  const source = files.open(files.resolve(mention), mention);
  return source && readResponses(source, problems);
}

function outsideAllocator(file: YamlFile<MissionFile>, source: Source, files: Files): OutsideAllocator | undefined {
  const { allocator } = file.partial;
  if (typeof allocator !== "object") return undefined;
  if ("command" in allocator) return { command: allocator.command, folder: dirname(source.file) };
  const mention = file.word(allocator.module, "allocator", "module");
  const module = files.resolve(mention);
  return files.open(module, mention) && { module };
}

function goalArguments(
  file: YamlFile<MissionFile>,
  { goal, with: written }: MissionFile,
  { actions }: Signatures,
  places: Gazetteer,
  problems: Problems,
): WrittenMission["args"] {
  const fields = actions.get(goal)?.takes ?? NO_FIELDS;
  const errorsBefore = problems.errorCount;
  const given = new YamlValues(file, places, problems).read(written, goal, "takes", fields, ["with"]);
  const unset = [...fields].filter(([name]) => !Object.hasOwn(given, name));
  const missing = unset.filter(([, { fallback }]) => !fallback).map(([name]) => name);
  if (missing.length > 0 && problems.errorCount === errorsBefore) {
    const message = `${quote(goal)} takes ${listOf(missing.map(quote))}, for which there is no value.`;
    problems.error(file.at("goal"), "wrong-arguments", message, `Add "with: { ${missing[0]}: ... }".`);
  }
  return () => {
    const defaults = unset.map(
      ([name, { fallback }]) => [name, fallback && evaluate(fallback, () => undefined)] as const,
    );
    const known = defaults.flatMap(([name, value]) => (value === undefined ? [] : [[name, value] as const]));
    return fields.size === 0 ? undefined : { ...given, ...Object.fromEntries(known) };
  };
}
