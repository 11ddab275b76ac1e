/** The keys of a library of cases, from which `muster brief` builds missions. */
import * as z from "zod";
import { UNITS } from "../model/types.js";
import { name, named } from "./fields.js";
import { missionFile } from "./mission/file.js";

export const CASES_FORMAT = 1;

/** Beside those of every file. Each is well above real use. */
export const CASE_LIMITS = {
  cases: 10_000,
  questions: 2000,
  answers: 200,
  phraseLength: 200,
} as const;

const text = z.string().min(1).max(500, "Expected at most 500 characters.");
const scalar = z.union([z.string(), z.number(), z.boolean()], { error: "Expected text, a number, true or false." });
const oneOrMore = <Item extends z.ZodType>(item: Item, error: string) =>
  z.union([item, z.array(item)], { error }).transform((written) => [written].flat() as z.output<Item>[]);
const phrases = oneOrMore(scalar, "Expected phrases, such as [rain, wet weather].").prefault([]);
const amount = z.union([z.number(), z.string()], { error: "Expected an amount, such as 3 or 8m/s." }).optional();

const agent = z.strictObject({
  team: z.enum(["ready", "battery"]).optional().describe("How many of a live team are ready, or its lowest battery."),
  of: oneOrMore(name, "Expected names, such as [r1, r2].").optional().describe("The robots meant. All by default."),
  member: name.optional().describe("A program or service among the fleet's members."),
  action: name.optional().describe("What the member is asked to do."),
  with: named(scalar).optional().describe("The action's arguments."),
  gives: name.optional().describe("The action's output that holds the answer."),
});

const question = z.strictObject({
  ask: text.describe("The question, as a person reads it."),
  answers: named(phrases).optional().describe("Each answer, with the phrases that mean it. yes and no by default."),
  unit: z
    .enum(["count", "number", ...UNITS])
    .optional()
    .describe("Makes the answer an amount, and is the unit of a bare number."),
  min: amount.describe("The least amount that is accepted."),
  max: amount.describe("The greatest amount that is accepted."),
  about: phrases.describe("Phrases, one of which must come with an answer that was not asked for."),
  agent: agent.optional().describe("Who is asked before the person is."),
});

const condition = z.union(
  [scalar, z.array(scalar).min(1), z.strictObject({ min: amount, max: amount, above: amount, below: amount })],
  { error: "Expected an answer, a list of answers, or a range such as { below: 8m/s }." },
);

const oneCase = z.strictObject({
  title: text.optional().describe("What it does, in a line."),
  part: name.optional().describe("The part of a mission that it supplies. A case with none begins a mission."),
  when: named(condition).prefault({}).describe("The answers for which it is right."),
  needs: z.array(name).default([]).describe("Parts, each of which one further case must supply."),
  after: z
    .array(name)
    .default([])
    .describe("Parts whose goals must succeed before its own starts. `main` is the first."),
  from: z.string().min(1).optional().describe("A mission file that it starts from, relative to this file."),
  mission: z
    .strictObject(missionFile.shape)
    .omit({ fleet: true })
    .partial()
    .optional()
    .describe("Keys of a mission, laid over `from`."),
});

export const casesFile = z
  .strictObject({
    format: z
      .literal(CASES_FORMAT, { error: `This version of Muster reads libraries with "format: ${CASES_FORMAT}".` })
      .describe("The version of this format."),
    questions: named(question).prefault({}).describe("What a briefing may ask."),
    cases: named(oneCase.prefault({})).describe("Situations, each with what it adds to the mission."),
  })
  .meta({ title: "Muster cases" });

export type CasesFile = z.output<typeof casesFile>;
export type WrittenQuestion = z.output<typeof question>;
export type WrittenCondition = z.output<typeof condition>;
