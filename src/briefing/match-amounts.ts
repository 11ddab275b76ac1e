/** Which question each number of a clause answers. */
import { formatAnswer, isUnitless, quantityIn, rounded, sizeOf } from "./amounts.js";
import { describeCondition, holds } from "./conditions.js";
import type { Amount, Question } from "./model.js";
import type { Spoken } from "./numbers.js";
import { type Clause, FILLERS, type Token, wordSet } from "./words.js";

export interface FoundAmount {
  readonly question: Amount;
  readonly answer: number;
  /** Of its token. */
  readonly index: number;
  /** Why it cannot be taken. */
  readonly fault?: string;
}

/** Beside one of these, a number is not the amount itself. */
const QUALIFIERS = wordSet(`< > under over above below less more fewer least most up between max maximum min minimum
  than half quarter dozen hundred thousand million`);

const isIn = ({ unit }: Amount, { quantity }: Pick<Spoken, "quantity">): boolean =>
  quantity === quantityIn(unit) && unit !== "count";

const amountOf = ({ unit }: Amount, { value, quantity }: Spoken): number =>
  quantity ? value : rounded(value * sizeOf(unit));

/** Why `answer` cannot stand, if one of these figures could take its place, as in "wind 5 m/s gusting 15". */
export function rivalryOf(question: Amount, answer: number, figures: readonly Spoken[]): string | undefined {
  const rival = figures
    .filter((figure) => !figure.quantity || isIn(question, figure))
    .find((figure) => amountOf(question, figure) !== answer);
  if (!rival) return undefined;
  const shown = rival.quantity ? formatAnswer(question, rival.value) : rival.value;
  return `That could be ${formatAnswer(question, answer)} or ${Number.isFinite(rival.value) ? shown : "the other figure"}. Give one amount.`;
}

export const lacksUnit = ({ unit }: Amount): string => `That number has no unit. Give it in ${unit}.`;

/** `topics` has the places of each question's `about` phrases. `isFirst` says that nothing was said before the clause. */
export function amountsIn(
  { tokens }: Clause,
  topics: ReadonlyMap<Question, readonly (readonly number[])[]>,
  asked: Question | undefined,
  isFirst: boolean,
): FoundAmount[] {
  const questions = [...new Set([...topics.keys(), asked])].filter((question) => question?.kind === "amount");
  const numbers = tokens.flatMap(({ number }, index) => (number ? [{ ...number, index }] : []));
  const counted = new Set(questions.filter(isUnitless).flatMap((question) => topics.get(question)?.flat() ?? []));

  return questions.flatMap((question) => {
    const { unit, accepts } = question;
    const onTopic = new Set(topics.get(question)?.flat());
    const isIdle = ({ word }: Token, index: number) => onTopic.has(index) || FILLERS.has(word);
    const isQualified = tokens.some(({ word }, index) => QUALIFIERS.has(word) && !onTopic.has(index));
    const isAlone =
      question === asked &&
      tokens.every(
        (token, index) => token.number || isIdle(token, index) || QUALIFIERS.has(token.word) || token.word === "or",
      );
    const lastWord = tokens.findLastIndex((token, index) => !isIdle(token, index));

    return numbers.flatMap(({ value, quantity, index }): FoundAmount[] => {
      const isInUnit = isIn(question, { quantity });
      // "Two drones", or "the drones are 2" with no other number near.
      const isBeside = onTopic.has(index + 1) || (onTopic.size > 0 && numbers.length === 1 && index === lastWord);
      if (!isInUnit && !isAlone && (quantity || !isBeside)) return [];
      const answer = amountOf(question, { value, quantity });
      const faults: [applies: boolean, why: string][] = [
        [!Number.isFinite(answer), "That number is unclear. Write it as 1500 or 1.5."],
        [
          !isInUnit && quantity !== undefined,
          `That is in the wrong unit. Give it ${isUnitless(question) ? "as a plain number" : `in ${unit}`}.`,
        ],
        [!quantity && !isUnitless(question) && question !== asked, lacksUnit(question)],
        [isQualified || isAmongNumbers(index, tokens), "That is not one amount."],
        [
          !quantity && (isBeside ? onTopic.has(index + 1) && mayFollowItsNoun(index, tokens, counted) : !isFirst),
          "That number could be of something else.",
        ],
        [unit === "count" && !(Number.isInteger(answer) && answer >= 0), "That is not a whole number."],
        [!holds(accepts, answer), `That is out of range: ${describeCondition(question, accepts)}.`],
      ];
      return [{ question, answer, index, fault: faults.find(([applies]) => applies)?.[1] }];
    });
  });
}

/** "5 to 10", "1 hour 30 minutes". */
function isAmongNumbers(index: number, tokens: readonly Token[]): boolean {
  const isLink = (token: Token | undefined) => token?.word === "to" || token?.word === "or";
  return [-1, 1].some(
    (way) => tokens[index + way]?.number ?? (isLink(tokens[index + way]) && tokens[index + 2 * way]?.number),
  );
}

/** In "drones 2 rovers 3", the 2 is not of rovers. */
function mayFollowItsNoun(index: number, tokens: readonly Token[], counted: ReadonlySet<number>): boolean {
  while (counted.has(index - 1) && tokens[index - 2]?.number) index -= 2;
  return counted.has(index - 1);
}
