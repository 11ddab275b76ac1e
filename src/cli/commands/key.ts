import type { Command } from "commander";
import { newTeamKey } from "../../radio/secrets.js";
import { print, printJson } from "../../runtime/output.js";
import { createFile } from "../../runtime/write.js";
import { withExamples } from "../options.js";

export function define(command: Command): void {
  withExamples(command, ["muster key team.key"])
    .argument("[file]", "where to write it; an existing file is left alone", "team.key")
    .option("--json", "print the file's path as JSON")
    .action((file: string, { json }: { json?: boolean }) => {
      createFile(file, `${newTeamKey()}\n`, 0o600);
      if (json) return printJson({ files: [file] });
      print(
        `Wrote ${file}. Copy it to each robot, keep it out of version control, and name it in the fleet file,\n` +
          "by its path from there:\n\n" +
          `radio:\n  team_key: { file: ${JSON.stringify(file)} }\n`,
      );
    });
}
