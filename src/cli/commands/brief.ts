import { type Command, InvalidArgumentError, Option } from "commander";
import { nameFault } from "../../model/names.js";
import { brief, type BriefOptions } from "../brief/brief.js";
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
