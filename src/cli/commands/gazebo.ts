/** The two halves of a launch that need Muster's own files read. Users run the launch files, which run these. */
import { withFleet } from "../fleet-option.js";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { Narrator } from "../../analysis/narration/narrator.js";
import { listOf } from "../../model/names.js";
import type { TraceEvent } from "../../protocol/trace.js";
import { Director, type Sighting } from "../../ros/gazebo/director.js";
import { inGazebo } from "../../ros/gazebo/fleet.js";
import { bridgeFor, worldFor } from "../../ros/gazebo/world.js";
import { token } from "../../ros/graph.js";
import { attempt } from "../../runtime/errors.js";
import { load } from "../../runtime/load.js";
import { EXIT, paintFor, printError, printJson, printLines } from "../../runtime/output.js";
import { printProblems } from "../../runtime/problems.js";
import { withExamples } from "../options.js";
import { untilStopped } from "../stopping.js";

interface Outputs {
  readonly trace?: string;
  readonly poses?: string;
  readonly json?: boolean;
}

export function define(command: Command): void {
  const launch = "ros2 launch muster mission.launch.py mission:=mission.yaml fleet:=fleet.yaml";
  withExamples(command, [launch]);
  const half = (name: string, description: string, options: string) =>
    withExamples(withFleet(command.command(name), "the vehicles to spawn"), [
      `muster gazebo ${name} mission.yaml --fleet fleet.yaml ${options}`,
      launch,
    ])
      .description(description)
      .argument("<mission>", "a mission file, or its folder");
  half("prepare", "Write the world and the bridge's settings, and print as JSON what to start", "--out world")
    .requiredOption("--out <folder>", "where to write them")
    .option("--json", "the same, since it always prints JSON")
    .action((mission: string, { fleet, out }: { fleet: string; out: string }) => prepare(mission, fleet, out));
  half("direct", "Simulate the sensors, give the order, and tell the story until the vehicles are parked", "--json")
    .option("--trace <file>", "write the team's trace here, as JSON lines")
    .option("--poses <file>", "write the poses from Gazebo here, as CSV")
    .option("--json", "print the trace, one JSON object a line")
    .action((mission: string, { fleet, ...outputs }: { fleet: string } & Outputs) =>
      untilStopped((stopped) => direct(mission, fleet, outputs, stopped)),
    );
}

function save(path: string, text: string): string {
  attempt(`write ${path}`, () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  });
  return path;
}

function prepare(missionPath: string, fleetPath: string, out: string): void {
  const { mission, fleet, diagnostics } = load({ mission: missionPath, fleet: fleetPath, rehearsal: true });
  printProblems(diagnostics, "stderr");
  const { gazeboWorld, vehicles } = fleet!;
  printJson({
    world: save(resolve(out, "world.sdf"), worldFor(fleet!)),
    bridge: save(resolve(out, "bridge.yaml"), JSON.stringify(bridgeFor(fleet!), null, 2)),
    // The world is written anew elsewhere, and must still find the meshes beside it.
    resources: gazeboWorld === undefined ? "" : resolve(dirname(gazeboWorld)),
    vehicles: [...vehicles.keys()],
    agents: [...mission.agents.keys()],
  });
}

const POSES_HEADER = "t,sim_s,vehicle,x,y,z,yaw\n";

function poseRow({ t, stampMs, vehicle, x, y, z, yawRad }: Sighting): string {
  const fixed = (...values: number[]) => values.map((value) => value.toFixed(3));
  return `${[...fixed(t, stampMs / 1000), token(vehicle), ...fixed(x, y, z, yawRad)].join()}\n`;
}

async function direct(missionPath: string, fleetPath: string, outputs: Outputs, stopped: AbortSignal): Promise<void> {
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
  const verdict = events.find((event) => event.kind === "finished")?.result;
  process.exitCode = verdict ? EXIT[verdict] : EXIT.noVerdict;
}
