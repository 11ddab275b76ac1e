/** What a case asks of the answer to one question. */
import { passesAll } from "../model/comparison.js";
import { listOf } from "../model/names.js";
import { formatAnswer } from "./amounts.js";
import type { Answer, Case, Condition, Question, Range } from "./model.js";

export const isRange = (condition: Condition): condition is Range => !(condition instanceof Set);

export function holds(condition: Condition, answer: Answer): boolean {
  return isRange(condition) ? Number.isFinite(answer) && passesAll(condition)(answer) : condition.has(answer as string);
}

export const lowEnd = ({ min, above }: Range): number => min ?? above ?? -Infinity;
export const highEnd = ({ max, below }: Range): number => max ?? below ?? Infinity;

function implies(narrow: Condition, wide: Condition): boolean {
  if (!isRange(narrow)) return [...narrow].every((answer) => holds(wide, answer));
  const range = wide as Range;
  return (
    lowEnd(narrow) >= lowEnd(range) &&
    highEnd(narrow) <= highEnd(range) &&
    !(narrow.min !== undefined && narrow.min === range.above) &&
    !(narrow.max !== undefined && narrow.max === range.below)
  );
}

/** What meets both. */
export function bothOf(a: Condition, b: Condition): Condition {
  if (!isRange(a)) return new Set([...a].filter((answer) => holds(b, answer)));
  const ends = ({ min, above, max, below }: Range): [Range, Range] => [
    { min, above },
    { max, below },
  ];
  const tighter = (end: 0 | 1) => (implies(ends(a)[end], ends(b as Range)[end]) ? ends(a) : ends(b as Range))[end];
  return Object.fromEntries(
    Object.entries({ ...tighter(0), ...tighter(1) }).filter(([, bound]) => bound !== undefined),
  );
}

const covers = (general: Case, special: Case): boolean =>
  general.when.size <= special.when.size &&
  [...general.when].every(
    ([question, wide]) => special.when.has(question) && implies(special.when.get(question)!, wide),
  );

/** Whether `general` fits wherever `special` does, and elsewhere too. */
export const isExceptionTo = (special: Case, general: Case): boolean =>
  covers(general, special) && !covers(special, general);

/** "Wind is below 8m/s". */
export function describeCondition(question: Question, condition: Condition): string {
  if (!isRange(condition)) return `${question.name} is ${listOf([...condition], "or")}`;
  const { min, max, above, below } = condition;
  const bounds =
    min !== undefined && min === max
      ? { "": min }
      : { "at least ": min, "above ": above, "at most ": max, "below ": below };
  const words = Object.entries(bounds).flatMap(([word, value]) =>
    value === undefined ? [] : [word + formatAnswer(question, value)],
  );
  return `${question.name} is ${words.join(" and ")}`;
}
