/** The embedded world that a user's files describe, the same for every command. */
import { fleetOptions } from "../sim/field/field.js";
import type { Scene } from "../sim/run.js";
import { consultNow } from "./allocator/consult.js";
import type { Loaded } from "./load.js";

export function worldOf({ mission, scenario, fleet, allocator }: Loaded): Scene {
  return { mission, scenario, ...fleetOptions(fleet, scenario), consult: allocator && consultNow(allocator) };
}
