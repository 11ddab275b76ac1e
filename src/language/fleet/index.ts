/** What the rest of Muster asks of a fleet. */
import type { Call, Fleet, Vehicle } from "./model.js";

export { compileFleet } from "./compile.js";
export { fleetFile } from "./file.js";
export { fleetToReach } from "./reach.js";

/** The kernel's `Timing`. */
export function timingOf({ blackoutMs, stoppingMs }: Fleet): { blackoutMs: number; stoppingMs: number } {
  return { blackoutMs, stoppingMs };
}

/** The events that the fleet's monitors can raise. */
export function fleetEvents({ vehicles }: Fleet): string[] {
  return [...vehicles.values()].flatMap(({ monitors }) =>
    monitors.filter(({ fact }) => !fact).map(({ event }) => event),
  );
}

/** Every call that the vehicle may make, so that each can be checked against its type before anything moves. */
export function callsOf({ actions }: Vehicle): Call[] {
  return [...actions.values()]
    .flatMap((binding) => [binding, ...binding.on.values()])
    .flatMap(({ instructions }) => instructions.filter((instruction) => instruction.kind === "call"))
    .flatMap((call) => [call, call.stop, call.resume])
    .filter((call) => call !== undefined);
}
