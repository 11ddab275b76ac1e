/** How the watchdog stops a drone whose guard has died. */
import { setTimeout as sleep } from "node:timers/promises";
import { STILL } from "../../geometry/shapes.js";
import type { Pose } from "../../model/fleet.js";
import { AutopilotLink } from "./autopilot-link.js";
import { type Autopilot, STREAM_MS } from "./autopilot.js";
import type { DriverContext } from "./context.js";
import { ignore } from "./motion.js";
import { stackMs } from "./stack-time.js";

/** Beyond the time that braking takes at the vehicle's limit. */
const SPARE_MS = 1000;
/** How long PX4 is kept in Offboard for the next guard. Its offboard-loss action follows. */
const HOVER_MS = 30_000;
/** A stream of setpoints with a gap this long has ended. */
const BREAK_MS = 400;
/** An autopilot that has been silent for this long is left to its own failsafes. */
const LOST_MS = 3000;
const POLL_MS = 200;

/**
 * The drone is braked and stays guided, so that the next guard can tell that no pilot has touched it. ArduPilot hovers
 * by itself. PX4 needs a stream, which goes on until a guard sends its own.
 */
export function standBy({ node, vehicle }: DriverContext, autopilot: Autopilot): () => Promise<void> {
  const link = new AutopilotLink(autopilot);
  const brakingMs = (1000 * vehicle.limits.speedMps) / vehicle.limits.accelerationMps2 + SPARE_MS;
  const others = { sinceMs: -Infinity, lastMs: -Infinity };
  autopilot.rivals$.subscribe(() => {
    if (stackMs() - others.lastMs > BREAK_MS) others.sinceMs = stackMs();
    others.lastMs = stackMs();
  });
  const following = ({ last } = link) =>
    !!last?.armed && last.mode === "guided" && !last.failsafe && !link.silentFor(LOST_MS);

  const stop = async () => {
    const fromMs = stackMs();
    let spot: Pose | undefined;
    let polledMs = -Infinity;
    while (following() && stackMs() < fromMs + (autopilot.lift ? brakingMs : HOVER_MS)) {
      const nowMs = stackMs();
      if (others.sinceMs > fromMs) return;
      // A stream that has outlived the guard is a bound call's, and only another mode is deaf to it.
      const overruled = others.lastMs > fromMs + BREAK_MS;
      if (nowMs > polledMs + POLL_MS) {
        polledMs = nowMs;
        autopilot.poll?.();
        if (link.current?.inAir === false) autopilot.arm(false);
        else if (link.current && overruled) autopilot.select("holding");
      }
      if (nowMs > fromMs + brakingMs && link.last!.inAir) spot ??= autopilot.estimator.fix;
      const target = spot && autopilot.estimator.toLocalTarget({ pose: spot, velocity: STILL, acceleration: STILL });
      // ArduPilot ignores a setpoint in any other mode. PX4 could be drawn out of a failsafe that we have not heard of.
      const inDoubt = !autopilot.lift && !link.current;
      if (target && !inDoubt) autopilot.steer(target);
      else if (!inDoubt) autopilot.halt();
      await sleep(STREAM_MS, undefined, { signal: node.closed });
    }
  };
  return () => stop().catch(ignore);
}
