import { join } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { compose } from "../../briefing/compose.js";
import { Conversation } from "../../briefing/conversation.js";
import { answerLines, type Briefed } from "../../briefing/record.js";
import type { Diagnostic } from "../../language/diagnostics.js";
import { MISSION_FILE } from "../../language/mission/file.js";
import { listOf, nameFault } from "../../model/names.js";
import { chooseLibrary, loadLibrary } from "../../runtime/brief/library.js";
import { DiagnosticsError } from "../../runtime/errors.js";
import { loadFleet } from "../../runtime/load-fleet.js";
import type { ConnectOptions } from "../../runtime/operator/connect.js";
import { EXIT, forShell, print, printableLine, printError, printJson } from "../../runtime/output.js";
import { printProblems } from "../../runtime/problems.js";
import { readText } from "../../runtime/read.js";
import { refuseTaken, writeNew } from "../../runtime/write.js";
import { openTerminal } from "../brief-terminal.js";
import { duration, withExamples } from "../options.js";

interface Options extends BriefOptions {
  readonly keep?: string;
  readonly as?: string;
  readonly when?: string[];
}

function caseName(text: string): string {
  const fault = nameFault(text);
  if (fault) throw new InvalidArgumentError(fault);
  return text.normalize("NFC");
}

export function define(command: Command): void {
  withExamples(command, [
    "muster brief --out today",
    "muster brief cases.yaml --listen --fleet lab.yaml < transcript.txt",
    "muster brief --keep flight --as WindyInspection",
  ])
    .argument("[library]", "a library of cases, or its folder (default: cases.yaml, or else the one that ships)")
    .option("--out <folder>", "where to write the mission; no file is ever overwritten", "briefed")
    .option("--listen", "ask nothing, and pass over talk that matches nothing")
    .option("--fleet <file>", "the fleet whose robots, programs and services answer what they can")
    .option("--timeout <duration>", "how long to wait for an agent's answer (default: 5s)", duration)
    .option("--simulated", "the team is in Gazebo, whatever the fleet says")
    .addOption(
      new Option("--keep <mission>", "add a finished mission, or its bag, to the library as a case").conflicts([
        "out",
        "listen",
        "fleet",
      ]),
    )
    .option("--as <name>", "the name of the kept case", caseName)
    .option(
      "--when <text>",
      "when the kept case is right, besides its briefing; repeatable",
      (text, all: string[] = []) => [...all, text],
    )
    .option("--json", "print each question, answer and result as a line of JSON")
    .action(async (library: string | undefined, { keep, as: name, when, ...options }: Options) => {
      if (keep === undefined && (name ?? when) !== undefined) command.error("error: --as and --when go with --keep");
      if (keep === undefined) process.exitCode = await brief(library, options);
      else if (name === undefined) command.error("error: --keep needs --as NAME, for the new case");
      else (await import("../../runtime/brief/keep.js")).keep(library, keep, { name, when: when ?? [] }, options.json);
    });
}

interface BriefOptions extends ConnectOptions {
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

const INTERRUPTIONS = ["SIGINT", "SIGTERM"] as const;

/** Gives the exit status. */
async function brief(named: string | undefined, options: BriefOptions): Promise<number> {
  const library = loadLibrary(chooseLibrary(named));
  // Before the first question, so that nobody answers for nothing.
  refuseTaken([join(options.out, MISSION_FILE)]);
  const fleet = options.fleet === undefined ? undefined : loadFleet(options.fleet);
  const consult = fleet && (await import("../../runtime/brief/polled-sources.js")).pollerOf(fleet, options);
  const terminal = openTerminal(options.json);
  const conversation = new Conversation(library, { ...terminal, consult }, options.listen);
  const { answers } = conversation.briefing;
  // The signal is sent again, so that the shell sees an interrupted command.
  const interrupt = (signal: NodeJS.Signals) => {
    printError("\n");
    giveBack(answers);
    process.kill(process.pid, signal);
  };
  for (const signal of INTERRUPTIONS) process.once(signal, interrupt);
  const standing = await conversation.run().finally(() => {
    for (const signal of INTERRUPTIONS) process.off(signal, interrupt);
    terminal.close();
  });

  let written: Written | undefined;
  try {
    // The conversation has already said why none fits.
    if (standing.kind === "no-fit") return EXIT.failure;
    if (standing.kind === "open") {
      printError(`The briefing ended with a question open: ${printableLine(standing.question.ask)}\n`);
      return EXIT.noVerdict;
    }
    written = writeMission({ cases: standing.cases, answers }, options);
    announce(written, options);
    return EXIT.success;
  } finally {
    if (!written) giveBack(answers);
  }
}

function giveBack(answers: Briefed["answers"]): void {
  const again = answerLines(answers).map((line) => `  ${line}\n`);
  if (again.length > 0)
    printError(`No mission was written. These lines give the same answers again:\n${again.join("")}`);
}

function writeMission(briefed: Briefed, { out }: BriefOptions): Written {
  const { folder, diagnostics } = compose(briefed, { read: readText, out });
  if (!folder) throw new DiagnosticsError(diagnostics);
  const files = writeNew(new Map([...folder].map(([path, text]) => [join(out, path), text])));
  return { cases: briefed.cases.map(({ name }) => name), files, warnings: diagnostics };
}

function announce({ cases, files, warnings }: Written, { out, json }: BriefOptions): void {
  printProblems(warnings);
  if (json) return printJson({ kind: "composed", cases, files });
  print(`Wrote ${listOf(files)}, from ${listOf(cases)}.\n`);
  const unraised = warnings.filter(({ code }) => code === "unknown-event");
  const events = [...new Set(unraised.flatMap(({ message }) => /(?<=")[^"]+/.exec(message)?.[0] ?? []))];
  if (events.length > 0) {
    const raised = events.map((event) => `{ at: 5min, event: ${event} }`).join(", ");
    print(
      `It needs a fleet's monitor or a scenario to raise ${listOf(events, "and", Infinity)}. A scenario FILE can be this line:\n  events: [${raised}]\n`,
    );
  }
  print(`Rehearse it: muster run ${forShell(out)}${events.length > 0 ? " --scenario FILE" : ""}\n`);
}
