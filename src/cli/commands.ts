/** Every command. Its module exports `define`, which adds its arguments, options, examples and action. */
import type { Command } from "commander";

interface Listing {
  readonly name: string;
  readonly summary: string;
  readonly load: () => Promise<{ define(command: Command): void }>;
}

export const COMMANDS: readonly Listing[] = [
  { name: "init", summary: "Write a small working mission to start from", load: () => import("./commands/init.js") },
  { name: "check", summary: "Report every problem in a mission's files", load: () => import("./commands/check.js") },
  { name: "schema", summary: "Print the JSON Schema of a YAML file", load: () => import("./commands/schema.js") },
];
