/** Files that must not take the place of any that exist. */
import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { listOf } from "../model/names.js";
import { attempt, InputError } from "./errors.js";

export function refuseTaken(paths: readonly string[]): void {
  const taken = paths.filter((path) => attempt(`write ${path}`, () => lstatSync(path, { throwIfNoEntry: false })));
  if (taken.length > 0) {
    throw new InputError(`Nothing was written, since that would overwrite ${listOf(taken)}. Name another folder.`);
  }
}

/** Writes none if any exists. Gives their paths. */
export function writeNew(files: ReadonlyMap<string, string>): string[] {
  refuseTaken([...files.keys()]);
  for (const [path, text] of files) {
    attempt(`write ${path}`, () => {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { flag: "wx" });
    });
  }
  return [...files.keys()];
}
