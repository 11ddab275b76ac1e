/** Which question tells the remaining cases apart best. */
import { append } from "../model/graph.js";
import { highEnd, isRange, lowEnd } from "./conditions.js";
import type { Case, Condition, Question, Range } from "./model.js";

/** The first and last of some neighbouring outcomes of a question. */
type Run = readonly [number, number];

/**
 * The open questions on which any of the cases depends, by the information that each is expected to give. Ties go
 * to the one that more cases depend on, and then to the one that the cases name first.
 */
export function rankQuestions(cases: readonly Case[], isOpen: (question: Question) => boolean): Question[] {
  const conditions = new Map<Question, Condition[]>();
  for (const { when } of cases) for (const [question, condition] of when) append(conditions, question, condition);
  return [...conditions]
    .filter(([question]) => isOpen(question))
    .map(([question, each]) => ({ question, users: each.length, bits: expectedBits(question, each, cases.length) }))
    .sort((a, b) => b.bits - a.bits || b.users - a.users)
    .map(({ question }) => question);
}

/** Each case is taken to be as likely as another. One that does not depend on the question survives every answer. */
function expectedBits(question: Question, conditions: readonly Condition[], caseCount: number): number {
  const { outcomes, runsOf } = outcomesOf(question, conditions);
  const [survivorSteps, chanceSteps] = [new Float64Array(outcomes + 1), new Float64Array(outcomes + 1)];
  for (const condition of conditions) {
    const runs = runsOf(condition);
    const chance = 1 / conditions.length / runs.reduce((sum, [first, last]) => sum + last - first + 1, 0);
    for (const [first, last] of runs) {
      survivorSteps[first]! += 1;
      survivorSteps[last + 1]! -= 1;
      chanceSteps[first]! += chance;
      chanceSteps[last + 1]! -= chance;
    }
  }
  let [bits, survivors, chance] = [0, caseCount - conditions.length, 0];
  for (let outcome = 0; outcome < outcomes; outcome++) {
    survivors += survivorSteps[outcome]!;
    chance += chanceSteps[outcome]!;
    if (survivors > 0) bits += chance * Math.log2(caseCount / survivors);
  }
  // Rounding errors must not break a tie.
  return Math.round(bits * 1e9);
}

/** An amount's outcomes are the ends of the ranges, and the stretches between them. */
function outcomesOf(
  question: Question,
  conditions: readonly Condition[],
): { outcomes: number; runsOf(of: Condition): Run[] } {
  if (question.kind === "choice") {
    const runs = new Map([...question.answers.keys()].map((answer, index): [string, Run] => [answer, [index, index]]));
    return {
      outcomes: runs.size,
      runsOf: (answers) => Array.from(answers as ReadonlySet<string>, (answer) => runs.get(answer)!),
    };
  }
  const ends = [...new Set(conditions.filter(isRange).flatMap((range) => [lowEnd(range), highEnd(range)]))];
  const places = new Map(ends.sort((a, b) => a - b).map((end, index) => [end, 2 * index]));
  const runOf = (range: Range): Run => [
    places.get(lowEnd(range))! + (range.min === undefined ? 1 : 0),
    places.get(highEnd(range))! - (range.max === undefined ? 1 : 0),
  ];
  return { outcomes: 2 * ends.length, runsOf: (range) => [runOf(range as Range)] };
}
