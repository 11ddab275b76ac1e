/** The agents of a mission: what each can really do, and what each believes of the others. */
import { append } from "../../model/graph.js";
import { LIMITS } from "../../model/limits.js";
import type { AgentName, AgentSpec, CapabilityBeliefs } from "../../model/mission.js";
import { quote } from "../../model/names.js";
import { didYouMean, type Problems } from "../diagnostics.js";
import type { Files, Mention } from "../files.js";
import type { Source, Word } from "../source.js";
import type { Path } from "../yaml/document.js";
import { readYaml, type YamlFile } from "../yaml/schema.js";
import { type CapabilityFile, parseCapabilities } from "./capabilities.js";
import { advertFile, type AgentEntry, type MissionFile } from "./file.js";

/** Where an agent is described. One that is `wanted` stands for a recruit in the checks, and is no member. */
export interface Listing {
  readonly kind: "member" | "wanted" | "recruit";
  readonly entry: AgentEntry;
  word(this: void, text: string, ...path: Path): Word;
  keyAt(this: void, ...path: Path): Word["span"];
}

export interface Team {
  readonly agents: ReadonlyMap<AgentName, AgentSpec>;
  readonly listings: ReadonlyMap<AgentName, Listing>;
  /** The first place at which each action is said to be in some agent's power. */
  readonly abilities: ReadonlyMap<string, Word>;
  /** False when an error may have hidden an agent or a capability. */
  readonly complete: boolean;
}

export function checkAgent(agent: Word, team: ReadonlyMap<AgentName, unknown>, problems: Problems): void {
  if (team.has(agent.text)) return;
  const advice = didYouMean(agent.text, team.keys(), 'The team is under "agents" in the mission file.');
  problems.error(agent.span, "unknown-agent", `${quote(agent.text)} is not an agent of this mission.`, advice);
}

export function compileTeam(
  file: YamlFile<MissionFile>,
  adverts: readonly (Source | undefined)[],
  files: Files,
  libraries: { of(mentions: readonly Mention[]): ReadonlySet<string> },
  problems: Problems,
): Team {
  const { agents: listed, capabilities, recipes = [], import: imports = [] } = file.partial;
  let complete = file.value !== undefined;
  const beliefFiles = new Map<string, CapabilityFile | undefined>();
  function beliefFile(mention: Word): CapabilityFile | undefined {
    const path = files.resolve(mention);
    if (!beliefFiles.has(path)) {
      const errorsBefore = problems.errorCount;
      const source = files.open(path, mention);
      beliefFiles.set(path, source && parseCapabilities(source, problems));
      complete &&= problems.errorCount === errorsBefore;
    }
    return beliefFiles.get(path);
  }

  const sharedRecipes = [
    ...recipes.map((path, index) => ({ word: file.word(path, "recipes", index) })),
    ...imports.map((name, index) => ({ word: file.word(name, "import", index), standard: true })),
  ];
  const library = libraries.of(sharedRecipes);
  const shared = capabilities === undefined ? undefined : beliefFile(file.word(capabilities, "capabilities"));
  const founders = new Set([...(listed?.keys() ?? []), ...(shared?.agents.keys() ?? [])]);
  const errorsBefore = problems.errorCount;
  const listings = listingsOf(file, adverts, founders, problems);
  complete &&= problems.errorCount === errorsBefore && !adverts.includes(undefined);
  const names = [...new Set([...founders, ...listings.keys()])];
  if (names.length > LIMITS.agents) {
    problems.error(file.keyAt("agents"), "limit", `A mission has at most ${LIMITS.agents} agents.`);
    return { agents: new Map(), listings: new Map(), abilities: new Map(), complete: false };
  }

  const abilities = new Map<string, Word>();
  const members = names.map((name) => {
    const listing = listings.get(name);
    const { entry, word, keyAt } = { ...placesOf(file, "agents", name), ...listing };
    const own = entry?.capabilities === undefined ? undefined : beliefFile(word(entry.capabilities, "capabilities"));
    const actions =
      entry?.can?.map((action, index) => word(action, "can", index)) ??
      (own?.agents.get(name) ?? shared?.agents.get(name))?.actions;
    for (const action of actions ?? []) if (!abilities.has(action.text)) abilities.set(action.text, action);
    if (!actions && !entry?.observes.length && complete) {
      const advice = didYouMean(name, shared?.agents.keys() ?? [], 'Give it "can", or "can: []" if it only votes.');
      problems.warning(keyAt(), "idle-agent", `Nothing says what ${quote(name)} can do.`, advice);
    }
    const can = new Map(actions?.map(({ text }) => [text, 1]));
    const checkOwn = (action: string, verb: string, span: () => Word["span"]): void => {
      if (can.has(action) || !complete) return;
      const message = `${quote(name)} ${verb} ${quote(action)}, which it cannot do.`;
      problems.error(span(), "unknown-action", message, didYouMean(action, can.keys(), 'Add it to "can".'));
    };
    for (const [action, cost] of entry?.costs ?? []) {
      checkOwn(action, "has a cost for", () => keyAt("costs", action));
      if (can.has(action)) can.set(action, cost);
    }
    for (const [fact, lost] of entry?.loses ?? [])
      lost.forEach((action, index) => checkOwn(action, "loses", () => word(action, "loses", fact, index).span));
    const ownRecipes = entry?.recipes.map((path, index) => ({ word: word(path, "recipes", index) })) ?? [];
    const observing = entry?.observes.length ? { observes: new Set(entry.observes) } : {};
    const known = libraries.of([...sharedRecipes, ...ownRecipes]);
    const recruit = listing !== undefined && listing.kind !== "member";
    if (recruit && known.size > library.size) {
      const advice = "Its files may only declare actions.";
      problems.error(keyAt("recipes"), "bad-value", "A recruit cannot bring a recipe that the team lacks.", advice);
    }
    return {
      name,
      can,
      ...observing,
      ...(entry?.loses && { loses: entry.loses }),
      ...(recruit && { recruit }),
      library: known,
      believes: own ?? shared,
    };
  });

  const beliefs = new Map<CapabilityFile | undefined, CapabilityBeliefs>();
  const agents = new Map<AgentName, AgentSpec>();
  for (const { believes, ...member } of members) {
    if (!beliefs.has(believes))
      beliefs.set(
        believes,
        beliefsFrom(
          believes,
          shared,
          members.filter(({ recruit }) => !recruit),
        ),
      );
    agents.set(member.name, { ...member, beliefs: beliefs.get(believes)! });
  }
  for (const believed of complete ? beliefFiles.values() : []) {
    for (const { agent } of believed!.agents.values()) checkAgent(agent, agents, problems);
    for (const { members } of believed!.groups) for (const member of members) checkAgent(member, agents, problems);
  }
  return { agents, listings, abilities, complete };
}

/** Of a teammate that its file leaves out, an agent believes the mission's file, and failing that the truth. */
function beliefsFrom(
  believed: CapabilityFile | undefined,
  shared: CapabilityFile | undefined,
  members: readonly Pick<AgentSpec, "name" | "can">[],
): CapabilityBeliefs {
  const agents = new Map<string, AgentName[]>();
  for (const { name, can } of members) {
    const line = believed?.agents.get(name) ?? shared?.agents.get(name);
    for (const action of line ? new Set(line.actions.map(({ text }) => text)) : can.keys())
      append(agents, action, name);
  }
  const groups = new Map<string, AgentName[][]>();
  for (const { action, members } of believed?.groups ?? []) {
    append(groups, action.text, [...new Set(members.map(({ text }) => text))]);
  }
  return { agents, groups };
}

const placesOf = (file: YamlFile<object>, ...root: Path): Pick<Listing, "word" | "keyAt"> => ({
  word: (text, ...path) => file.word(text, ...root, ...path),
  keyAt: (...path) => file.keyAt(...root, ...path),
});

/** A recruit takes the place of the wanted one whose name it has. */
function listingsOf(
  file: YamlFile<MissionFile>,
  adverts: readonly (Source | undefined)[],
  founders: ReadonlySet<AgentName>,
  problems: Problems,
): Map<AgentName, Listing> {
  const listings = new Map<AgentName, Listing>();
  function enlist(name: Word, listing: Listing): void {
    if (founders.has(name.text) || listings.get(name.text)?.kind === "recruit")
      problems.error(name.span, "duplicate", `${quote(name.text)} is already the name of an agent.`);
    else listings.set(name.text, listing);
  }
  for (const [name, entry] of file.partial.agents ?? [])
    listings.set(name, { kind: "member", entry, ...placesOf(file, "agents", name) });
  for (const [text, entry] of file.partial.wanted ?? []) {
    const places = placesOf(file, "wanted", text);
    enlist({ text, span: places.keyAt() }, { kind: "wanted", entry: { ...entry, recipes: [] }, ...places });
  }
  for (const source of adverts) {
    const advert = source && readYaml(source, advertFile, problems);
    if (advert?.value)
      enlist(advert.word(advert.value.name, "name"), { kind: "recruit", entry: advert.value, ...placesOf(advert) });
  }
  return listings;
}
