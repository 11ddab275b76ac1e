import type { Fleet } from "../../language/fleet/model.js";
import { timingOf } from "../../language/fleet/index.js";
import type { Scenario } from "../../language/scenario-model.js";
import type { RunOptions } from "../run.js";
import { EmbeddedField } from "./field.js";

/** What a fleet adds to a run of the embedded world. */
export function fleetOptions(fleet: Fleet | undefined, scenario: Scenario): Pick<RunOptions, "field" | "timing"> {
  if (!fleet) return {};
  return { timing: timingOf(fleet), field: (clock) => new EmbeddedField(fleet, clock, { scripted: scenario.actions }) };
}
