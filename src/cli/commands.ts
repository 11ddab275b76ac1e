/** Every command. Its module exports `define`, which adds its arguments, options, examples and action. */
import type { Command } from "commander";

interface Listing {
  readonly name: string;
  readonly summary: string;
  readonly load: () => Promise<{ define(command: Command): void }>;
}

export const COMMANDS: readonly Listing[] = [
  {
    name: "doctor",
    summary: "Say what this machine lacks for each way of running",
    load: () => import("./commands/doctor.js"),
  },
  { name: "init", summary: "Write a small working mission to start from", load: () => import("./commands/init.js") },
  { name: "brief", summary: "Build a mission from a conversation", load: () => import("./commands/brief.js") },
  { name: "check", summary: "Report every problem in a mission's files", load: () => import("./commands/check.js") },
  { name: "run", summary: "Run a mission in the embedded simulator", load: () => import("./commands/run.js") },
  {
    name: "train",
    summary: "Take one role among simulated teammates, and get a debrief",
    load: () => import("./commands/train.js"),
  },
  {
    name: "rules",
    summary: "Show, agree or withdraw the rules by which a person's proxy answers for them",
    load: () => import("./commands/rules.js"),
  },
  {
    name: "graph",
    summary: "Draw a mission's plan, its flow of information and its roles' Petri nets",
    load: () => import("./commands/graph.js"),
  },
  { name: "schema", summary: "Print the JSON Schema of a YAML file", load: () => import("./commands/schema.js") },
  {
    name: "agent",
    summary: "Run one agent, or all of a machine's, in real time",
    load: () => import("./commands/agent.js"),
  },
  { name: "key", summary: "Make a team key, which signs every packet", load: () => import("./commands/key.js") },
  {
    name: "vehicle",
    summary: "Serve one vehicle to its agent over ROS 2, and guard it",
    load: () => import("./commands/vehicle.js"),
  },
  {
    name: "deploy",
    summary: "Send a mission to the robots' hosts over the radio",
    load: () => import("./commands/deploy.js"),
  },
  {
    name: "preflight",
    summary: "Check that a live team is ready to start",
    load: () => import("./commands/preflight.js"),
  },
  {
    name: "plan",
    summary: "Show and change the roles and routes that a live team proposes",
    load: () => import("./commands/plan.js"),
  },
  { name: "start", summary: "Check a live team, start it and follow it", load: () => import("./commands/start.js") },
  { name: "status", summary: "Show how each robot of a live team stands", load: () => import("./commands/status.js") },
  {
    name: "pause",
    summary: "Make every vehicle hold, and wait until it does",
    load: () => import("./commands/operate.js"),
  },
  { name: "resume", summary: "Let a paused team go on", load: () => import("./commands/operate.js") },
  {
    name: "abort",
    summary: "Land or stop every vehicle, and end the run",
    load: () => import("./commands/operate.js"),
  },
  { name: "lost", summary: "Tell the team that a robot is gone for good", load: () => import("./commands/operate.js") },
  {
    name: "release",
    summary: "Take a vehicle back after a takeover or a motor cut",
    load: () => import("./commands/operate.js"),
  },
  {
    name: "cut-motors",
    summary: "Cut motors at once, so that drones fall",
    load: () => import("./commands/operate.js"),
  },
  {
    name: "control",
    summary: "Offer the operator's commands on ROS 2, with a gamepad and RViz markers",
    load: () => import("./commands/control.js"),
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
  {
    name: "experiment",
    summary: "Compare allocators, team sizes and radios over many runs",
    load: () => import("./commands/experiment.js"),
  },
  {
    name: "collect",
    summary: "Fetch the robots' recordings of a run, and join them in one bag",
    load: () => import("./commands/collect.js"),
  },
  {
    name: "replay",
    summary: "Check that a bag's inputs lead to the same decisions",
    load: () => import("./commands/replay.js"),
  },
  { name: "export", summary: "Write a bag as CSV, SVG and GeoJSON", load: () => import("./commands/export.js") },
  { name: "why", summary: "Explain why a step went as it did, from a bag", load: () => import("./commands/why.js") },
  { name: "report", summary: "Write a bag as one offline web page", load: () => import("./commands/report.js") },
  {
    name: "console",
    summary: "Watch and command a simulation or a live team in a browser, or go through a bag",
    load: () => import("./commands/console.js"),
  },
];
