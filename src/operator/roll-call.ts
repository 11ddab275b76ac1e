/** Who has answered an operator's call, robot by robot. */
import { append } from "../model/graph.js";
import type { AgentName } from "../model/mission.js";
import type { Part } from "../model/operator-commands.js";
import type { Heard } from "./caller.js";
import type { AgentState, GuardState, HostState, State } from "./messages.js";
import type { Team } from "./team.js";

export type From<Of extends State> = Heard & { readonly state: Of };

export interface Robot {
  readonly name: AgentName;
  /** Whether it should have a guard. */
  readonly guarded: boolean;
  /** An operator has declared it lost, so nothing waits for it. */
  readonly lost: boolean;
  /** More than one of either is a mistake. */
  readonly agents: readonly From<AgentState>[];
  readonly guards: readonly From<GuardState>[];
}

export const from = <Of extends Part>(part: Of, answers: readonly Heard[]) =>
  answers.filter((heard): heard is From<Extract<State, { part: Of }>> => heard.state.part === part);

export const hostsIn = (answers: readonly Heard[]): From<HostState>[] => from("host", answers);

/** With no `members`, those of whatever mission the agents are running, or else the whole fleet. Recruits come last. */
export function rollCall(team: Team, answers: readonly Heard[], members?: Iterable<AgentName>): Robot[] {
  const [agents, guards] = [from("agent", answers), from("guard", answers)];
  const running = agents.length > 0 ? membersOf(agents) : team.fleet.vehicles.keys();
  const recruits = new Map(agents.flatMap(({ name, state: { recruit } }) => (recruit ? [[name, recruit]] : [])));
  const names = new Set([...(members ?? [...running, ...guards.map(({ name }) => name)]), ...recruits.keys()]);
  const lost = new Set(agents.flatMap(({ state }) => state.lost));
  const [agentsOf, guardsOf] = [byName(agents), byName(guards)];
  return [...names].map((name) => ({
    name,
    guarded: recruits.get(name)?.guarded ?? team.guarded.has(name),
    lost: lost.has(name),
    agents: agentsOf.get(name) ?? [],
    guards: guardsOf.get(name) ?? [],
  }));
}

/** Agents of one edition list the same members, apart from absent recruits. */
function membersOf(agents: readonly From<AgentState>[]): AgentName[] {
  const editions = new Map(agents.map(({ state }) => [state.edition, state.members]));
  return [...editions.values(), ...agents.map(({ state }) => state.absent)].flat();
}

function byName<Answer extends Heard>(answers: readonly Answer[]): Map<AgentName, Answer[]> {
  const named = new Map<AgentName, Answer[]>();
  for (const heard of answers) append(named, heard.name, heard);
  return named;
}

export const allPresent = (robots: readonly Robot[]): boolean =>
  robots.length > 0 &&
  robots.every(({ lost, guarded, agents, guards }) => lost || (agents.length > 0 && (!guarded || guards.length > 0)));

/** Whether stopping this process now would cut a mission or a motion short. */
export const isBusy = (state: State): boolean =>
  state.part === "agent"
    ? state.phase === "running" || state.phase === "paused"
    : state.part === "guard" && (state.airborne || (state.pose ? !state.parked : state.duty === "working"));
