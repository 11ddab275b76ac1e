import type { Command } from "commander";
import { Narrator } from "../../analysis/narration/narrator.js";
import { formatTime } from "../../analysis/narration/phrases.js";
import { unscriptedOutputs } from "../../analysis/unscripted.js";
import { compile } from "../../language/compile.js";
import { MISSION_FILE } from "../../language/mission/file.js";
import { formatDuration } from "../../model/units.js";
import type { TraceEvent } from "../../protocol/trace.js";
import { unreadFleet } from "../../runtime/load-fleet.js";
import { chooseMission, loadRehearsal, type WorldOptions } from "../../runtime/load.js";
import { EXIT, LinePrinter, paintFor, print, printError } from "../../runtime/output.js";
import { worldOf } from "../../runtime/world.js";
import type { Field, RunOptions } from "../../sim/run.js";
import { simulate } from "../../sim/simulate.js";
import { wholeNumber, withExamples, withWorld } from "../options.js";

interface Options extends WorldOptions {
  readonly seed: number;
  readonly json?: boolean;
  readonly traceLink?: boolean;
  readonly record?: string;
  readonly report?: boolean;
}

export function define(command: Command): void {
  withExamples(withWorld(command), [
    "muster run",
    "muster run mission.yaml --scenario drone-lost.scenario.yaml --seed 7",
    "muster run mission.yaml --fleet fleet.yaml --json > trace.jsonl",
  ])
    .argument("[mission]", `a mission file, or its folder (default: ${MISSION_FILE}, or else the river crossing)`)
    .option("--seed <number>", "the same seed gives the same run", wholeNumber(0), 1)
    .option("--json", "print the trace, one JSON object a line")
    .option("--trace-link", "with --json, also trace heartbeats, acknowledgements and repeats")
    .option("--record <folder>", "write a rosbag2 bag in this new folder")
    .option("--report", "also write a report of the run, in a temporary folder")
    .addHelpText("after", "\nExit status: 0 success, 1 failure, 2 wrong input, 3 no verdict.")
    .action(run);
}

async function run(missionPath: string | undefined, options: Options): Promise<void> {
  const { seed, json, traceLink } = options;
  const loaded = loadRehearsal(chooseMission(missionPath), options);
  for (const warning of unscriptedOutputs(loaded)) printError(`${warning}\n`);
  const narrator = new Narrator(loaded.mission, paintFor(json ? "stderr" : "stdout"));
  const out = new LinePrinter();
  const embedded = worldOf(loaded);
  let field: Field | undefined;
  // A vehicle that never takes a step has no line of the trace to give its reason in.
  const accountedFor = new Set<string>();
  function tellUnfit(agent: string): void {
    const because = accountedFor.has(agent) ? undefined : field?.status?.(agent)?.unfit;
    if (because === undefined) return;
    accountedFor.add(agent);
    if (json) printError(`${agent} is unfit to work: ${because}.\n`);
    else out.line(`${agent} is unfit to work: ${because}.`);
  }
  function onEvent(event: TraceEvent): void {
    if (event.kind === "started") accountedFor.add(event.agent);
    if (event.kind === "elected") for (const agent of loaded.mission.agents.keys()) tellUnfit(agent);
    if (event.kind === "unlearned") event.who.forEach(tellUnfit);
    if (json) narrator.note(event);
    for (const line of json ? [JSON.stringify(event)] : narrator.tell(event)) out.line(line);
  }

  const build: RunOptions["field"] = (time) => (field = embedded.field?.(time));
  const world = { ...embedded, field: embedded.field && build, seed, traceLink: json && traceLink, onEvent };
  const report = options.report
    ? (await import("../../runtime/bags/report.js")).reportOfRun(options.record)
    : undefined;
  const record = report?.bag ?? options.record;
  const recording =
    record === undefined
      ? undefined
      : (await import("../../runtime/bags/simulated.js")).recordRun(record, loaded, world);
  try {
    const { verdict, endMs } = simulate(recording?.options ?? world);
    process.exitCode = EXIT[verdict ?? "noVerdict"];
    const { limitMs } = loaded.scenario;
    const stopped =
      endMs >= limitMs
        ? `within the limit of ${formatDuration(limitMs)}`
        : `and cannot go on after ${formatTime(endMs / 1000)}`;
    if (!json) for (const line of ["", ...narrator.conclude(stopped)]) out.line(line);
    else if (!verdict) {
      out.flush();
      printError(`${narrator.conclude(stopped).join("\n")}\n`);
    }
  } finally {
    recording?.close();
    out.flush();
  }
  if (report) (json ? printError : print)(`\n${report.write()}\n`);
  const unread = process.exitCode === EXIT.success ? undefined : unreadFleet(loaded.sources);
  if (unread) printError(`\nThis run had no fleet. ${unread.advice}\n`);
  // A rehearsal only warns of what keeps real vehicles from starting.
  if (
    loaded.fleet?.real &&
    loaded.diagnostics.length > 0 &&
    !compile({ ...loaded.sources, rehearsal: false }).mission
  ) {
    printError(
      "\nReal vehicles would not start with this fleet file. `muster check` with the same --fleet says why.\n",
    );
  }
}
