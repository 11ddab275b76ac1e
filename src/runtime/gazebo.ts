/** Prepares a mission's world in Gazebo, and directs its run there. */
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { Narrator } from "../analysis/narration/narrator.js";
import type { Fleet, Vehicle } from "../model/fleet.js";
import { listOf } from "../model/names.js";
import type { Heard } from "../operator/caller.js";
import { from } from "../operator/roll-call.js";
import type { TraceEvent, Verdict } from "../protocol/trace.js";
import { isDetected, runDetector } from "../ros/gazebo/detector.js";
import { Director, type Sighting, type Tell } from "../ros/gazebo/director.js";
import { expanderFor, inGazebo } from "../ros/gazebo/fleet.js";
import type { Workshop } from "../ros/gazebo/models.js";
import { processesOf } from "../ros/gazebo/processes.js";
import { topicsOf } from "../ros/gazebo/topics.js";
import { bridgeFor, worldFor } from "../ros/gazebo/world.js";
import { token } from "../ros/graph.js";
import { rvizFor } from "../ros/rviz.js";
import { attempt } from "./errors.js";
import { load, loadRehearsal } from "./load.js";
import { withControl } from "./operator/connect.js";
import { paintFor, printError, printJson, printLines, warn } from "./output.js";

const INSPECTION_MS = 2000;

export interface Outputs {
  /** A file that is made as the order is given. */
  readonly ready?: string;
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

/** Where Gazebo finds what a world or a model names by `model://` or `package://`. */
function resourcesOf({ gazeboModels = [], vehicles }: Fleet, folder: string): string[] {
  const models = [...vehicles.values()].flatMap(({ gazebo: { model } = {} }) =>
    model && "file" in model ? [1, 2].map((up) => resolve(folder, model.file, "../".repeat(up))) : [],
  );
  const shares = (process.env.AMENT_PREFIX_PATH?.split(delimiter) ?? []).map((prefix) => join(prefix, "share"));
  return [...new Set([...gazeboModels.map((each) => resolve(each)), ...models, ...shares])];
}

/** Writes the world and the bridge's settings, and says what a launch file must start. */
export function prepare(missionPath: string, fleetPath: string, out: string) {
  const { mission, fleet: written } = loadRehearsal(missionPath, { fleet: fleetPath });
  const fleet = inGazebo(written!);
  const vehicles = [...fleet.vehicles.values()];
  const logsOf = ({ name }: Vehicle) => resolve(out, token(name));
  const shop: Workshop = {
    folder: resolve(dirname(fleetPath)),
    expand: (vehicle) => expanderFor(fleet, vehicle, logsOf(vehicle)),
    save: (name, text) => save(resolve(out, name), text),
    warn,
  };
  for (const logs of vehicles.filter(hasProcesses).map(logsOf))
    attempt(`make ${logs}`, () => mkdirSync(logs, { recursive: true }));
  return {
    world: shop.save("world.sdf", worldFor(fleet, shop)),
    bridge: shop.save("bridge.yaml", JSON.stringify(bridgeFor(fleet, shop), null, 2)),
    rviz: shop.save("muster.rviz", rvizFor(fleet, topicsOf)),
    resources: resourcesOf(fleet, shop.folder),
    folder: shop.folder,
    vehicles: vehicles.map(({ name, gazebo }) => ({ name, simTime: !!gazebo?.keepsDriver && !gazebo.ownPhysics })),
    agents: [...mission.agents.keys()],
    detector: vehicles.some(({ sensors }) => sensors.some(isDetected)),
    processes: vehicles.flatMap((vehicle) => processesOf(vehicle, shop)),
    realStacks: vehicles.some(({ gazebo }) => gazebo?.keepsDriver),
  };
}

const hasProcesses = ({ gazebo }: Vehicle) => !!gazebo && gazebo.processes.length > 0;

export function detect(missionPath: string, fleetPath: string, stopped: AbortSignal): Promise<void> {
  return runDetector(inGazebo(load({ mission: missionPath, fleet: fleetPath, rehearsal: true }).fleet!), stopped);
}

/** A vehicle with a stack or nodes of its own is ready once its guard's checks pass, as in the lab. */
function untilReady(director: Director, fleet: Fleet, stopped: AbortSignal, tell: Tell): Promise<void> {
  const inspected = [...fleet.vehicles.values()].filter((it) => hasProcesses(it) || it.gazebo?.keepsDriver);
  if (inspected.length === 0) return director.untilReady(stopped, tell);
  const faultsIn = (answers: readonly Heard[]) =>
    inspected.flatMap(({ name }) => {
      const checks = from("guard", answers).findLast((heard) => heard.name === name)?.state.checks;
      const failed = checks?.filter(({ verdict, disk }) => verdict === "failed" && !disk);
      return failed?.map(({ what, detail }) => `${name}: ${what}: ${detail}`) ?? `${name}: its guard does not answer`;
    });
  return withControl(fleet, { simulated: true, timeout: INSPECTION_MS }, (control) =>
    director.untilReady(stopped, tell, async () =>
      faultsIn(await control.survey({ inspect: true }, (answers) => faultsIn(answers).length === 0)),
    ),
  );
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
    await untilReady(director, fleet!, stopped, (unready) => say("Still waiting.", ...unready.map((it) => `  ${it}`)));
    if (outputs.ready !== undefined) save(outputs.ready, "");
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
