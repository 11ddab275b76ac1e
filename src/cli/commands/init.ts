import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { packagePath } from "../../installation.js";
import { MISSION_FILE } from "../../language/mission/file.js";
import { FILE_KINDS } from "../../language/schemas.js";
import { writeNew } from "../../runtime/new-files.js";
import { forShell, print, printJson } from "../../runtime/output.js";
import { withExamples } from "../options.js";
import { schemaText } from "./schema.js";

export function define(command: Command): void {
  withExamples(command, ["muster init survey"])
    .argument("[folder]", "where to write it; no file is ever overwritten", ".")
    .option("--json", "print the list of files as JSON")
    .action((folder: string, { json }: { json?: boolean }) => {
      const files = writeNew(new Map(starterFiles().map(([name, text]) => [join(folder, name), text])));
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
