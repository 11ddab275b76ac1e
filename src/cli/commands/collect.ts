import type { Command } from "commander";
import { MISSION_FILE } from "../../language/mission/file.js";
import { counted, listOf, quote } from "../../model/names.js";
import { join } from "../../record/join.js";
import { type Run, runsOf, wasStarted } from "../../record/parts.js";
import { BagWriter } from "../../record/storage/bag-writer.js";
import { partsIn, sourcesOf } from "../../runtime/bags/collect.js";
import { stampForName } from "../../runtime/bags/live.js";
import { InputError } from "../../runtime/errors.js";
import { namedFleet } from "../../runtime/load-fleet.js";
import { EXIT, forShell, printable, printJson, printLines, warn } from "../../runtime/output.js";
import { withExamples } from "../options.js";

interface Options {
  readonly fleet?: string;
  readonly mission: string;
  readonly out?: string;
  readonly run?: string;
  readonly list?: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  withExamples(command, [
    "muster collect --fleet lab.yaml --out flight",
    "muster collect --fleet lab.yaml --list",
    "muster collect /media/sd-card/bags pi@heron.local:bags --out flight",
  ])
    .argument("[sources...]", "bags, folders of bags, or HOST:FOLDER to fetch over SSH")
    .option("--fleet <file>", "also take what its vehicles' hosts, and this machine, recorded by default")
    .option("--mission <file>", "the mission, whose fleet is taken if no source is named", MISSION_FILE)
    .option("--out <folder>", "the new bag (default: muster_DATE)")
    .option("--run <id>", "which run to join (default: the latest that was started)")
    .option("--list", "list the runs, and join none")
    .option("--json", "print the run that was joined, or each that is listed, as a line of JSON")
    .action(collect);
}

async function collect(given: string[], options: Options): Promise<void> {
  const fleet = options.fleet ?? (given.length === 0 ? namedFleet(options.mission) : undefined);
  const sources = [...given, ...(fleet === undefined ? [] : sourcesOf(options.mission, fleet))];
  if (given.length === 0 && fleet === undefined) throw new InputError("Name the recordings, or give --fleet.");
  const parts = await partsIn(sources);
  const runs = runsOf(parts);
  if (sources.length === 0)
    throw new InputError(
      'The fleet names no "host", and nothing was recorded here by default. Name the folder that --record was given.',
    );
  if (runs.length === 0) throw new InputError(`There is no agent's recording in ${listOf(sources, "or")}.`);
  if (options.list && options.json) return runs.map(summaryOf).forEach(printJson);
  if (options.list) return printLines(runs.map(describe).map(printable));
  const run =
    options.run === undefined ? (runs.findLast(wasStarted) ?? runs.at(-1)!) : runs.find(({ id }) => id === options.run);
  if (!run) throw new InputError(`There is no run ${quote(options.run!)}. --list shows those that there are.`);

  const folder = options.out ?? `muster_${stampForName(new Date(run.beganUs / 1000))}`;
  const out = new BagWriter(folder, { warn });
  try {
    const joined = join(run, parts, out);
    const others = runs.length > 1 ? [`--list shows ${counted(runs.length - 1, "other run")}.`] : [];
    const lines = [`Joined ${counted(joined.parts.length, "recording")} in ${forShell(folder)}: ${describe(run)}.`];
    const clocks = joined.errorUs === 0 ? ["They share one clock, so there is no offset."] : [];
    if (options.json)
      printJson({ ...summaryOf(run), bag: folder, recordings: joined.parts.length, notes: joined.notes });
    else printLines([...lines, ...clocks, ...joined.notes, ...others].map(printable));
  } finally {
    await out.close();
  }
  if (!out.whole) process.exitCode = EXIT.failure;
}

function summaryOf(run: Run) {
  const agents = [...new Set(run.parts.map(({ name }) => name))].sort();
  return { run: run.id, began: new Date(run.beganUs / 1000), agents, started: wasStarted(run) };
}

function describe(run: Run): string {
  const { began, agents, started } = summaryOf(run);
  const idle = started ? "" : ", never started";
  return `run ${run.id} of ${began.toISOString().slice(0, 19).replace("T", " ")} UTC, by ${listOf(agents)}${idle}`;
}
