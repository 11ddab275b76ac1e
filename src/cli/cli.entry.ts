/** The `muster` command. */
import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { DiagnosticsError, InputError } from "../runtime/errors.js";
import { endQuietlyOnClosedPipe, EXIT, print, printError } from "../runtime/output.js";
import { COMMANDS, loadCommand } from "./commands.js";
import { withExamples } from "./options.js";

// A launch file ends every node's command line with arguments that are for ROS 2, which reads them itself.
const words = process.argv.slice(
  2,
  process.argv.includes("--ros-args") ? process.argv.indexOf("--ros-args") : undefined,
);
const program = new Command("muster")
  .description("Teamwork for robots: write what the team must do, and its agents work out who does what.")
  .version(manifest.version)
  .showHelpAfterError("(--help shows the usage)")
  .configureOutput({ writeOut: print, writeErr: printError })
  .exitOverride();
withExamples(program, ["muster init survey", "muster run survey/mission.yaml", "muster help run"]);
endQuietlyOnClosedPipe();
// Under DEBUG=*, the MQTT library would log the password. It reads this as it loads, which is later.
if (process.env.DEBUG) process.env.DEBUG += ",-mqtt*";

main().catch(async (error: unknown) => (process.exitCode = await explain(error)));

async function main(): Promise<void> {
  // Only the command that was asked for is loaded, so that each starts quickly however many there are.
  const asked = words.find((word) => word !== "help" && !word.startsWith("-"));
  for (const [name, summary] of Object.entries(COMMANDS)) {
    const command = program.command(name).summary(summary).description(summary);
    if (name === asked) (await loadCommand(name)).define(command);
  }
  if (words.length === 0) program.outputHelp();
  else await program.parseAsync(words, { from: "user" });
}

async function explain(error: unknown): Promise<number> {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.success : EXIT.wrongInput;
  if (error instanceof DiagnosticsError) (await import("../runtime/problems.js")).printProblems(error.diagnostics);
  else if (error instanceof InputError) printError(`error: ${error.message}\n`);
  else printError(`This is a fault in Muster, not in your files.\n${(error as Error).stack ?? String(error)}\n`);
  return error instanceof InputError ? EXIT.wrongInput : EXIT.fault;
}
