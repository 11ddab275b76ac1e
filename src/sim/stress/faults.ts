/** Random fault schedules. */
import type { Vehicle } from "../../model/fleet.js";
import type { AgentName } from "../../model/mission.js";
import type { Fault, RadioModel, Scenario } from "../../model/scenario.js";
import type { Dice } from "./dice.js";
import { vehicleMishap } from "./vehicle-faults.js";

const KINDS = ["kill", "kill", "crash", "pause", "unable", "cut", "cut", "mute", "deaf", "blackout"] as const;

/** `base` with faults added at times drawn from `momentMs`, and perhaps a worse radio, a late robot and wrong clocks. */
export function withRandomFaults(
  base: Scenario,
  agents: readonly AgentName[],
  momentMs: () => number,
  dice: Dice,
  vehicles: readonly Vehicle[] = [],
  mostFaults = 4,
): Scenario {
  const late = new Map(base.late);
  const faults = [...base.faults];
  const commands = [...(base.commands ?? [])];
  // A robot's own faults follow one another, so that none strikes a robot that is switched off.
  const freeFromMs = new Map(late);
  for (const fault of faults) if ("agent" in fault) freeFromMs.set(fault.agent, Infinity);
  const latecomer = dice.pick(agents);
  if (dice.chance(0.1) && !freeFromMs.has(latecomer)) {
    late.set(latecomer, 1 + momentMs());
    freeFromMs.set(latecomer, late.get(latecomer)!);
  }

  const mayLast = dice.chance(0.4);
  let atMs = 0;
  for (let count = dice.int(1, mostFaults); count > 0; count--) {
    // Protocols are weakest while a plan is established, and while the last fault is being repaired.
    atMs = dice.chance(0.35) ? atMs + dice.int(0, dice.pick([200, 1500, 7000])) : momentMs();
    const lengthMs = dice.int(20, dice.pick([700, 3000, 15_000]));
    const forMs = mayLast && dice.chance(0.5) ? undefined : lengthMs;
    if (vehicles.length > 0 && dice.chance(0.5)) {
      const mishap = vehicleMishap(vehicles, { atMs, forMs }, dice);
      faults.push(...mishap.faults);
      commands.push(...mishap.commands);
      continue;
    }
    const kind = dice.pick(KINDS);
    if (kind === "blackout") faults.push({ atMs, kind, forMs: lengthMs });
    else if (kind === "cut" || kind === "mute" || kind === "deaf") {
      const count = dice.chance(0.5) ? 1 : dice.int(1, Math.ceil(agents.length / 2));
      faults.push({ atMs, kind, agents: dice.some(agents, count), forMs });
    } else {
      const agent = dice.pick(agents);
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
    radio: dice.chance(0.6) ? worseRadio(base.radio, dice) : base.radio,
    clocks: base.clocks.size === 0 && dice.chance(0.5) ? wrongClocks(agents, dice) : base.clocks,
  };
}

function worseRadio(radio: RadioModel, dice: Dice): RadioModel {
  return {
    ...radio,
    delayMs: Math.max(radio.delayMs, dice.pick([1, 5, 20, 20, 50])),
    jitterMs: Math.max(radio.jitterMs, dice.pick([0, 5, 20, 60])),
    loss: Math.max(radio.loss, dice.pick([0, 0.05, 0.1, 0.2, 0.3, 0.5])),
    duplicate: Math.max(radio.duplicate, dice.pick([0, 0, 0.02, 0.2])),
  };
}

function wrongClocks(agents: readonly AgentName[], dice: Dice): Scenario["clocks"] {
  return new Map(agents.map((agent) => [agent, { offsetMs: dice.int(0, 3_600_000), drift: dice.int(-49, 49) / 1e4 }]));
}

/** The restart that undoes a kill or a crash. */
export function restartAfter(fault: Fault, faults: readonly Fault[]): Fault | undefined {
  if (fault.kind !== "kill" && fault.kind !== "crash") return undefined;
  return faults.find((next) => next.kind === "restart" && next.agent === fault.agent && next.atMs >= fault.atMs);
}

export function heals(fault: Fault, faults: readonly Fault[]): boolean {
  if (fault.kind === "restart" || restartAfter(fault, faults)) return true;
  return "forMs" in fault && fault.forMs !== undefined;
}
