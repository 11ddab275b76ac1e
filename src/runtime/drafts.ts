/** Files that take their names only when all are complete, so that a failure leaves the folder as it was. */
import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { cannot, InputError } from "./errors.js";
import { printJson, printLines } from "./output.js";

const BATCH_LENGTH = 65_536;

export interface Drafting {
  readonly out: string;
  readonly force?: boolean;
  readonly json?: boolean;
}

export const withDrafting = (command: Command): Command =>
  command.option("--force", "replace files of the same names").option("--json", "print the list of files as JSON");

/** Prints the path of each file that `draft` has written. */
export function writeFiles(options: Drafting, draft: (files: Drafts) => void): void {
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

export class Drafts {
  private readonly drafts: { path: string; draft: string; pending: string }[] = [];

  constructor(private readonly options: Drafting) {}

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
