import { expect } from "vitest";
import { formatDiagnostic, Problems } from "../../src/language/diagnostics.js";
import { Source } from "../../src/language/source.js";
import { AutonomyLearner } from "../../src/members/autonomy/learner.js";
import { readRules } from "../../src/members/autonomy/rules-file.js";
import { scratch } from "../support/cli.js";
import { compileInline } from "../support/compile.js";

export const IF_LATE = `DECISION IfLate(late: duration = 1min, role: text = "x", weekly: flag = true)
  OPTIONS wait, delay, "call it off" WITHIN 2min`;

/** Of a mission in which the speaker and the chair can each make the one decision. */
export function deputyOf({ folder = scratch(), person = "speaker", declaration = IF_LATE } = {}) {
  const recipes = `${declaration}\nR => Goal\nSUBACTIONS: IfLate\nSUCCEED_WHEN: IfLate`;
  const agents = { speaker: { can: ["IfLate"] }, chair: { can: ["IfLate"] } };
  const { mission } = compileInline({ recipes, mission: { goal: "Goal", agents } });
  const warnings: string[] = [];
  return Object.assign(new AutonomyLearner({ mission, person, folder, warn: (text) => warnings.push(text) }), {
    warnings,
  });
}

export function read(learner: AutonomyLearner, text: string) {
  const problems = new Problems();
  const book = readRules(new Source("rules", text), learner, problems);
  return { book, problems: problems.list().map(formatDiagnostic) };
}

export function agree(learner: AutonomyLearner, text: string): void {
  const { book, problems } = read(learner, text);
  expect(problems).toEqual([]);
  learner.agree(book);
}
