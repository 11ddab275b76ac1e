/** `muster replay --monitors`: which events an edited fleet file would have raised in a recorded flight. */
import type { Fleet } from "../../model/fleet.js";
import { type Bag, openBag } from "../../record/bag.js";
import { BagError } from "../../record/error.js";
import { runMonitors, type Source, type Watched } from "../../record/monitors.js";
import { readMessages } from "../../record/storage/bag-reader.js";
import { DiagnosticsError, InputError } from "../errors.js";
import { compileWith, load } from "../load.js";
import { printProblems } from "../problems.js";

export function replayMonitors(path: string, fleetPath: string, mission: string | undefined) {
  const bag = mission === undefined ? missionBag(path) : undefined;
  const notes = new Set<string>();
  const source: Source = (wants) => readMessages(path, { wants, note: (text) => notes.add(text) });
  const compiled = bag
    ? compileWith(bag.sources, fleetPath)
    : load({ mission: mission!, fleet: fleetPath, rehearsal: true });
  if (!compiled.mission) throw new DiagnosticsError(compiled.diagnostics);
  printProblems(compiled.diagnostics);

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
  return { rows, notes: [...notes] };
}

function missionBag(path: string): Bag {
  try {
    return openBag(path);
  } catch (error) {
    if (!(error instanceof BagError) || !error.foreign) throw error;
    throw new InputError(`${path} has no Muster mission in it. Name one with --mission.`);
  }
}
