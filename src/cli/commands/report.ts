import { basename, resolve } from "node:path";
import type { Command } from "commander";
import { writeReport } from "../../runtime/bags/report.js";
import { printError, printJson, printNotes } from "../../runtime/output.js";
import { withExamples } from "../options.js";

export function define(command: Command): void {
  withExamples(command, ["muster run --record flight", "muster report flight --out flight.html"])
    .argument("<bag>", "a recorded mission")
    .option("--out <file>", "the page to write (default: the bag's name with .html, in this folder)")
    .option("--json", "print the page's path as JSON")
    .action((bag: string, { out = `${basename(resolve(bag))}.html`, json }: { out?: string; json?: boolean }) => {
      printNotes(writeReport(bag, out));
      if (json) printJson({ files: [out] });
      else printError(`Wrote ${out}\n`);
    });
}
