/** A mission file and the files that it names, compiled and checked against each other. */
import { dirname } from "pathe";
import { offered } from "../../model/abilities.js";
import type { AgentName, AgentSpec, Mission } from "../../model/mission.js";
import { quote } from "../../model/names.js";
import { isMapping, type Values } from "../../model/value.js";
import { checkActions } from "../checks/actions.js";
import { checkAuthority } from "../checks/authority.js";
import { checkDeadlock } from "../checks/deadlock.js";
import { checkRecruits } from "../checks/recruits.js";
import { Repertoire } from "../checks/repertoire.js";
import type { Problems } from "../diagnostics.js";
import type { Files } from "../files.js";
import type { Gazetteer } from "../gazetteer.js";
import type { WrittenRecipe } from "../recipe/compile.js";
import { NO_FIELDS, typesOf } from "../recipe/fields.js";
import { Formulas } from "../recipe/formulas.js";
import { Libraries } from "../recipe/libraries.js";
import { compileSignatures, type Signatures } from "../recipe/signatures.js";
import type { Statement } from "../recipe/syntax.js";
import type { Source, Word } from "../source.js";
import { readYaml, type YamlFile } from "../yaml/schema.js";
import { missionFile, type MissionFile } from "./file.js";
import { Goals } from "./goals.js";
import { Organisation } from "./organisation.js";
import { type Experience, type KnownNames, readResponses } from "./responses.js";
import { checkAgent, compileTeam } from "./team.js";

/** The user's own allocator, which the host runs. Paths are as the reader resolved them. */
export type OutsideAllocator =
  { readonly module: string } | { readonly command: readonly string[]; readonly folder: string };

/** A mission with what the checks of scenarios, fleets and events need. It may have errors. */
export interface WrittenMission {
  /** Absent when an error may have hidden one of its names, so other files should not be held against it. */
  readonly mission?: Mission;
  readonly allocator?: OutsideAllocator;
  /** Where it names its fleet file. */
  readonly fleet?: Word;
  readonly signatures: Signatures;
  /** Those that the goal or a reaction can lead to. */
  readonly recipes: readonly WrittenRecipe[];
  /** Every action that the goal or a reaction can lead to. */
  readonly actions: ReadonlySet<string>;
  /** The facts that the recruits whom it counts on are to observe. */
  readonly promised: readonly string[];
  /** The events that fire a reaction or order a mission. */
  readonly triggers: readonly Word[];
  /** The goal's arguments. Defaults can be worked out only once places have been located. */
  args(): Values | undefined;
}

const OTHER_KINDS = [
  {
    sign: /^SUBACTIONS\s*:/m,
    kind: "a recipe file",
    advice: 'Name the mission file, which lists this one under "recipes".',
  },
  { sign: /^(cases|questions)\s*:/m, kind: "a case library", advice: "`muster brief` makes a mission from it." },
  {
    sign: /^(vehicles|members|team|types|places|fence)\s*:/m,
    kind: "a fleet file",
    advice: "Name the mission file, and give this one with --fleet.",
  },
  {
    sign: /^(actions|events|faults|operator|late|clocks|limit)\s*:/m,
    kind: "a scenario",
    advice: "Name the mission file, and give this one with --scenario.",
  },
  {
    sign: /^radio\s*:/m,
    kind: "a fleet file or a scenario",
    advice: "Name the mission file, and give this one with --fleet or --scenario.",
  },
];

/** A mission with a stray key is still a mission. */
const otherKindOf = (text: string) =>
  /^(goal|accepts|agents|recipes)\s*:/m.test(text) ? undefined : OTHER_KINDS.find(({ sign }) => sign.test(text));

export function compileMission(
  source: Source,
  adverts: readonly (Source | undefined)[],
  files: Files,
  places: Gazetteer,
  problems: Problems,
): WrittenMission | undefined {
  const other = otherKindOf(source.text);
  if (other) {
    problems.error(source.span(), "wrong-file", `This is ${other.kind}, not a mission.`, other.advice);
    return undefined;
  }
  const file = readYaml(source, missionFile, problems);
  if (!file) return undefined;
  const { goal, leader, fleet, reactions = [], accepts = [] } = file.partial;
  checkOrders(file, problems);
  const libraries = new Libraries(files, problems);
  const team = compileTeam(file, adverts, files, libraries, problems);
  const { statements } = libraries;
  const formulas = new Formulas(places, problems);
  const signatures = compileSignatures(statements, formulas, problems);
  const organisation = new Organisation(file, team, formulas, problems);
  const [facts, resources] = [factsOf(file.partial, statements), resourcesOf(file, problems)];
  const complete = libraries.complete && file.value !== undefined;
  const own = libraries.compile({
    signatures,
    facts: new Set(facts.keys()),
    resources,
    organisation,
    formulas,
    complete,
  });

  const goals = goal === undefined && accepts.length === 0 ? undefined : new Goals(file, goal, signatures);
  const recipes = goals?.recipe ? [...own, goals.recipe] : own;
  const agents = organisation.agents.map((agent) => signatures.specialisms.equip(agent));
  const roots = [...(goals ? [goals.goal] : []), ...reactions.map((reaction) => reaction.do), ...accepts];
  const repertoire = new Repertoire(roots, recipes, agents);
  const specifics = agents
    .flatMap(({ performs = [] }) => [...performs])
    .flatMap(([general, specific]) => (repertoire.actions.has(general) ? [specific] : []));
  const triggers = [
    ...reactions.map(({ when }, index) => file.word(when, "reactions", index, "when")),
    ...(goals?.triggers ?? []),
  ];
  const written = {
    fleet: fleet === undefined ? undefined : file.word(fleet, "fleet"),
    signatures,
    recipes: repertoire.recipes,
    actions: new Set([...repertoire.actions, ...specifics]),
    promised: [...(file.partial.wanted?.values() ?? [])].flatMap(({ observes }) => observes),
    triggers,
    args: () => undefined,
  };
  const founders = new Map([...team.agents].filter(([, { recruit }]) => !recruit));
  if (team.complete && leader !== undefined) checkAgent(file.word(leader, "leader"), founders, problems);
  const [first] = founders.keys();
  if (team.complete && first === undefined) {
    const advice = 'List them, as in "agents: { rover: { can: [Moving] } }".';
    problems.error(file.keyAt("agents"), "no-agents", "The mission has no agents.", advice);
  }
  if (!file.value || !goals || !team.complete || !libraries.complete || first === undefined) return written;

  checkActions(file, file.value, { goal: goals.goal, repertoire, recipes, team, signatures }, problems);
  checkAuthority(repertoire, organisation.leaders, problems);
  const reacting = reactions.map((reaction) => ({ ...reaction, title: `the reaction to ${reaction.when}` }));
  checkDeadlock(repertoire, resources, [...reacting, ...goals.interruptions], problems);
  checkRecruits(team, repertoire, facts, problems);
  const { patience, communication, allocator } = file.value;
  const { sameWithinM, decisions } = signatures;
  const known = () => ({
    action: new Set([...written.actions, ...agents.flatMap(({ can }) => [...can.keys()])]),
    agent: new Set(team.agents.keys()),
  });
  const { responsesMs, trackRecords } = responsesOf(file, files, known, problems);
  const isWanted = ({ name }: AgentSpec) => team.listings.get(name)?.kind === "wanted";
  const wanted = new Set(
    [...file.value.wanted.values()].flatMap(({ can = [] }) => [
      ...offered(signatures.specialisms.equip({ can: new Map(can.map((action) => [action, 1])) })).keys(),
    ]),
  );
  const members = agents
    .filter((agent) => !isWanted(agent))
    .map((agent): [AgentName, AgentSpec] => {
      const trackRecord = trackRecords?.get(agent.name);
      const library = goals.recipe ? new Set([...agent.library, goals.goal]) : agent.library;
      return [agent.name, { ...agent, library, ...(trackRecord && { trackRecord }) }];
    });
  const parameters = new Map(
    roots.flatMap((action) => {
      const names = [...(signatures.actions.get(action)?.takes.keys() ?? [])];
      return names.length > 0 ? [[action, names] as const] : [];
    }),
  );
  const payloads = new Map(
    [...signatures.events].flatMap(([event, { takes }]) => (takes.size > 0 ? [[event, typesOf(takes)] as const] : [])),
  );
  const mission: Mission = {
    goal: goals.goal,
    ...(accepts.length > 0 && {
      accepts: new Map(accepts.map((action) => [action, signatures.actions.get(action)?.takes ?? NO_FIELDS])),
    }),
    leader: leader ?? first,
    recipes: new Map(recipes.map(({ recipe }) => [recipe.name, recipe])),
    agents: new Map(members),
    patienceMs: patience,
    reactions,
    ...(file.value.wanted.size > 0 && { wanted }),
    ...(parameters.size > 0 && { parameters }),
    ...(resources.size > 0 && { resources }),
    ...(facts.size > 0 && { facts }),
    ...(payloads.size > 0 && { payloads }),
    ...(sameWithinM.size > 0 && { sameWithinM }),
    ...(decisions.size > 0 && { decisions }),
    ...(allocator && { allocator: typeof allocator === "string" ? allocator : "outside" }),
    ...(communication && { communication }),
    ...(responsesMs && { responsesMs }),
  };
  const args = goals.args(places, problems);
  return { ...written, mission, args, allocator: outsideAllocator(file, source, files) };
}

/** A team needs a goal, or else tasks. */
function checkOrders(file: YamlFile<MissionFile>, problems: Problems): void {
  const { accepts, also = [], with: given } = file.partial;
  if (!accepts || (isMapping(file.data) && file.data.goal !== undefined)) return;
  if (accepts.length === 0) {
    const advice = 'Name the action that the team is to perform, or list under "accepts" those that it takes as tasks.';
    problems.error(file.at("goal"), "missing-key", '"goal" needs a value.', advice);
  } else if (also.length > 0 || given?.size) {
    const key = also.length > 0 ? "also" : "with";
    problems.error(file.keyAt(key), "missing-key", `"${key}" goes with a "goal", and there is none.`);
  }
}

/** A name is a fact if the mission lists it, an agent observes it, or any step or recipe treats it as one. */
function factsOf(
  { facts, agents, wanted }: Partial<MissionFile>,
  statements: readonly Statement[],
): MissionFile["facts"] {
  const claims = statements
    .flatMap((statement): readonly object[] => (statement.kind === "step" ? statement.clauses : [statement]))
    .flatMap((part) => ("claims" in part ? (part as Extract<Statement, { kind: "only-if" }>).claims : []));
  const others = [
    // What a recruit says of itself must not make its mission differ from the team's.
    ...[...(agents?.values() ?? []), ...(wanted?.values() ?? [])].flatMap(({ observes, loses }) => [
      ...observes,
      ...(loses?.keys() ?? []),
    ]),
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

function responsesOf(
  file: YamlFile<MissionFile>,
  files: Files,
  known: () => KnownNames,
  problems: Problems,
): Partial<Experience> {
  const { responses } = file.partial;
  if (typeof responses !== "string") return { responsesMs: responses };
  const mention = file.word(responses, "responses");
  const source = files.open(files.resolve(mention), mention);
  return source ? readResponses(source, known(), problems) : {};
}

function outsideAllocator(file: YamlFile<MissionFile>, source: Source, files: Files): OutsideAllocator | undefined {
  const { allocator } = file.partial;
  if (typeof allocator !== "object") return undefined;
  if ("command" in allocator) return { command: allocator.command, folder: dirname(source.file) };
  const mention = file.word(allocator.module, "allocator", "module");
  const module = files.resolve(mention);
  return files.open(module, mention) && { module };
}
