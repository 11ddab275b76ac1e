/** Writes a bag's report, and never over a file that is not one. */
import { closeSync, mkdtempSync, openSync, readSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { runModelOf } from "../../trace/from-bag.js";
import { REPORT_OPENING, reportPage } from "../../views/document.js";
import { attempt, InputError } from "../errors.js";
import { forShell } from "../output.js";

/** Gives what a reader must know of the bag. */
export function writeReport(bag: string, out: string): { notes: string[] } {
  attempt(`write ${out}`, () => checkReplaceable(out));
  const runModel = runModelOf(bag);
  const page = reportPage(runModel);
  attempt(`write ${out}`, () => writeFileSync(out, page));
  return { notes: [...runModel.notes] };
}

/** For a run that is about to be recorded in `bag`. `write` gives the words that say where to look. */
export function reportOfRun(record: string | undefined) {
  const folder = attempt(`write ${tmpdir()}`, () => mkdtempSync(join(tmpdir(), "muster-run-")));
  const [bag, out] = [record ?? join(folder, "bag"), join(folder, "report.html")];
  const write = () => {
    writeReport(bag, out);
    // Under an npm script, `muster` need not be on the user's path.
    const muster = process.env["npm_command"] ? `node ${forShell(process.argv[1]!)}` : "muster";
    return `The report is ${out}\nTo go through the run in the console: ${muster} console ${forShell(resolve(bag))}`;
  };
  return { bag, write };
}

function checkReplaceable(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) throw new InputError(`Cannot write ${path}: it is a folder, and --out names a file.`);
  if (!stats?.isFile() || stats.size === 0) return;
  const [descriptor, opening] = [openSync(path, "r"), Buffer.alloc(REPORT_OPENING.length)];
  readSync(descriptor, opening);
  closeSync(descriptor);
  if (opening.toString() !== REPORT_OPENING)
    throw new InputError(`Cannot write ${path}: it exists, and is not an earlier report.`);
}
