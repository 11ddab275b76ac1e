/** Holds a briefing, and writes its mission. */
import { join } from "node:path";
import { compose } from "../../briefing/compose.js";
import { Conversation } from "../../briefing/conversation.js";
import { MISSION } from "../../briefing/folder.js";
import { answerLines, type Briefed } from "../../briefing/record.js";
import { listOf } from "../../language/names.js";
import { DiagnosticsError } from "../errors.js";
import { EXIT, forShell } from "../habits.js";
import { compileFiles, readText } from "../load.js";
import { refuseTaken, writeNew } from "../new-files.js";
import type { Reaching } from "../operator/connect.js";
import { loadFleet } from "../operator/files.js";
import { plain } from "../operator/tables.js";
import { print, printError, printJson } from "../output.js";
import { printProblems } from "../problems.js";
import { chooseLibrary, loadLibrary } from "./library.js";
import { openTerminal } from "./terminal.js";

export interface Briefs extends Reaching {
  readonly out: string;
  readonly listen?: boolean;
  readonly fleet?: string;
  readonly json?: boolean;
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

  let files: string[] | undefined;
  try {
    if (standing.kind !== "settled") {
      printError(
        `${plain(standing.kind === "no-fit" ? standing.why : `The briefing ended with a question open: ${standing.question.ask}`)}\n`,
      );
      return standing.kind === "no-fit" ? EXIT.failure : EXIT.noVerdict;
    }
    files = writeMission({ cases: standing.cases, answers }, options);
    return announce(
      standing.cases.map(({ name }) => name),
      files,
      options,
    );
  } finally {
    const again = answerLines(answers).map((line) => `  ${line}\n`);
    if (!files && again.length > 0)
      printError(`No mission was written. These lines give the same answers again:\n${again.join("")}`);
  }
}

function writeMission(briefed: Briefed, { out }: Briefs): string[] {
  const { folder, diagnostics } = compose(briefed, { read: readText, out });
  if (!folder) throw new DiagnosticsError(diagnostics);
  return writeNew(new Map([...folder].map(([path, text]) => [join(out, path), text])));
}

/** A mission that does not fit the fleet is still written, since either file may be the one to change. */
function announce(cases: readonly string[], files: readonly string[], { out, fleet, json }: Briefs): number {
  const { mission, diagnostics } = compileFiles({ mission: files[0]!, fleet, rehearsal: true });
  if (json) printJson({ kind: "composed", cases, files });
  else print(`Wrote ${listOf(files)}, from ${listOf(cases)}.\n`);
  printProblems(diagnostics, "stderr");
  if (mission && !json)
    print(`Rehearse it: muster run ${forShell(out)}${fleet ? ` --fleet ${forShell(fleet)}` : ""}\n`);
  return mission ? EXIT.success : EXIT.wrongInput;
}
