import type { Command } from "commander";
import { formatTime } from "../../analysis/narration/phrases.js";
import { reasonsFor } from "../../analysis/why/by-name.js";
import type { Reason } from "../../analysis/why/why.js";
import { openBag } from "../../record/bag.js";
import { paintFor, print, printable, printJson, printNotes } from "../../runtime/output.js";
import { historyIn } from "../../trace/from-bag.js";
import { withExamples } from "../options.js";

export function define(command: Command): void {
  withExamples(command, ["muster why flight Scouting", "muster why flight BackupScouting/SweepingNorth --json"])
    .argument("<bag>", "a bag's folder, or its file")
    .argument("[step]", "a step's name, or the end of its path (default: the mission's goal)")
    .option("--json", "print the reasons, one JSON object a line")
    .action(answer);
}

function answer(path: string, name: string | undefined, { json }: { json?: boolean }): void {
  const bag = openBag(path);
  const history = historyIn(bag);
  printNotes(bag);
  const reasons = reasonsFor(history, name);
  if (json) return reasons.forEach(printJson);
  const paint = paintFor("stdout");
  const lineOf = ({ depth, text, t }: Reason, index: number) => {
    if (depth === 0) return `${index === 0 ? "" : "\n"}${paint("bold", printable(text))}\n`;
    const time = paint("dim", (t === undefined ? "" : formatTime(t)).padStart(10));
    return `${time}${"  ".repeat(depth)}${printable(text)}\n`;
  };
  print(reasons.map(lineOf).join(""));
}
