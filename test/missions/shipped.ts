/** The missions in recipes/, loaded as `muster run` loads them. */
import { join } from "node:path";
import type { TraceEvent } from "../../src/protocol/trace.js";
import { load } from "../../src/runtime/load.js";
import { worldOf } from "../../src/runtime/world.js";
import { ROOT } from "../support/compile.js";

/** "storm" is `storm.scenario.yaml`. */
export function loadShipped(name: string, scenario?: string) {
  const inside = (file: string) => join(ROOT, "recipes", name, file);
  return load({
    mission: inside("mission.yaml"),
    scenario: scenario && inside(`${scenario}.scenario.yaml`),
    rehearsal: true,
  });
}

export const shipped = (name: string, scenario?: string) => worldOf(loadShipped(name, scenario));

export const communicating = (world, communication: { selective?: boolean; cost?: number }) => ({
  ...world,
  mission: { ...world.mission, communication: { ...world.mission.communication, ...communication } },
});

/** A message to three agents is three deliveries. */
export const deliveries = (trace: readonly TraceEvent[], ...purposes: string[]): number =>
  trace.flatMap((event) => (event.kind === "sent" && purposes.includes(event.purpose) ? event.to : [])).length;

/** Who finished what, and how, in no particular order. */
export const outcomes = (trace: readonly TraceEvent[]): string[] =>
  trace
    .flatMap((event: any) => (event.kind === "ended" ? [`${event.agent} ${event.step} ${event.result}`] : []))
    .sort();
