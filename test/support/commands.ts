/** Every registered command, defined in this process with its action taken off. */
import { Command } from "commander";
import { COMMANDS, loadCommand } from "../../src/cli/commands.js";
import { InputError } from "../../src/model/errors.js";

const definitions = await Promise.all(
  Object.keys(COMMANDS).map(async (name) => [name, await loadCommand(name)] as const),
);

function program() {
  const root = new Command("muster").exitOverride().configureOutput({ writeOut() {}, writeErr() {} });
  for (const [name, { define }] of definitions) define(root.command(name));
  for (const command of runnable(root)) command.action(() => {});
  return root;
}

/** A command that has subcommands only groups them. */
const runnable = ({ commands }: Command): Command[] =>
  commands.flatMap((command) => (command.commands.length > 0 ? runnable(command) : command));

/** By what is typed after `muster`, such as "gazebo prepare". */
export const EVERY_COMMAND = new Map(
  runnable(program()).map((command) => [`${command.parent.name()} ${command.name()}`.replace(/^muster /, ""), command]),
);

/** What is wrong with the options and arguments of a shell's line that starts with `muster`. */
export function usageFault(line: string): string | undefined {
  const words = line.replace(/ (?:[<>|&#]|\d>).*/, "").match(/"[^"]*"|'[^']*'|\S+/g);
  try {
    program().parse(
      words.slice(1).map((word) => word.replace(/^(["'])(.*)\1$/, "$2")),
      { from: "user" },
    );
  } catch (error) {
    // The files that the line names are not here, which is no fault of its usage.
    if (error.exitCode !== 0 && !(error instanceof InputError)) return `${line}: ${error.message}`;
  }
}
