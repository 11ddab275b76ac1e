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
  { name: "run", summary: "Run a mission in the embedded simulator", load: () => import("./commands/run.js") },
  { name: "schema", summary: "Print the JSON Schema of a YAML file", load: () => import("./commands/schema.js") },
  { name: "agent", summary: "Run one agent in real time, over DDS or MQTT", load: () => import("./commands/agent.js") },
  { name: "key", summary: "Make a team key, which signs every packet", load: () => import("./commands/key.js") },
  {
    name: "vehicle",
    summary: "Serve one vehicle to its agent over ROS 2, and guard it",
    load: () => import("./commands/vehicle.js"),
  },
  {
    name: "gazebo",
    summary: "Set up and follow a run in Gazebo, for the launch files",
    load: () => import("./commands/gazebo.js"),
  },
  {
    name: "stress",
    summary: "Run a mission under thousands of random faults",
    load: () => import("./commands/stress.js"),
  },
];
