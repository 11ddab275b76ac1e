/** An event that an operator raises in a simulation: what it carries, and whether anything would come of it. */
import { eventIn, untilOf } from "../kernel/clauses/series.js";
import { readTyped } from "../members/values.js";
import type { Fleet } from "../model/fleet.js";
import { listOf } from "../model/names.js";
import type { Values } from "../model/value.js";
import { Refused } from "../operator/responder.js";
import type { World } from "../sim/simulate.js";
import { judge } from "../trace/conditions.js";
import type { History } from "../trace/history.js";
import type { StepState } from "../trace/steps.js";
import type { Command } from "../views/commands.js";
import { eventsInRecipes, externalEventsOf } from "../views/external-events.js";

export const NO_NAMES = { places: new Map(), areas: new Map(), paths: new Map() };

interface Raising {
  readonly payload?: Values;
  /** For the operator, if it will do only part of what it can. */
  readonly remark: string;
}

/** Empty unless every step that is done for each sighting of the event has stopped taking them. */
function lateness(event: string, history: History, t: number): string {
  const takers = [...history.steps.values()].filter(({ written }) => eventIn(written?.series) === event);
  const isClosed = ({ written, parent, end }: StepState) => {
    const until = untilOf(written!);
    return end !== undefined || (until && judge(history, until, parent!.path, { t }).value !== undefined);
  };
  if (takers.length === 0 || !takers.every(isClosed)) return "";
  const names = listOf([...new Set(takers.map(({ written }) => written!.name))], "or");
  return `${event} comes too late to start ${names}, which takes no more sightings.`;
}

/** Throws `Refused` for an event that would do nothing. */
export function checkRaising(
  { event, agent, with: texts = {} }: Extract<Command, { verb: "raise" }>,
  world: World,
  fleet: Fleet | undefined,
  history: History,
): Raising {
  const { mission } = world.options;
  if (!externalEventsOf(mission).includes(event)) throw new Refused(`Nothing waits for ${event}.`);
  const types = mission.payloads?.get(event);
  const payload = types && readTyped(texts, types, fleet ?? NO_NAMES);
  const reactions = mission.reactions.filter(({ when }) => when === event);
  const perceivers = agent === undefined ? [...mission.agents.keys()] : [agent];
  if (perceivers.some((name) => world.wouldReact(name, event))) return { payload, remark: "" };
  if (reactions.length === 0) return { payload, remark: lateness(event, history, world.schedule.nowMs / 1000) };
  const rules = reactions.map(({ do: action, during, each }) => `${action} ${each ? "only" : "once"} during ${during}`);
  const whom = agent === undefined ? "" : ` for ${agent}`;
  const remark = `${event} starts ${listOf(rules)}, so it starts no reaction${whom} now.`;
  if (eventsInRecipes(mission).has(event)) return { payload, remark };
  throw new Refused(`${remark} It was not raised.`);
}
