/** The keys of a mission file. */
import * as z from "zod";
import { duration, name, named } from "./fields.js";

const path = z.string().min(1);

const agent = z.strictObject({
  can: z.array(name).optional().describe("The actions that it can do alone. Replaces its line of the capability file."),
  costs: named(z.number().min(0).max(1e9))
    .optional()
    .describe("What it bids for each action. The cheapest agent is preferred. 1 by default."),
  recipes: z.array(path).default([]).describe("Recipe files that only this agent knows, besides the mission's."),
  capabilities: path.optional().describe("A capability file that this agent believes, in place of the mission's."),
});

const reaction = z.strictObject({
  when: name.describe("The event that fires the reaction."),
  during: name.describe("The goal or step within which an agent must perceive the event."),
  do: name.describe("The action that a team then performs, while its members' work is suspended."),
});

export const missionFile = z
  .strictObject({
    goal: name.describe("The action that the team is ordered to perform."),
    leader: name.optional().describe("The agent that receives the order and leads first. The first agent by default."),
    recipes: z.array(path).default([]).describe("Recipe files that every agent knows, relative to this file."),
    capabilities: path.optional().describe("A file that says which agents and groups are believed able to do what."),
    agents: named(agent.prefault({})).prefault({}).describe("The team. Optional where `capabilities` names them all."),
    patience: duration.prefault("30s").describe("How long to wait for a robot that nobody can replace."),
    reactions: z.array(reaction).default([]).describe("What interrupts the plan."),
  })
  .meta({ title: "Muster mission" });

export type MissionFile = z.output<typeof missionFile>;
