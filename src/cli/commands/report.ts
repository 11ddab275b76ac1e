import type { Command } from "commander";
import { basename, resolve } from "node:path";
import { withExamples } from "../habits.js";
import { printError } from "../output.js";
import { printNotes } from "../reading.js";
import { writeReport } from "../report.js";

export function define(command: Command): void {
  withExamples(command, ["muster run --record flight", "muster report flight --out flight.html"])
    .argument("<bag>", "a recorded mission")
    .option("--out <file>", "the page to write (default: the bag's name with .html, in this folder)")
    .action((bag: string, { out = `${basename(resolve(bag))}.html` }: { out?: string }) => {
      printNotes(writeReport(bag, out));
      printError(`Wrote ${out}\n`);
    });
}
