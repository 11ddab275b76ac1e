/** How each robot stands, in one row. */
import type { AgentState, GuardState } from "./messages.js";
import type { Robot } from "./roll-call.js";

export interface StatusRow extends Partial<Pick<GuardState, "pose" | "airborne" | "atRest" | "takenOver" | "battery">> {
  readonly robot: string;
  readonly agent: AgentState["phase"] | "silent" | "lost";
  readonly leads: boolean;
  readonly recruit?: boolean;
  readonly step?: string;
  /** Its guard's duty, or its proxy's. Absent where it has neither. */
  readonly vehicle?: string;
  readonly roundTripMs?: number;
  readonly trouble?: string;
}

export function statusRows(robots: readonly Robot[]): StatusRow[] {
  return robots.map(({ name, lost, guarded, agents: [agent], guards: [guard] }) => {
    const heard = agent ?? guard;
    const hindrance = agent?.state.phase === "running" ? agent.state.hindrance : undefined;
    return {
      robot: name,
      agent: lost ? "lost" : (agent?.state.phase ?? "silent"),
      leads: agent?.state.leader === name,
      recruit: agent?.state.recruit && true,
      step: agent?.state.running,
      vehicle: guard?.state.duty ?? (guarded ? "silent" : agent?.state.duty),
      pose: guard?.state.pose,
      // Without a pose, that it is in the air is only what was last known.
      airborne: guard?.state.pose && guard.state.airborne,
      atRest: guard?.state.atRest,
      takenOver: guard?.state.takenOver,
      battery: guard?.state.battery,
      roundTripMs: heard && Math.ceil(heard.roundTripMs),
      trouble:
        guard?.state.takenOver ??
        guard?.state.unfit ??
        guard?.state.because ??
        agent?.state.problem ??
        (hindrance && `waits for ${hindrance}`) ??
        agent?.state.doubt,
    };
  });
}
