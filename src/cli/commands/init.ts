import { join } from "node:path";
import type { Command } from "commander";
import { MISSION_FILE } from "../../language/mission/file.js";
import { forShell, print, printJson } from "../../runtime/output.js";
import { starterFiles } from "../../runtime/starter.js";
import { writeNew } from "../../runtime/write.js";
import { withExamples } from "../options.js";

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
