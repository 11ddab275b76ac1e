/** A library's questions, and the conditions that its cases put on them. */
import { CASE_LIMITS, type WrittenCondition, type WrittenQuestion } from "../language/cases-file.js";
import { didYouMean, type Problems } from "../language/diagnostics.js";
import type { Path, Places } from "../language/yaml/document.js";
import { listOf, quote } from "../model/names.js";
import { writtenAmount } from "./amounts.js";
import { highEnd, holds, lowEnd } from "./conditions.js";
import {
  type Choice,
  type Condition,
  type PolledSource,
  isYesOrNo,
  type Phrase,
  type Question,
  type Range,
} from "./model.js";
import { phraseOf, phraseOfName } from "./words.js";

type Scalar = string | number | boolean;

export function compileQuestion(name: string, written: WrittenQuestion, places: Places, problems: Problems): Question {
  const { ask, unit, min, max, answers } = written;
  const about = phrasesOf(written.about, ["about"], places, problems);
  const misplaced = (unit ? (["answers"] as const) : (["min", "max"] as const)).find(
    (key) => written[key] !== undefined,
  );
  if (misplaced) {
    problems.error(
      places.keyAt(misplaced),
      "bad-value",
      `A question ${unit ? "with" : "without"} a unit has no ${quote(misplaced)}.`,
    );
  }
  const question: Question = unit
    ? {
        kind: "amount",
        name,
        ask,
        unit,
        about: about.length > 0 ? about : [phraseOfName(name)],
        accepts: rangeOf({ min, max }, unit, places, problems),
      }
    : { kind: "choice", name, ask, about, answers: answersOf(answers ?? new Map(), places, problems) };
  return written.agent ? { ...question, source: sourceOf(question, written.agent, places, problems) } : question;
}

function phrasesOf(written: readonly Scalar[], path: Path, places: Places, problems: Problems): Phrase[] {
  return written.map(String).flatMap((text, index) => {
    const phrase = text.length > CASE_LIMITS.phraseLength ? [] : phraseOf(text);
    if (phrase.length > 0) return [phrase];
    problems.error(
      places.at(...path, index),
      "bad-value",
      `A phrase has at least one word, and at most ${CASE_LIMITS.phraseLength} characters.`,
    );
    return [];
  });
}

function answersOf(
  written: NonNullable<WrittenQuestion["answers"]>,
  places: Places,
  problems: Problems,
): Choice["answers"] {
  const isBinary = [...written.keys()].every((answer) => answer === "yes" || answer === "no");
  const names = isBinary ? ["yes", "no"] : [...written.keys()];
  if (names.length > CASE_LIMITS.answers) {
    problems.error(places.keyAt("answers"), "limit", `A question has at most ${CASE_LIMITS.answers} answers.`);
  }
  const owners = new Map<string, string>();
  return new Map(
    names.map((answer) => {
      const listed = phrasesOf(written.get(answer) ?? [], ["answers", answer], places, problems);
      const phrases = listed.length > 0 || isBinary ? listed : [phraseOfName(answer)];
      for (const [index, phrase] of phrases.entries()) {
        const key = phrase.toSorted().join("|");
        const owner = owners.get(key) ?? answer;
        owners.set(key, owner);
        if (owner !== answer)
          problems.error(
            places.at("answers", answer, index),
            "duplicate",
            `These words already mean ${quote(owner)}.`,
            "Word order and endings do not count.",
          );
      }
      return [answer, phrases];
    }),
  );
}

function sourceOf(
  question: Question,
  written: NonNullable<WrittenQuestion["agent"]>,
  places: Places,
  problems: Problems,
): PolledSource | undefined {
  const { team, of, member, action, with: args, gives } = written;
  const refuse = (message: string) => void problems.error(places.at("agent"), "bad-value", message);
  if (member && action && gives && !team && !of) return { member, action, gives, args: Object.fromEntries(args ?? []) };
  if (!team || (member ?? action ?? gives ?? args)) {
    return refuse("Expected { team: ready }, { team: battery } or { member: NAME, action: ACTION, gives: OUTPUT }.");
  }
  const unit = question.kind === "amount" ? question.unit : undefined;
  if (team === "battery" && unit !== "%") return refuse('A battery answers a question with unit: "%".');
  if (team === "ready" && unit !== "count" && !isYesOrNo(question))
    return refuse("Readiness answers a count, or yes or no.");
  return { team, of };
}

export function compileCondition(
  question: Question,
  written: WrittenCondition,
  places: Places,
  problems: Problems,
): Condition {
  const isBounds = typeof written === "object" && !Array.isArray(written);
  if (question.kind === "amount") {
    const bounds = isBounds
      ? written
      : typeof written === "string" || typeof written === "number"
        ? { min: written, max: written }
        : {};
    if (Object.values(bounds).every((bound) => bound === undefined)) {
      problems.error(places.at(), "bad-value", "Expected an amount, or a range such as { min: 2, below: 8 }.");
    }
    return rangeOf(bounds, question.unit, places, problems);
  }
  const known = [...question.answers.keys()];
  if (isBounds) problems.error(places.at(), "bad-value", `Expected ${listOf(known, "or")}, not a range.`);
  const answers = (isBounds ? [] : [written].flat()).map((answer, index) => {
    const text = typeof answer === "boolean" && isYesOrNo(question) ? (answer ? "yes" : "no") : String(answer);
    if (!question.answers.has(text)) {
      const advice = didYouMean(text, known, `The answers are ${listOf(known)}.`);
      problems.error(
        Array.isArray(written) ? places.at(index) : places.at(),
        "unknown-answer",
        `${quote(text)} is not an answer to ${quote(question.name)}.`,
        advice,
      );
    }
    return text;
  });
  return new Set(answers);
}

function rangeOf(
  written: Partial<Record<keyof Range, string | number>>,
  unit: string,
  places: Places,
  problems: Problems,
): Range {
  const range: Partial<Record<keyof Range, number>> = {};
  for (const key of ["min", "above", "max", "below"] as const) {
    const amount = written[key] === undefined ? undefined : writtenAmount(written[key], unit);
    if (typeof amount === "object") return (problems.error(places.at(key), "wrong-unit", amount.fault), range);
    if (amount !== undefined) range[key] = amount;
  }
  const [low, high] = [lowEnd(range), highEnd(range)];
  if (("min" in range && "above" in range) || ("max" in range && "below" in range)) {
    problems.error(places.at(), "bad-value", "A range has at most one bound at each end.");
  } else if (low > high || (low === high && !holds(range, low))) {
    problems.error(places.at(), "bad-value", "No amount is in this range.");
  }
  return range;
}
