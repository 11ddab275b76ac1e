/** Judges from the robots' answers whether the team may start. */
import { distanceM } from "../geometry/shapes.js";
import type { Fleet, Point } from "../model/fleet.js";
import { listOf } from "../model/names.js";
import type { Check } from "../motion/driver.js";
import type { Heard } from "./caller.js";
import { besideOthers } from "./disks.js";
import type { AgentState, GuardState } from "./messages.js";
import { Refused } from "./responder.js";
import { type Robot, hostsIn } from "./roll-call.js";
import { hostOf } from "./team.js";

export interface Finding extends Check {
  readonly robot: string;
}

/** A lease is renewed by an echo, and lasts this much longer than the fleet's blackout. */
const LEASE_MS = 800;
const POOR_LOSS = 0.3;

export const ok = (what: string, detail: string): Check => ({ what, verdict: "ok", detail });
export const warning = (what: string, detail: string): Check => ({ what, verdict: "warning", detail });
export const failed = (what: string, detail: string): Check => ({ what, verdict: "failed", detail });
export const passes = (findings: readonly Check[]): boolean => findings.every(({ verdict }) => verdict !== "failed");

export const HELD = "running, and held by an abort until the next start";

/** The check that a vehicle stands still on the ground, with nothing holding it. */
export const REST = "rest";

export const UNDER_WAY = "its mission is already under way";
export const PAUSED = "it is paused: `muster resume` lets it go on";

const NOT_HOSTED =
  "no answer, though its host is up: it is still starting, or `muster deploy` has not sent it a mission";

const NOT_READY: Record<Exclude<AgentState["phase"], "waiting">, string> = {
  inactive: "its lifecycle is inactive",
  running: UNDER_WAY,
  paused: PAUSED,
  aborted: "its run was aborted: `muster deploy`, or a restart with --fresh, begins another",
  success: "it has just finished a run",
  failure: "it has just finished a run",
};

export class NotReady extends Refused {
  constructor(readonly findings: readonly Finding[]) {
    const faults = findings.filter(({ verdict }) => verdict === "failed");
    const words = faults.map(({ robot, what, detail }) => `${robot}'s ${what} (${detail})`);
    super(`The preflight check failed on ${listOf(words, "and", 3)}.`);
  }
}

function command(name: string, { takenOver, unfit, held }: GuardState): Check {
  if (takenOver !== undefined)
    return failed("guard", `${takenOver}: look it over, and \`muster release ${name}\` takes it back`);
  return held ? ok("guard", HELD) : unfit === undefined ? ok("guard", "running") : failed("guard", unfit);
}

function* rest({ paused, airborne, pose, atRest }: GuardState): Generator<Check> {
  if (paused) yield failed(REST, "it is paused: `muster resume` lifts that");
  if (airborne) yield failed(REST, "it is in the air: land it, or `muster abort` does");
  else if (pose && !atRest) yield failed(REST, "it is moving, or its pose is unsteady: stop it, or mend its tracking");
}

export function judge(
  robots: readonly Robot[],
  answers: readonly Heard[],
  { edition, fleet }: { edition: string; fleet: Fleet },
): Finding[] {
  const hosts = hostsIn(answers);
  const problems = hosts.flatMap(({ state }) => state.problems);
  const leaders = new Set(robots.flatMap(({ lost, agents }) => (lost ? [] : agents.map(({ state }) => state.leader))));

  function* checksOf({ name, lost, guarded, agents, guards }: Robot): Generator<Check> {
    if (lost) return yield warning("agent", "declared lost, so the team goes without it");
    const process = (what: string, copies: readonly { state: { edition: string } }[]) => {
      if (copies.length === 0) return failed(what, absence(name));
      if (copies.length > 1) return failed(what, `${copies.length} copies are running`);
      if (copies[0]!.state.edition === (agents[0]?.state.recruit ? agents[0].state.edition : edition)) return undefined;
      return failed(what, "its mission or fleet differs from these files: `muster deploy` sends them");
    };
    const [agent, guard] = [agents[0]?.state, guards[0]?.state];
    // Where the guard has trouble of its own, the agent only repeats it.
    const problem = guard && (guard.aborted || guard.unfit !== undefined) ? undefined : agent?.problem;
    const unready = agent && agent.phase !== "waiting" ? NOT_READY[agent.phase] : problem;
    yield (
      process("agent", agents) ?? (unready ? failed("agent", unready) : ok("agent", `waits to start ${agent!.goal}`))
    );
    if (agent) yield link(agent, agents[0]!.roundTripMs);
    if (agent?.duty) yield agent.doubt ? warning("member", agent.doubt) : ok("member", agent.duty);
    yield* agent?.checks ?? [];
    if (!guarded) return;
    yield process("guard", guards) ?? command(name, guard!);
    if (guard && agent?.phase !== "running" && agent?.phase !== "paused") yield* rest(guard);
    yield* guard?.checks ?? [];
    const other = robots.find((robot) => robot.name !== name && touching(name, guard?.pose, robot));
    if (other) yield failed("place", `it is where ${other.name} is, or one of them has the wrong pose`);
  }

  function absence(name: string): string {
    const unhosted = hosts.some((host) => host.name === hostOf(fleet, name)) ? NOT_HOSTED : "no answer";
    return problems.find(({ agent }) => agent === name)?.because ?? unhosted;
  }

  function touching(name: string, at: Point | undefined, other: Robot): boolean {
    const otherAt = other.guards[0]?.state.pose;
    const [mine, theirs] = [fleet.vehicles.get(name)?.shape, fleet.vehicles.get(other.name)?.shape];
    return !!at && !!otherAt && !!mine && !!theirs && distanceM(at, otherAt) < mine.radiusM + theirs.radiusM;
  }

  function link({ leader, members, roundTripMs, loss }: AgentState, operatorMs: number): Check {
    const ms = (value: number) => `${Math.ceil(value)} ms`;
    const teammates = roundTripMs === undefined ? "" : `, ${ms(roundTripMs)} to teammates with ${percent(loss)} lost`;
    const detail = `round trip ${ms(operatorMs)} to here${teammates}`;
    if (members.length > 1 && (leader === undefined || leaders.size > 1)) {
      return failed("link", `${detail}, but the team has not agreed on a leader`);
    }
    if (Math.max(operatorMs, roundTripMs ?? 0) > LEASE_MS + fleet.blackoutMs) {
      return failed("link", `${detail}, which is too slow to keep a lease`);
    }
    return (loss > POOR_LOSS ? warning : ok)("link", detail);
  }

  // A process that has restarted has answered twice, and records once.
  const states = new Map(answers.map(({ name, state }) => [`${state.part} ${name}`, state]));
  const recordings = [...states.values()]
    .flatMap((state) => (state.part === "host" ? [] : (state.checks ?? [])))
    .filter(({ disk }) => disk);
  return robots.flatMap((robot) =>
    [...checksOf(robot)].map((check) => ({ robot: robot.name, ...besideOthers(check, recordings) })),
  );
}

export const percent = (fraction: number): string => `${Math.round(fraction * 100)}%`;
