import { timingOf } from "../../language/fleet/index.js";
import type { Fleet } from "../../model/fleet.js";
import type { Scenario } from "../../model/scenario.js";
import type { Scene } from "../run.js";
import { EmbeddedField } from "./field.js";

/** What a fleet adds to a run of the embedded world. */
export function fleetOptions(
  fleet: Fleet | undefined,
  scenario: Scenario,
): Pick<Scene, "field" | "timing" | "vehicles"> {
  if (!fleet) return {};
  return {
    timing: timingOf(fleet),
    vehicles: [...fleet.vehicles.values()].filter(({ kind }) => kind !== "station"),
    field: (clock) => new EmbeddedField(fleet, clock, { scripted: scenario.actions }),
  };
}
