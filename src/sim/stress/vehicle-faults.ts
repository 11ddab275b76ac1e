/** Random faults of vehicles, with what an operator does about them. */
import { VEHICLE_FAULT_KINDS } from "../../language/scenario/file.js";
import type { Vehicle } from "../../model/fleet.js";
import type { Fault, Scenario } from "../../model/scenario.js";
import { turned } from "../../model/sweep.js";
import type { RandomSource } from "./random.js";

const KINDS = [...VEHICLE_FAULT_KINDS, "lost_claims", "wind", "operator's pause"] as const;
/** A margin is what a vehicle may stray by, so errors that are drawn at random use up no more than these shares of it. */
const MARGIN_SHARE = { poseError: 0.3, driftEachSecond: 0.3 };
/** How long after a takeover has ended, or a failsafe begun, an operator puts the vehicle back to work. */
const RELEASE_MS = 20_000;

export interface Mishap {
  readonly faults: readonly Fault[];
  readonly commands: NonNullable<Scenario["commands"]>;
}

/** With no `forMs`, nothing is put right afterwards. */
export function vehicleMishap(
  vehicles: readonly Vehicle[],
  time: { atMs: number; forMs?: number },
  random: RandomSource,
): Mishap {
  const { atMs, forMs } = time;
  const { name: agent, shape, battery } = random.pick(vehicles);
  const upTo = (metres: number) => {
    const { x, y } = turned((metres * random.int(1, 10)) / 10, 0, random.int(0, 62) / 10);
    return { x: Math.trunc(x * 1000) / 1000, y: Math.trunc(y * 1000) / 1000, z: 0 };
  };
  const alone = (fault: Fault): Mishap => ({ faults: [fault], commands: [] });
  const released = (fault: Fault): Mishap => ({
    faults: [fault],
    commands: forMs === undefined ? [] : [{ atMs: atMs + forMs + random.int(0, RELEASE_MS), verb: "release", agent }],
  });
  const kind = random.pick(KINDS);
  switch (kind) {
    case "untracked":
    case "dead_guard":
      return alone({ ...time, kind, agent });
    case "silent_stack":
      return released({ ...time, kind, agent });
    case "pilot":
      return released({ ...time, kind, agent, offset: upTo(6 * shape.radiusM) });
    case "failsafe":
      return released({ atMs, kind, agent, action: random.pick(["land", "return", "hold"]) });
    case "weak_battery":
      return alone({ atMs, kind, agent, charge: Math.round(battery.reserve * random.int(45, 150)) / 100 });
    case "pose_error":
      return alone({ ...time, kind, agent, offset: upTo(MARGIN_SHARE.poseError * shape.marginM) });
    case "wind": {
      const marginM = Math.min(...vehicles.map((it) => it.shape.marginM));
      return alone({ ...time, kind, drift: upTo(MARGIN_SHARE.driftEachSecond * marginM) });
    }
    case "lost_claims":
      return alone({
        ...time,
        kind,
        agents: random.some(vehicles, random.int(1, Math.ceil(vehicles.length / 2))).map(({ name }) => name),
      });
    case "operator's pause":
      return {
        faults: [],
        commands: [
          { atMs, verb: "pause" },
          { atMs: atMs + (forMs ?? 30_000), verb: "resume" },
        ],
      };
  }
}
