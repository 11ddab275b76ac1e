/** The embedded world that a user's files describe, the same for every command. */
import { fleetOptions } from "../sim/field/index.js";
import type { RunOptions } from "../sim/run.js";
import type { Loaded } from "./load.js";

export function worldOf({
  mission,
  scenario,
  fleet,
}: Loaded): Pick<RunOptions, "mission" | "scenario" | "timing" | "field"> {
  return { mission, scenario, ...fleetOptions(fleet, scenario) };
}
