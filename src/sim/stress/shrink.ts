/** Cuts a failing scenario down to what the failure needs. */
import type { Fault, Scenario } from "../../model/scenario.js";
import { restartAfter } from "./faults.js";

/** The simplest scenario found for which `stillFails`. Nothing is made kinder than it is in `base`. */
export function shrink(scenario: Scenario, base: Scenario, stillFails: (scenario: Scenario) => boolean): Scenario {
  for (const simpler of simplifications(scenario, base)) {
    if (stillFails(simpler)) return shrink(simpler, base, stillFails);
  }
  return scenario;
}

function* simplifications(scenario: Scenario, base: Scenario): Iterable<Scenario> {
  const { faults, radio, late } = scenario;
  const swap = (fault: Fault, simpler: Fault) => ({ ...scenario, faults: faults.with(faults.indexOf(fault), simpler) });
  const added = faults.filter((fault) => !base.faults.includes(fault));

  // The radio goes first: while it loses packets, any other change also changes which ones.
  for (const key of ["loss", "duplicate", "jitterMs", "delayMs"] as const) {
    if (radio[key] !== base.radio[key]) yield { ...scenario, radio: { ...radio, [key]: base.radio[key] } };
  }
  if (scenario.clocks.size > base.clocks.size) yield { ...scenario, clocks: base.clocks };
  if (late.size > base.late.size) yield { ...scenario, late: base.late };
  const { commands = [] } = scenario;
  if (commands.length > (base.commands?.length ?? 0)) yield { ...scenario, commands: base.commands };
  for (const fault of added) {
    if (fault.kind === "restart") continue;
    const restart = restartAfter(fault, faults);
    yield { ...scenario, faults: faults.filter((other) => other !== fault && other !== restart) };
  }
  for (const fault of added) {
    if ("agents" in fault && fault.agents.length > 1) {
      for (const i of fault.agents.keys()) yield swap(fault, { ...fault, agents: fault.agents.toSpliced(i, 1) });
    }
  }
}
