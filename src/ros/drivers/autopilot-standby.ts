/** How the watchdog stops a drone whose guard has died. */
import { setTimeout as sleep } from "node:timers/promises";
import { type Autopilot, STREAM_MS } from "./autopilot.js";
import { AutopilotLink } from "./autopilot-link.js";
import type { DriverContext } from "./context.js";
import { ignore } from "./motion.js";

/** Beyond the time that braking takes at the vehicle's limit. */
const SPARE_MS = 500;

/**
 * ArduPilot stays guided and hovers, so a restarted guard takes it up. PX4 cannot stay in Offboard without a stream,
 * so it is put in Hold. Where it refuses that, it is braked, and its offboard-loss action follows.
 */
export function standBy({ node, vehicle }: DriverContext, autopilot: Autopilot): () => Promise<void> {
  const link = new AutopilotLink(autopilot);
  const following = () => !!link.last?.armed && link.last.mode === "guided" && !link.last.failsafe;
  const { speedMps, accelerationMps2 } = vehicle.limits;

  const brake = async () => {
    const untilMs = performance.now() + (1000 * speedMps) / accelerationMps2 + SPARE_MS;
    // ArduPilot ignores a setpoint in any other mode. PX4 could be drawn out of a failsafe that we have not heard of.
    while (performance.now() < untilMs && (autopilot.lift ? following() : following() && link.current)) {
      autopilot.halt();
      if (!autopilot.lift) autopilot.poll?.();
      await sleep(STREAM_MS, undefined, { signal: node.closed });
    }
  };
  const leave = async () => {
    const { inAir } = await link.confirm(node.closed);
    if (!following()) return;
    if (!inAir) autopilot.arm(false);
    if (!autopilot.lift) autopilot.select("holding");
  };
  return async () => {
    if (link.last?.armed) await Promise.all([brake().catch(ignore), leave().catch(ignore)]);
  };
}
