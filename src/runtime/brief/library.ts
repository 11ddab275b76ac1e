/** Libraries of cases from the disk. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { CASES, type Library } from "../../briefing/model.js";
import { compileLibrary } from "../../briefing/library.js";
import { packagePath } from "../../installation.js";
import { attempt, DiagnosticsError } from "../errors.js";
import { printError } from "../output.js";
import { printProblems } from "../problems.js";
import { fileIn, readText } from "../read.js";

/** The library that was named, or the one in this folder, or else the one that ships. */
export function chooseLibrary(named: string | undefined): string {
  if (named !== undefined || existsSync(CASES)) return fileIn(named ?? CASES, CASES);
  printError(`There is no ${CASES} here, so these are the cases that come with Muster.\n`);
  return packagePath("recipes", CASES);
}

/** Each kept case has a folder in here, so that keeping one never rewrites a file that people edit. */
export const keptFolder = (library: string): string => `${library.replace(/\.ya?ml$/i, "")}.kept`;

export function loadLibrary(path: string): Library {
  const kept = keptFolder(path);
  const names = existsSync(kept) ? attempt(`read ${kept}`, () => readdirSync(kept).sort()) : [];
  const paths = names.map((name) => join(kept, name, CASES)).filter((file) => existsSync(file));
  const { library, diagnostics } = compileLibrary([path, ...paths], readText, existsSync);
  if (!library) throw new DiagnosticsError(diagnostics);
  printProblems(diagnostics);
  return library;
}
