import type { Command } from "commander";
import { lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { packagePath } from "../../installation.js";
import { listOf } from "../../language/names.js";
import { FILE_KINDS } from "../../language/schemas.js";
import { cannot, InputError } from "../errors.js";
import { forShell, withExamples } from "../habits.js";
import { MISSION_FILE } from "../load.js";
import { print, printJson } from "../output.js";
import { schemaText } from "./schema.js";

export function define(command: Command): void {
  withExamples(command, ["muster init survey"])
    .argument("[folder]", "where to write it; no file is ever overwritten", ".")
    .option("--json", "print the list of files as JSON")
    .action((folder: string, { json }: { json?: boolean }) => {
      const files = writeAll(new Map(starterFiles().map(([name, text]) => [join(folder, name), text])));
      if (json) return printJson({ files });
      const [mission, scenario] = [join(folder, MISSION_FILE), files.find((file) => file.endsWith(".scenario.yaml"))!];
      const run = `  muster run ${forShell(mission)}`;
      print(`Wrote:\n${files.map((file) => `  ${file}\n`).join("")}`);
      print(`\nTry it:\n${run}\n${run} --scenario ${forShell(scenario)}\n`);
    });
}

/** The schemas are copied in, so that an editor finds them on any machine that the folder is moved to. */
function starterFiles(): [name: string, text: string][] {
  const starter = packagePath("recipes", "starter");
  const schemaFile = (kind: string) => `.schemas/${kind}.json`;
  const mission = readdirSync(starter).map((name): [string, string] => {
    const kind = FILE_KINDS.find((candidate) => name.endsWith(`${candidate}.yaml`));
    const pointer = kind ? `# yaml-language-server: $schema=./${schemaFile(kind)}\n` : "";
    return [name, pointer + readFileSync(join(starter, name), "utf8")];
  });
  return [...mission, ...FILE_KINDS.map((kind): [string, string] => [schemaFile(kind), schemaText(kind)])];
}

function writeAll(files: ReadonlyMap<string, string>): string[] {
  const paths = [...files.keys()];
  try {
    const taken = paths.filter((path) => lstatSync(path, { throwIfNoEntry: false }));
    if (taken.length > 0) {
      throw new InputError(`Nothing was written, since that would overwrite ${listOf(taken)}. Name another folder.`);
    }
    for (const [path, text] of files) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { flag: "wx" });
    }
    return paths;
  } catch (error) {
    throw cannot(`write ${(error as NodeJS.ErrnoException).path}`, error);
  }
}
