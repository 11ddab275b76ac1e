/** Random fault schedules. */
import type { Vehicle } from "../../model/fleet.js";
import type { AgentName } from "../../model/mission.js";
import type { Fault, RadioModel, Scenario } from "../../model/scenario.js";
import type { RandomSource } from "./random.js";
import { vehicleMishap } from "./vehicle-faults.js";

const KINDS = ["kill", "kill", "crash", "pause", "unable", "cut", "cut", "mute", "deaf", "blackout"] as const;

/** `base` with faults added at times drawn from `momentMs`, and perhaps a worse radio, a late robot and wrong clocks. */
export function withRandomFaults(
  base: Scenario,
  agents: readonly AgentName[],
  momentMs: () => number,
  random: RandomSource,
  vehicles: readonly Vehicle[] = [],
  mostFaults = 4,
): Scenario {
  const late = new Map(base.late);
  const faults = [...base.faults];
  const commands = [...(base.commands ?? [])];
  // A robot's own faults follow one another, so that none strikes a robot that is switched off.
  const freeFromMs = new Map(late);
  for (const fault of faults) if ("agent" in fault) freeFromMs.set(fault.agent, Infinity);
  const latecomer = random.pick(agents);
  if (random.chance(0.1) && !freeFromMs.has(latecomer)) {
    late.set(latecomer, 1 + momentMs());
    freeFromMs.set(latecomer, late.get(latecomer)!);
  }

  const mayLast = random.chance(0.4);
  let atMs = 0;
  for (let count = random.int(1, mostFaults); count > 0; count--) {
    // Protocols are weakest while a plan is established, and while the last fault is being repaired.
    atMs = random.chance(0.35) ? atMs + random.int(0, random.pick([200, 1500, 7000])) : momentMs();
    const lengthMs = random.int(20, random.pick([700, 3000, 15_000]));
    const forMs = mayLast && random.chance(0.5) ? undefined : lengthMs;
    if (vehicles.length > 0 && random.chance(0.5)) {
      const mishap = vehicleMishap(vehicles, { atMs, forMs }, random);
      faults.push(...mishap.faults);
      commands.push(...mishap.commands);
      continue;
    }
    const kind = random.pick(KINDS);
    if (kind === "blackout") faults.push({ atMs, kind, forMs: lengthMs });
    else if (kind === "cut" || kind === "mute" || kind === "deaf") {
      const count = random.chance(0.5) ? 1 : random.int(1, Math.ceil(agents.length / 2));
      faults.push({ atMs, kind, agents: random.some(agents, count), forMs });
    } else {
      const agent = random.pick(agents);
      if (atMs <= (freeFromMs.get(agent) ?? -1)) continue;
      freeFromMs.set(agent, atMs + (forMs ?? Infinity));
      if (kind === "pause" || kind === "unable") faults.push({ atMs, kind, agent, forMs });
      else {
        faults.push({ atMs, kind, agent });
        if (forMs) faults.push({ atMs: atMs + forMs, kind: "restart", agent });
      }
    }
  }

  return {
    ...base,
    faults: faults.sort((a, b) => a.atMs - b.atMs),
    ...(commands.length > 0 && { commands: commands.sort((a, b) => a.atMs - b.atMs) }),
    late,
    radio: random.chance(0.6) ? worseRadio(base.radio, random) : base.radio,
    clocks: base.clocks.size === 0 && random.chance(0.5) ? wrongClocks(agents, random) : base.clocks,
  };
}

function worseRadio(radio: RadioModel, random: RandomSource): RadioModel {
  return {
    ...radio,
    delayMs: Math.max(radio.delayMs, random.pick([1, 5, 20, 20, 50])),
    jitterMs: Math.max(radio.jitterMs, random.pick([0, 5, 20, 60])),
    loss: Math.max(radio.loss, random.pick([0, 0.05, 0.1, 0.2, 0.3, 0.5])),
    duplicate: Math.max(radio.duplicate, random.pick([0, 0, 0.02, 0.2])),
  };
}

function wrongClocks(agents: readonly AgentName[], random: RandomSource): Scenario["clocks"] {
  return new Map(
    agents.map((agent) => [agent, { offsetMs: random.int(0, 3_600_000), drift: random.int(-49, 49) / 1e4 }]),
  );
}

/** The restart that undoes a kill or a crash. */
export function restartAfter(fault: Fault, faults: readonly Fault[]): Fault | undefined {
  if (fault.kind !== "kill" && fault.kind !== "crash") return undefined;
  return faults.find((next) => next.kind === "restart" && next.agent === fault.agent && next.atMs >= fault.atMs);
}
