/**
 * Which decisions no rule may answer. An answer can reach a later step by a condition, a value, a fact, an event or the
 * end of a plan, so none of those is followed: a decision is free only if all flying and arming is surely over before it.
 */
import { cookbookOf } from "../../kernel/cookbook.js";
import type { Member } from "../../language/fleet/member-model.js";
import type { Fleet, Vehicle } from "../../language/fleet/model.js";
import { reachable } from "../../language/graph.js";
import type { Mission } from "../../language/model.js";
import { printableLine } from "../../language/names.js";
import { actionOf } from "../../protocol/paths.js";

/** What a program, a call or a person does cannot be seen from here, so its name has to say. */
const FLIGHT_WORDS = / ((re)?arm(s|ed|ing)?|takes? ?offs?|taking off|lift ?off|(re)?launch\w*|fly\w*|flights?) /;
/** These arm a rover's motors too. */
const AUTOPILOTS: readonly string[] = ["px4", "mavros"];

/** Whether any text or key in these has such a word. */
function speaksOfFlight(...data: unknown[]): boolean {
  const text = JSON.stringify(data, (_, value: unknown) =>
    typeof value === "string" ? printableLine(value) : typeof value === "bigint" ? null : value,
  );
  const spaced = text.replace(/(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll})/gu, "$1$3 $2$4").replace(/\P{L}+/gu, " ");
  return FLIGHT_WORDS.test(` ${spaced.toLowerCase()} `);
}

function flies(vehicle: Vehicle | undefined, action: string): boolean {
  if (!vehicle) return false;
  if (vehicle.kind === "drone" || AUTOPILOTS.includes(vehicle.driver.name)) return true;
  const binding = vehicle.actions.get(action);
  const instructions = binding ? [binding, ...binding.on.values()].flatMap((script) => script.instructions) : [];
  return instructions
    .flatMap((each) => (each.kind === "call" ? [each, each.stop ?? [], each.resume ?? []].flat() : []))
    .some(({ name, type, message }) => /^(px4|mavros)_msgs\//.test(type) || speaksOfFlight(name, type, message));
}

function callsToFly(member: Member | undefined, action: string): boolean {
  const call = member?.actions.get(action);
  if (!call) return false;
  if (call.via === "command") return speaksOfFlight(call.argv, [...call.env]);
  if (call.via === "http") return speaksOfFlight(call.url, [...call.query], [...call.headers], call.send);
  return speaksOfFlight(call.publish, call.send);
}

/** Why the decision is always put to the person, if it is. */
export function flightAfter(decision: string, mission: Mission, fleet: Fleet | undefined): string | undefined {
  const options = mission.decisions?.get(decision)?.options ?? [];
  if (speaksOfFlight(decision, options)) return "it speaks of arming or flight";
  for (const action of notOverBefore(decision, mission)) {
    if (speaksOfFlight(action)) return `${action} can depend on it`;
    for (const { name, can, performs } of mission.agents.values()) {
      const own = performs?.get(action) ?? action;
      if (!can.has(own)) continue;
      if (speaksOfFlight(own) || flies(fleet?.vehicles.get(name), own) || callsToFly(fleet?.members?.get(name), own))
        return `${action} can depend on it, and ${name} may fly or arm for that`;
    }
  }
  // A rule's answer would shut out the recruits that the files count on.
  const work = mission.wanted || fleet?.bystanders.length ? workAfter(decision, mission) : undefined;
  return work && `${work} can depend on it, and may go to a recruit that flies`;
}

/** An action that is not over before the decision, and that a recruit could fly for. */
export function workAfter(decision: string, mission: Mission): string | undefined {
  return [...notOverBefore(decision, mission)].find((action) => !mission.decisions?.has(action));
}

/** The decision, and every action that can be under way during it or after it. */
function notOverBefore(decision: string, mission: Mission): Set<string> {
  // It may stand in for a more general action, which is then the name of its step.
  const general = [...mission.agents.values()].flatMap(({ performs = [] }) =>
    [...performs].flatMap(([action, own]) => (own === decision ? action : [])),
  );
  const names = [decision, ...general];
  const cookbook = cookbookOf(mission);
  const reactions = mission.reactions.map((reaction) => reaction.do);
  const inUse = new Set([mission.goal, ...reactions].flatMap((root) => [...cookbook.scope(root)]));
  const recipes = [...mission.recipes.values()].filter(({ achieves }) => achieves.some((action) => inUse.has(action)));
  const later = new Set(reactions);
  const around = reachable(names, (action) =>
    recipes.flatMap(({ name, achieves, steps }) => {
      const shape = cookbook.shape("", name);
      const holders = steps.filter((step) => actionOf(step.name) === action).map((step) => shape.steps.get(step.name)!);
      for (const step of holders.length > 0 ? shape.steps.values() : []) {
        // A repeated step comes after itself.
        const open = holders.some((holder) => (step === holder ? step.series : !shape.precedes(step, holder)));
        if (open) later.add(step.action);
      }
      return holders.length > 0 ? achieves : [];
    }),
  );
  if (reactions.some((action) => around.has(action))) later.add(mission.goal);
  return new Set([...names, ...[...later].flatMap((action) => [...cookbook.scope(action)])]);
}
