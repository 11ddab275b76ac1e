/** What one run costs, from the order to the verdict. */
import type { TraceEvent, Verdict } from "../../protocol/trace.js";
import { EmbeddedField } from "../field/field.js";
import type { Usage } from "../field/vehicle-model.js";
import type { RunOptions } from "../run.js";
import { World } from "../simulate.js";

export interface Measures {
  readonly result: Verdict | "no-verdict";
  readonly length_s: number;
  /** These three need a fleet, and `energy_wh` needs the capacity of every battery that was used. */
  readonly distance_m?: number;
  readonly energy_wh?: number;
  readonly energy_charges?: number;
  /** Of every transmission, heartbeats and repeats too. */
  readonly bytes: number;
  /** How many times a role was moved to another agent. */
  readonly repairs: number;
}

export function measure(options: RunOptions): Measures {
  let verdict: Verdict | undefined;
  let [bytes, repairs] = [0, 0];
  function onEvent(event: TraceEvent): void {
    if (verdict) return;
    if (event.kind === "sent") bytes += event.bytes;
    if (event.kind === "reassigned" && event.to.length > 0) repairs++;
    if (event.kind === "finished") verdict = event.result;
  }
  const world = new World({ ...options, traceLink: true, onEvent });
  while (!verdict && world.advance());

  const usages = world.field instanceof EmbeddedField ? [...world.field.usage().values()] : [];
  const used = usages.filter(({ charges }) => charges > 0);
  const total = (key: keyof Usage, of = usages) =>
    usages.length === 0 || of.some((usage) => usage[key] === undefined)
      ? undefined
      : Number(of.reduce((sum, usage) => sum + usage[key]!, 0).toPrecision(6));
  return {
    result: verdict ?? "no-verdict",
    length_s: Math.round(world.schedule.nowMs) / 1000,
    distance_m: total("distanceM"),
    energy_wh: total("energyWh", used),
    energy_charges: total("charges"),
    bytes,
    repairs,
  };
}
