/** Prepares a mission's world in Gazebo, and directs its run there. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { Narrator } from "../analysis/narration/narrator.js";
import { listOf } from "../model/names.js";
import type { TraceEvent, Verdict } from "../protocol/trace.js";
import { Director, type Sighting } from "../ros/gazebo/director.js";
import { inGazebo } from "../ros/gazebo/fleet.js";
import { bridgeFor, worldFor } from "../ros/gazebo/world.js";
import { token } from "../ros/graph.js";
import { attempt } from "./errors.js";
import { load, loadRehearsal } from "./load.js";
import { paintFor, printError, printJson, printLines } from "./output.js";

export interface Outputs {
  readonly trace?: string;
  readonly poses?: string;
  readonly json?: boolean;
}

function save(path: string, text: string): string {
  attempt(`write ${path}`, () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  });
  return path;
}

/** Writes the world and the bridge's settings, and says what a launch file must start. */
export function prepare(missionPath: string, fleetPath: string, out: string) {
  const { mission, fleet } = loadRehearsal(missionPath, { fleet: fleetPath });
  const { gazeboWorld, vehicles } = fleet!;
  return {
    world: save(resolve(out, "world.sdf"), worldFor(fleet!)),
    bridge: save(resolve(out, "bridge.yaml"), JSON.stringify(bridgeFor(fleet!), null, 2)),
    // The world is written anew elsewhere, and must still find the meshes beside it.
    resources: gazeboWorld === undefined ? "" : resolve(dirname(gazeboWorld)),
    vehicles: [...vehicles.keys()],
    agents: [...mission.agents.keys()],
  };
}

const POSES_HEADER = "t,sim_s,vehicle,x,y,z,yaw\n";

function poseRow({ t, stampMs, vehicle, x, y, z, yawRad }: Sighting): string {
  const fixed = (...values: number[]) => values.map((value) => value.toFixed(3));
  return `${[...fixed(t, stampMs / 1000), token(vehicle), ...fixed(x, y, z, yawRad)].join()}\n`;
}

/** Gives the order, and narrates the run until the vehicles are parked. */
export async function direct(
  missionPath: string,
  fleetPath: string,
  outputs: Outputs,
  stopped: AbortSignal,
): Promise<Verdict | undefined> {
  const { mission, fleet } = load({ mission: missionPath, fleet: fleetPath, rehearsal: true });
  const events: TraceEvent[] = [];
  const poses: string[] = [];
  const saveOutputs = () => {
    const lines = events.toSorted((a, b) => a.t - b.t).map((event) => `${JSON.stringify(event)}\n`);
    if (outputs.trace !== undefined) save(outputs.trace, lines.join(""));
    if (outputs.poses !== undefined) save(outputs.poses, POSES_HEADER + poses.join(""));
  };
  // A path that cannot be written is better found now than after the flight.
  saveOutputs();

  const say = (...lines: string[]) =>
    outputs.json ? lines.forEach((line) => printError(`${line}\n`)) : printLines(lines);
  const narrator = new Narrator(mission, paintFor(outputs.json ? "stderr" : "stdout"));
  const director = await Director.open(mission, inGazebo(fleet!));
  director.trace$.subscribe((event) => {
    events.push(event);
    const lines = narrator.tell(event);
    if (outputs.json) printJson(event);
    else printLines(lines);
  });
  if (outputs.poses !== undefined) director.sightings$.subscribe((sighting) => poses.push(poseRow(sighting)));
  try {
    say("Waiting for Gazebo, the vehicles and the agents.");
    await director.giveOrder(stopped);
    await director.untilOver(stopped);
    const moving = await director.untilParked(stopped);
    if (moving.length > 0) say(`Still not parked: ${listOf(moving)}.`);
  } catch (error) {
    if (!stopped.aborted) throw error;
  } finally {
    await director.close();
    saveOutputs();
  }
  say(...narrator.conclude());
  return events.find((event) => event.kind === "finished")?.result;
}
