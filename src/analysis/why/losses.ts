/** What took a step's robot away, or left nobody to give it to. */
import { recipeIndexOf } from "../../kernel/recipe-index.js";
import { offered } from "../../model/abilities.js";
import type { AgentName } from "../../model/mission.js";
import { actionOf, nameOf, parentPath, taskIdOf } from "../../protocol/paths.js";
import type { TraceEvent } from "../../protocol/trace.js";
import type { History } from "../../trace/history.js";
import { DISABLING } from "../../trace/robots.js";

/** The way in which an event changes whether its agent can work, and whether it then can. */
function fitnessIn(event: TraceEvent): [way: string, fit: boolean] | undefined {
  switch (event.kind) {
    case "given-up":
    case "joined":
      return ["membership", event.kind === "joined"];
    case "fault":
    case "healed":
      return DISABLING.includes(event.fault) ? [event.fault, event.kind === "healed"] : undefined;
    case "charger":
      return event.is === "left" ? undefined : ["charger", event.is === "docked"];
    case "fitness":
      return ["vehicle", event.because === undefined];
    case "announced":
      return [event.fact, event.able];
    case "ended":
      return [event.step, false];
    default:
      return undefined;
  }
}

/** The last thing to have kept an agent from a step, or from another of its role, that still did so at `at`. */
function obstacleTo(
  { index, mission }: History,
  agent: AgentName,
  steps: readonly string[],
  at: TraceEvent,
): TraceEvent | undefined {
  const actions = new Set(steps.flatMap((step) => [...recipeIndexOf(mission).scope(actionOf(step))]));
  const matters = (event: TraceEvent): boolean => {
    if (event.kind === "announced") return event.actions.some((action) => actions.has(action));
    if (event.kind !== "ended") return true;
    // A robot that is unable to do a task gives up only that task.
    const isSame = (it: TraceEvent) =>
      "step" in it && it.action === event.action && taskIdOf(it.step) === taskIdOf(steps[0]!);
    const isRetried = () =>
      index.lastBefore(index.concerning(agent), at, (it) => it.kind === "started" && isSame(it), event.t);
    return actions.has(event.action) && isSame(event) && !isRetried();
  };
  const overcome = new Set<string>();
  return index.lastBefore(index.setbacksOf(agent), at, (event) => {
    const [way, fit] = fitnessIn(event) ?? [];
    if (way !== undefined && fit) overcome.add(way);
    return way !== undefined && !overcome.has(way) && matters(event);
  });
}

/** The agents that can do the step, or any part of it. */
export function ableFor({ mission }: History, path: string): AgentName[] {
  const scope = [...recipeIndexOf(mission).scope(actionOf(path))];
  const agents = [...mission.agents.values()];
  return agents.filter((agent) => scope.some((action) => offered(agent).has(action))).map(({ name }) => name);
}

function holderBefore({ index }: History, path: string, at: TraceEvent): AgentName | undefined {
  const takerIn = (event: TraceEvent | undefined) =>
    event?.kind === "allotted"
      ? event.instances.find(({ step }) => step === path)?.to
      : event?.kind === "reassigned"
        ? event.to[0]
        : event?.kind === "started"
          ? event.agent
          : undefined;
  const taker = takerIn(index.lastBefore(index.about(path), at, (event) => takerIn(event) !== undefined));
  const plan = index.lastBefore(index.about(parentPath(path) ?? ""), at, ({ kind }) => kind === "established");
  const roles = plan?.kind === "established" ? plan.roles : {};
  return taker ?? (Object.hasOwn(roles, nameOf(path)) ? roles[nameOf(path)]![0] : undefined);
}

/** Of the agent that had the step before `at`. It gives up a role whole, for any one of its steps. */
export function lossOfHolder(history: History, path: string, at: TraceEvent): TraceEvent | undefined {
  const holder = holderBefore(history, path, at);
  if (holder === undefined) return undefined;
  const { roles = [] } = history.recipeOf(parentPath(path) ?? "") ?? {};
  const fellows = roles.find(({ steps }) => steps.includes(nameOf(path)))?.steps ?? [];
  return obstacleTo(history, holder, [path, ...fellows], at);
}

/** Of all who could have done the step, the latest first. Those that nobody was left to stand in for go before. */
export function lossesOfAble(history: History, path: string, at: TraceEvent): TraceEvent[] {
  const { mission } = history;
  const scope = recipeIndexOf(mission).scope(actionOf(path));
  const able = ableFor(history, path);
  const out = new Map<AgentName, TraceEvent>();
  for (const name of able) {
    const obstacle = obstacleTo(history, name, [path], at);
    if (obstacle) out.set(name, obstacle);
  }
  const can = (name: AgentName, action: string) => offered(mission.agents.get(name)!).has(action);
  const unstaffed = [...scope].filter((action) => able.every((name) => !can(name, action) || out.has(name)));
  const isMissed = (name: AgentName) => Number(unstaffed.some((action) => can(name, action)));
  return [...out]
    .sort(([a, first], [b, second]) => isMissed(b) - isMissed(a) || second.t - first.t)
    .map(([, it]) => it);
}
