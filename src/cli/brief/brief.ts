/** Holds a briefing, and writes its mission. */
import { join } from "node:path";
import { compose } from "../../briefing/compose.js";
import { Conversation } from "../../briefing/conversation.js";
import { MISSION } from "../../briefing/folder.js";
import { answerLines, type Briefed } from "../../briefing/record.js";
import type { Diagnostic } from "../../language/diagnostics.js";
import { listOf } from "../../language/names.js";
import { DiagnosticsError } from "../errors.js";
import { EXIT, forShell } from "../habits.js";
import { refuseTaken, writeNew } from "../new-files.js";
import type { Reaching } from "../operator/connect.js";
import { loadFleet } from "../operator/files.js";
import { printableLine, print, printError, printJson } from "../output.js";
import { printProblems } from "../problems.js";
import { readText } from "../read.js";
import { chooseLibrary, loadLibrary } from "./library.js";
import { openTerminal } from "./terminal.js";

export interface Briefs extends Reaching {
  readonly out: string;
  readonly listen?: boolean;
  readonly fleet?: string;
  readonly json?: boolean;
}

interface Written {
  readonly cases: readonly string[];
  readonly files: readonly string[];
  readonly warnings: readonly Diagnostic[];
}

/** Gives the exit status. */
export async function brief(named: string | undefined, options: Briefs): Promise<number> {
  const library = loadLibrary(chooseLibrary(named));
  // Before the first question, so that nobody answers for nothing.
  refuseTaken([join(options.out, MISSION)]);
  const fleet = options.fleet === undefined ? undefined : loadFleet(options.fleet);
  const consult = fleet && (await import("./informants.js")).informantsOf(fleet, options);
  const terminal = openTerminal(options.json);
  const conversation = new Conversation(library, { ...terminal, consult }, options.listen);
  const standing = await conversation.run().finally(terminal.close);
  const { answers } = conversation.briefing;

  let written: Written | undefined;
  try {
    if (standing.kind !== "settled") {
      printError(
        `${printableLine(standing.kind === "no-fit" ? standing.why : `The briefing ended with a question open: ${standing.question.ask}`)}\n`,
      );
      return standing.kind === "no-fit" ? EXIT.failure : EXIT.noVerdict;
    }
    written = writeMission({ cases: standing.cases, answers }, options);
    announce(written, options);
    return EXIT.success;
  } finally {
    const again = answerLines(answers).map((line) => `  ${line}\n`);
    if (!written && again.length > 0)
      printError(`No mission was written. These lines give the same answers again:\n${again.join("")}`);
  }
}

function writeMission(briefed: Briefed, { out }: Briefs): Written {
  const { folder, diagnostics } = compose(briefed, { read: readText, out });
  if (!folder) throw new DiagnosticsError(diagnostics);
  const files = writeNew(new Map([...folder].map(([path, text]) => [join(out, path), text])));
  return { cases: briefed.cases.map(({ name }) => name), files, warnings: diagnostics };
}

function announce({ cases, files, warnings }: Written, { out, json }: Briefs): void {
  printProblems(warnings, "stderr");
  if (json) return printJson({ kind: "composed", cases, files });
  const scenario = warnings.some(({ code }) => code === "unknown-event") ? " --scenario FILE" : "";
  print(`Wrote ${listOf(files)}, from ${listOf(cases)}.\nRehearse it: muster run ${forShell(out)}${scenario}\n`);
}
