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

/** The files that more robots have than any other. A recruit's may differ. */
function commonEdition(robots: readonly Robot[]): string | undefined {
  const counts = new Map<string, number>();
  for (const { state } of robots.flatMap(({ lost, agents }) => (lost ? [] : agents)))
    if (!state.recruit) counts.set(state.edition, (counts.get(state.edition) ?? 0) + 1);
  const [first, second] = [...counts].sort(([, a], [, b]) => b - a);
  return first?.[1] === second?.[1] ? undefined : first?.[0];
}

/** What is wrong with how a robot's processes were started. */
function mistake({ lost, agents, guards }: Robot, edition: string | undefined): string | undefined {
  if (agents.length > 1) return `${agents.length} copies of its agent are running: stop all but the one that works`;
  if (guards.length > 1) return `${guards.length} copies of its guard are running: stop all but one`;
  const state = agents[0]?.state;
  if (lost || !state || state.recruit || state.edition === edition) return undefined;
  return "its recipes, mission or fleet differ from its teammates': `muster deploy` sends all the same files";
}

/** The guard's duty stays `landing` or `dropping` for as long as its cause does, and is a rover's too. */
function activity({ duty, airborne, atRest }: GuardState): string {
  if (airborne || (duty !== "landing" && duty !== "dropping")) return duty;
  return atRest ? "stopped" : "stopping";
}

export function statusRows(robots: readonly Robot[]): StatusRow[] {
  const edition = commonEdition(robots);
  return robots.map((robot) => {
    const { name, lost, guarded, agents } = robot;
    const agent = agents.find(({ state }) => state.hindrance === undefined) ?? agents[0];
    const [guard] = robot.guards;
    const heard = agent ?? guard;
    const hindrance = agent?.state.phase === "running" ? agent.state.hindrance : undefined;
    return {
      robot: name,
      agent: lost ? "lost" : (agent?.state.phase ?? "silent"),
      leads: agent?.state.leader === name,
      recruit: agent?.state.recruit && true,
      step: agent?.state.running,
      vehicle: guard ? activity(guard.state) : guarded ? "silent" : agent?.state.duty,
      pose: guard?.state.pose,
      // Without a pose, that it is in the air is only what was last known.
      airborne: guard?.state.pose && guard.state.airborne,
      atRest: guard?.state.atRest,
      takenOver: guard?.state.takenOver,
      battery: guard?.state.battery,
      roundTripMs: heard && Math.ceil(heard.roundTripMs),
      trouble:
        (guard?.state.takenOver && `${guard.state.takenOver} (\`muster release ${name}\` takes it back)`) ??
        mistake(robot, edition) ??
        guard?.state.unfit ??
        guard?.state.because ??
        agent?.state.problem ??
        (hindrance && `waits for ${hindrance}`) ??
        agent?.state.doubt,
    };
  });
}
