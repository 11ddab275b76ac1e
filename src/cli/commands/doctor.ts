import { Argument, type Command } from "commander";
import { listOf } from "../../model/names.js";
import { examineBroker } from "../../runtime/doctor/broker.js";
import { found, type Requirement } from "../../runtime/doctor/requirement.js";
import { examineGazebo, examineRos } from "../../runtime/doctor/ros.js";
import { loadFleet } from "../../runtime/load-fleet.js";
import { EXIT, paintFor, printable, printJson, printLines } from "../../runtime/output.js";
import { withExamples } from "../options.js";

/** The ways of running, each with the others that it needs. */
const WAYS = {
  // On a Node.js that is too old, every command stops before it gets here, with the fix.
  desk: { title: "At a desk", needs: [], examine: () => [found("Node.js", process.versions.node)] },
  broker: { title: "Agents over MQTT", needs: ["desk"], examine: examineBroker },
  ros: { title: "Vehicles and agents on ROS 2", needs: ["desk"], examine: examineRos },
  gazebo: { title: "In Gazebo", needs: ["desk", "ros"], examine: examineGazebo },
} as const;
type Way = keyof typeof WAYS;
const ALL = Object.keys(WAYS) as Way[];

export function define(command: Command): void {
  withExamples(command, ["muster doctor", "muster doctor gazebo", "muster doctor ros broker --fleet lab.yaml"])
    .addArgument(new Argument("[ways...]", "the ways of running that must work (default: look at all)").choices(ALL))
    .option("--fleet <file>", "also try its broker, and look for the messages that its vehicles need")
    .option("--json", "print each requirement as a line of JSON")
    .addHelpText("after", "\nExit status: 1 if a way that you named lacks something.")
    .action(doctor);
}

async function doctor(named: Way[], options: { fleet?: string; json?: boolean }): Promise<void> {
  const fleet = options.fleet === undefined ? undefined : loadFleet(options.fleet);
  const wanted = new Set(named.length > 0 ? named.flatMap((way) => [...WAYS[way].needs, way]) : ALL);
  const ready = new Set<Way>();
  for (const way of ALL.filter((each) => wanted.has(each))) {
    const requirements = await WAYS[way].examine(fleet);
    if (requirements.every(({ ok }) => ok) && WAYS[way].needs.every((other) => ready.has(other))) ready.add(way);
    if (options.json) for (const requirement of requirements) printJson({ way, ...requirement });
    else printLines([WAYS[way].title, ...requirements.flatMap(describe), ""]);
  }
  if (!options.json) printLines([`Ready: ${listOf([...ready]) || "nothing"}.`]);
  process.exitCode = named.every((way) => ready.has(way)) ? EXIT.success : EXIT.failure;
}

function describe({ what, ok, detail, fix }: Requirement): string[] {
  const verdict = ok ? paintFor("stdout")("green", "ok     ") : paintFor("stdout")("red", "MISSING");
  return [`  ${verdict}  ${what}: ${printable(detail)}`, ...(fix === undefined ? [] : [`           ${fix}`])];
}
