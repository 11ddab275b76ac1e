/** The agents of a mission: what each can really do, and what each believes of the others. */
import { type CapabilityFile, parseCapabilities } from "./capabilities.js";
import { didYouMean, type Problems } from "./diagnostics.js";
import type { Files } from "./files.js";
import { append } from "./graph.js";
import type { Libraries } from "./libraries.js";
import { LIMITS } from "./limits.js";
import type { MissionFile } from "./mission-file.js";
import type { AgentName, AgentSpec, CapabilityBeliefs } from "./model.js";
import { quote } from "./names.js";
import type { Word } from "./source.js";
import type { YamlFile } from "./yaml.js";

export interface Team {
  readonly agents: ReadonlyMap<AgentName, AgentSpec>;
  /** The first place at which each action is said to be in some agent's power. */
  readonly claims: ReadonlyMap<string, Word>;
  /** False when an error may have hidden an agent or a capability. */
  readonly complete: boolean;
}

export function checkAgent(agent: Word, team: ReadonlyMap<AgentName, unknown>, problems: Problems): void {
  if (team.has(agent.text)) return;
  const advice = didYouMean(agent.text, team.keys(), 'The team is under "agents" in the mission file.');
  problems.error(agent.span, "unknown-agent", `${quote(agent.text)} is not an agent of this mission.`, advice);
}

export function compileTeam(file: YamlFile<MissionFile>, files: Files, libraries: Libraries, problems: Problems): Team {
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
  libraries.of(sharedRecipes);
  const shared = capabilities === undefined ? undefined : beliefFile(file.word(capabilities, "capabilities"));
  const names = [...new Set([...(listed?.keys() ?? []), ...(shared?.agents.keys() ?? [])])];
  if (names.length > LIMITS.agents) {
    problems.error(file.keyAt("agents"), "limit", `A mission has at most ${LIMITS.agents} agents.`);
    return { agents: new Map(), claims: new Map(), complete: false };
  }

  const claims = new Map<string, Word>();
  const members = names.map((name) => {
    const entry = listed?.get(name);
    const word = (text: string, ...path: PropertyKey[]) => file.word(text, "agents", name, ...path);
    const own = entry?.capabilities === undefined ? undefined : beliefFile(word(entry.capabilities, "capabilities"));
    const actions =
      entry?.can?.map((action, index) => word(action, "can", index)) ??
      (own?.agents.get(name) ?? shared?.agents.get(name))?.actions;
    for (const action of actions ?? []) if (!claims.has(action.text)) claims.set(action.text, action);
    if (!actions && !entry?.observes.length && complete) {
      const advice = didYouMean(name, shared?.agents.keys() ?? [], 'Give it "can", or "can: []" if it only votes.');
      problems.warning(file.keyAt("agents", name), "idle-agent", `Nothing says what ${quote(name)} can do.`, advice);
    }
    const can = new Map(actions?.map(({ text }) => [text, 1]));
    for (const [action, cost] of entry?.costs ?? []) {
      if (can.has(action)) can.set(action, cost);
      else if (complete) {
        const message = `${quote(name)} has a cost for ${quote(action)}, which it cannot do.`;
        const advice = didYouMean(action, can.keys(), 'Add it to "can".');
        problems.error(file.keyAt("agents", name, "costs", action), "unknown-action", message, advice);
      }
    }
    const ownRecipes = entry?.recipes.map((path, index) => ({ word: word(path, "recipes", index) })) ?? [];
    const observing = entry?.observes.length ? { observes: new Set(entry.observes) } : {};
    return {
      name,
      can,
      ...observing,
      library: libraries.of([...sharedRecipes, ...ownRecipes]),
      believes: own ?? shared,
    };
  });

  const beliefs = new Map<CapabilityFile | undefined, CapabilityBeliefs>();
  const agents = new Map<AgentName, AgentSpec>();
  for (const { believes, ...member } of members) {
    if (!beliefs.has(believes)) beliefs.set(believes, beliefsFrom(believes, shared, members));
    agents.set(member.name, { ...member, beliefs: beliefs.get(believes)! });
  }
  for (const believed of complete ? beliefFiles.values() : []) {
    for (const { agent } of believed!.agents.values()) checkAgent(agent, agents, problems);
    for (const { members } of believed!.groups) for (const member of members) checkAgent(member, agents, problems);
  }
  return { agents, claims, complete };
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
