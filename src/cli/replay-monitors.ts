/** `muster replay --monitors`: which events an edited fleet file would have raised in a recorded flight. */
import { isDeepStrictEqual } from "node:util";
import { formatTime } from "../analysis/narration/phrases.js";
import type { Fleet } from "../model/fleet.js";
import { counted, listOf } from "../model/names.js";
import { type Bag, openBag } from "../record/bag.js";
import { BagError } from "../record/error.js";
import { runMonitors, type Source, type Watched } from "../record/monitors.js";
import { readMessages } from "../record/storage/bag-reader.js";
import { DiagnosticsError, InputError } from "../runtime/errors.js";
import { compileWith, load } from "../runtime/load.js";
import { print, printable, printJson, printNotes } from "../runtime/output.js";
import { printProblems } from "../runtime/problems.js";

interface Options {
  readonly fleet: string;
  readonly mission?: string;
  readonly json?: boolean;
}

export function replayMonitors(path: string, { fleet: fleetPath, mission, json }: Options): void {
  const bag = mission === undefined ? missionBag(path) : undefined;
  const notes = new Set<string>();
  const source: Source = (wants) => readMessages(path, { wants, note: (text) => notes.add(text) });
  const compiled = bag
    ? compileWith(bag.sources, fleetPath)
    : load({ mission: mission!, fleet: fleetPath, rehearsal: true });
  if (!compiled.mission) throw new DiagnosticsError(compiled.diagnostics);
  printProblems(compiled.diagnostics, "stderr");

  const run = (fleet: Fleet | undefined) => (fleet ? runMonitors(source, fleet, bag?.world === "embedded") : []);
  const [now, then] = [run(compiled.fleet), run(bag?.fleet)];
  if (now.length === 0) throw new InputError(`${fleetPath} gives this mission's vehicles no monitors.`);
  const [first] = source(() => true);
  const originUs = bag?.originUs ?? first?.timeUs ?? 0;
  const timed = (watched: Watched | undefined) =>
    watched?.reports.map(({ timeUs, ...what }) => ({ t: (timeUs - originUs) / 1e6, ...what }));
  const rows = now.map((watched) => {
    const { agent, event, topic, messages } = watched;
    const before = then.find((each) => each.agent === agent && each.event === event);
    return { agent, event, topic, messages, raised: timed(watched)!, raisedBefore: timed(before) };
  });
  printNotes({ notes: [...notes] });
  if (json) return rows.forEach(printJson);
  const when = (reports: (typeof rows)[number]["raised"]) =>
    listOf(reports.map(({ t, is }) => `${is === undefined ? "" : `${is ?? "unknown"} `}at ${formatTime(t)}`)) ||
    "never";
  for (const { agent, event, topic, messages, raised, raisedBefore } of rows) {
    const was = raisedBefore && (isDeepStrictEqual(raised, raisedBefore) ? "unchanged" : `was ${when(raisedBefore)}`);
    const basis = messages > 0 ? `${counted(messages, "message")} of ${topic}` : `the bag has nothing on ${topic}`;
    print(printable(`${agent}  ${event}: ${when(raised)}${was ? `; ${was}` : ""} (${basis})\n`));
  }
}

function missionBag(path: string): Bag {
  try {
    return openBag(path);
  } catch (error) {
    if (!(error instanceof BagError) || !error.foreign) throw error;
    throw new InputError(`${path} has no Muster mission in it. Name one with --mission.`);
  }
}
