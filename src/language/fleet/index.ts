/** What the rest of Muster asks of a fleet. */
import type { Call, Fleet, Vehicle } from "../../model/fleet.js";

export { compileFleet } from "./compile.js";
export { fleetFile } from "./file.js";
export { fleetToReach } from "./reach.js";

/** The kernel's `Timing`. */
export function timingOf({ blackoutMs, stoppingMs }: Fleet): { blackoutMs: number; stoppingMs: number } {
  return { blackoutMs, stoppingMs };
}

/** The events that the fleet's monitors and people can raise. */
export function fleetEvents({ vehicles, members }: Fleet): string[] {
  return [
    ...[...vehicles.values(), ...(members?.values() ?? [])].flatMap(({ monitors }) =>
      monitors.flatMap(({ fact, event }) => (fact ? [] : event)),
    ),
    ...[...(members?.values() ?? [])].flatMap(({ person }) => person?.late?.event ?? []),
  ];
}

/** The facts that one agent's monitors keep up to date. */
export function monitoredFacts(fleet: Fleet | undefined, agent: string): string[] {
  const { monitors = [] } = fleet?.members?.get(agent) ?? fleet?.vehicles.get(agent) ?? {};
  return monitors.flatMap(({ fact, event }) => (fact ? event : []));
}

/** Every call that the vehicle may make, so that each can be checked against its type before anything moves. */
export function callsOf({ actions }: Vehicle): Call[] {
  return [...actions.values()]
    .flatMap((binding) => [binding, ...binding.on.values()])
    .flatMap(({ instructions }) => instructions.filter((instruction) => instruction.kind === "call"))
    .flatMap((call) => [call, call.stop, call.resume])
    .filter((call) => call !== undefined);
}
