import { Argument, type Command } from "commander";
import { FILE_KINDS, type FileKind, jsonSchema, schemaText } from "../../language/schemas.js";
import { print, printJson } from "../../runtime/output.js";
import { withExamples } from "../options.js";

export function define(command: Command): void {
  withExamples(command, ["muster schema mission > mission.schema.json"])
    .addArgument(new Argument("<kind>", "the kind of file").choices(FILE_KINDS))
    .option("--json", "print it on one line")
    .action((kind: FileKind, { json }: { json?: boolean }) => {
      if (json) printJson(jsonSchema(kind));
      else print(schemaText(kind));
    });
}
