/** Writes a command's files, and none over one that exists unless it is told to. */
import { appendFileSync, existsSync, lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { listOf } from "../model/names.js";
import { attempt, cannot, InputError } from "./errors.js";
import { printJson, printLines } from "./output.js";

const BATCH_LENGTH = 65_536;

export interface WriteOptions {
  readonly out: string;
  readonly force?: boolean;
  readonly json?: boolean;
}

/** Prints the path of each file that `draft` has written. */
export function writeFiles(options: WriteOptions, draft: (files: Drafts) => void): void {
  const files = new Drafts(options);
  try {
    draft(files);
    const written = files.publish();
    if (options.json) printJson({ files: written });
    else printLines(written);
  } catch (error) {
    files.discard();
    throw cannot(`write in ${options.out}`, error);
  }
}

/** Files that take their names only when all are complete, so that a failure leaves the folder as it was. */
export class Drafts {
  private readonly drafts: { path: string; draft: string; pending: string }[] = [];

  constructor(private readonly options: WriteOptions) {}

  open(name: string): (text: string) => void {
    const { out, force } = this.options;
    const [path, draft] = [join(out, name), join(out, `.${name}.${process.pid}`)];
    if (!force && existsSync(path)) throw new InputError(`${path} exists. --force replaces it.`);
    mkdirSync(out, { recursive: true });
    writeFileSync(draft, "");
    const file = { path, draft, pending: "" };
    this.drafts.push(file);
    return (text) => {
      file.pending += text;
      if (file.pending.length < BATCH_LENGTH) return;
      appendFileSync(draft, file.pending);
      file.pending = "";
    };
  }

  publish(): string[] {
    for (const { draft, pending } of this.drafts) appendFileSync(draft, pending);
    for (const { draft, path } of this.drafts) renameSync(draft, path);
    return this.drafts.map(({ path }) => path);
  }

  discard(): void {
    for (const { draft } of this.drafts) rmSync(draft, { force: true });
  }
}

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
    attempt(`write ${path}`, () => mkdirSync(dirname(path), { recursive: true }));
    createFile(path, text);
  }
  return [...files.keys()];
}

export function createFile(path: string, text: string, mode?: number): void {
  attempt(`write ${path}`, () => writeFileSync(path, text, { flag: "wx", mode }));
}

/** Creates the file, and gives a function that adds to it. */
export function appendingTo(path: string): (text: string) => void {
  createFile(path, "");
  return (text) => attempt(`write ${path}`, () => appendFileSync(path, text));
}
