import { type Command, Option } from "commander";
import { EXPORT_FORMATS, exportBag } from "../../runtime/bags/export.js";
import { withWriting, withExamples } from "../options.js";

export function define(command: Command): void {
  withExamples(command, ["muster export flight --out tables", "muster export flight --out figures --format svg"])
    .argument("<bag>", "a bag's folder, or its file")
    .requiredOption("--out <folder>", "where to write the files")
    .addOption(
      new Option("--format <format>", "write only this (default: all that the bag allows)").choices(EXPORT_FORMATS),
    );
  withWriting(command).action(exportBag);
}
