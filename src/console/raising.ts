/** An event that an operator raises in a simulation: what it carries, and whether anything would come of it. */
import { readTyped } from "../members/values.js";
import type { Fleet } from "../model/fleet.js";
import { listOf } from "../model/names.js";
import type { Values } from "../model/value.js";
import { Refused } from "../operator/responder.js";
import type { World } from "../sim/simulate.js";
import type { Command } from "../views/commands.js";
import { eventsInRecipes, externalEventsOf } from "../views/external-events.js";

export const NO_NAMES = { places: new Map(), areas: new Map(), paths: new Map() };

interface Raising {
  readonly payload?: Values;
  /** For the operator, if it will do only part of what it can. */
  readonly remark: string;
}

/** Throws `Refused` for an event that would do nothing. */
export function checkRaising(
  { event, agent, with: texts = {} }: Extract<Command, { verb: "raise" }>,
  world: World,
  fleet: Fleet | undefined,
): Raising {
  const { mission } = world.options;
  if (!externalEventsOf(mission).includes(event)) throw new Refused(`Nothing waits for ${event}.`);
  const types = mission.payloads?.get(event);
  const payload = types && readTyped(texts, types, fleet ?? NO_NAMES);
  const reactions = mission.reactions.filter(({ when }) => when === event);
  const perceivers = agent === undefined ? [...mission.agents.keys()] : [agent];
  if (reactions.length === 0 || perceivers.some((name) => world.wouldReact(name, event)))
    return { payload, remark: "" };
  const rules = reactions.map(({ do: action, during, each }) => `${action} ${each ? "only" : "once"} during ${during}`);
  const whom = agent === undefined ? "" : ` for ${agent}`;
  const remark = `${event} starts ${listOf(rules)}, so it starts no reaction${whom} now.`;
  if (eventsInRecipes(mission).has(event)) return { payload, remark };
  throw new Refused(`${remark} It was not raised.`);
}
