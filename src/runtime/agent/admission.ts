/** What a recruit or a proxy makes sure of before it goes on the team's radio, where no preflight check may see it. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Heard } from "../../operator/caller.js";
import { judge, REST } from "../../operator/preflight.js";
import { from, rollCall } from "../../operator/roll-call.js";
import { editionOf, type Team } from "../../operator/team.js";
import type { Notice } from "../../radio/station.js";
import { InputError } from "../errors.js";
import { openControl } from "../operator/connect.js";
import type { AgentConfig } from "./config.js";

const AGAIN_MS = 500;

function obstacle(
  { self, mission, fleet, world, founding }: AgentConfig,
  team: Team,
  answers: readonly Heard[],
): string | undefined {
  const teammates = from("agent", answers).filter(({ name }) => name !== self);
  const founder = teammates.find(({ state }) => !state.recruit)?.state;
  const [{ state: teammate } = {}] = teammates;
  if (!teammate) return "no agent of the team answers. Are they running, with this team name, radio and key?";
  if (from("agent", answers).length > teammates.length) return `the team already has an agent called ${self}`;
  if (teammate.world !== world)
    return `the team's world is ${teammate.world}, and that of its own fleet file is ${world}`;
  if (teammates.some(({ state }) => state.closed))
    return "a learned rule has answered for a person, so the team admits no recruit until its next run";
  // Vehicles keep clear only of those that their own fleet file lists.
  if (fleet.vehicles.get(self)!.kind !== "station" && founding !== (founder?.edition ?? founding))
    return "it has a vehicle, so its mission and fleet file must be the very ones that the team has";
  const findings = judge(rollCall(team, answers, [self]), answers, { edition: editionOf(mission, fleet), fleet });
  // A recruit's agent may restart while its vehicle holds in the air, or while the team is paused.
  const failed = findings.find(
    ({ robot, what, verdict }) => robot === self && what !== "agent" && what !== REST && verdict === "failed",
  );
  return failed && `its ${failed.what} fails the preflight check: ${failed.detail}`;
}

/** False if it was stopped first. */
export async function awaitAdmission(config: AgentConfig, stopped: AbortSignal, notice: Notice): Promise<boolean> {
  const control = await openControl(config.written, { simulated: config.simulated, timeout: 4 * AGAIN_MS });
  try {
    for (let told: string | undefined; !stopped.aborted; await sleep(AGAIN_MS)) {
      const judged = (answers: readonly Heard[]) => obstacle(config, control.team, answers);
      const why = judged(await control.survey({ inspect: true }, (answers) => judged(answers) === undefined));
      if (why === undefined) return true;
      if (why !== told) notice(`waits to join: ${why}`);
      told = why;
    }
    return false;
  } finally {
    await control.close();
  }
}

/** The team takes a second copy for a restart and shuts the first out, and a proxy has no vehicle to tie it to one machine. */
export async function refuseCopy({ self, written, fleet }: AgentConfig): Promise<void> {
  // Peers on DDS must first discover each other.
  const control = await openControl(written, { timeout: (fleet.radio.kind === "dds" ? 4 : 2) * AGAIN_MS });
  const isTaken = (answers: readonly Heard[]) => from("agent", answers).some(({ name }) => name === self);
  try {
    if (isTaken(await control.survey({}, isTaken)))
      throw new InputError(`The team already has an agent called ${self}. Use that one, or stop it first.`);
  } finally {
    await control.close();
  }
}
