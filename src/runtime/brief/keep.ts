/** Adds a finished mission to a library. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describeCondition } from "../../briefing/conditions.js";
import { keepAsCase, type KeepOptions } from "../../briefing/keep.js";
import { CASES } from "../../briefing/model.js";
import { MISSION_FILE } from "../../language/mission/file.js";
import type { Sources } from "../../language/sources.js";
import { listOf } from "../../model/names.js";
import { openBag } from "../../record/bag.js";
import { DiagnosticsError, InputError } from "../errors.js";
import { load } from "../load.js";
import { print, printJson } from "../output.js";
import { fileIn } from "../read.js";
import { writeNew } from "../write.js";
import { keptFolder, loadLibrary } from "./library.js";

export function keep(named: string | undefined, finished: string, options: KeepOptions, json = false): void {
  const path = fileIn(named ?? CASES, CASES);
  const kept = keepAsCase(loadLibrary(path), sourcesOf(finished), options);
  if ("diagnostics" in kept) throw new DiagnosticsError(kept.diagnostics);
  const folder = join(keptFolder(path), options.name);
  const files = writeNew(new Map([...kept.folder].map(([name, text]) => [join(folder, name), text])));
  const when = [...kept.when].map(([question, condition]) => describeCondition(question, condition));
  if (json) printJson({ kind: "kept", case: options.name, when, files });
  else print(`Kept ${options.name} in ${folder}, for when ${listOf(when, "and", Infinity)}.\n`);
}

function sourcesOf(path: string): Sources {
  const mission = fileIn(path, MISSION_FILE);
  if (/\.ya?ml$/i.test(mission) && (mission === path || existsSync(mission)))
    return load({ mission, toRun: false, rehearsal: true }).sources;
  const bag = openBag(path);
  for (const entry of bag.read(["event"])) {
    if (entry.kind === "event" && entry.event.kind === "finished" && entry.event.result === "success")
      return bag.sources;
  }
  throw new InputError(`The mission in ${path} did not succeed. To keep it all the same, name its mission file.`);
}
