/** What became of a command, from the answers to it. */
import { listOf } from "../model/names.js";
import type { Heard } from "./caller.js";
import { Refused } from "./responder.js";

interface Reason {
  readonly name: string;
  readonly because: string;
}

/** Who did what with a command. Of the silent, any may have obeyed it without being heard. */
export interface Outcome {
  readonly confirmed: readonly string[];
  readonly refused: readonly Reason[];
  readonly silent: readonly string[];
}

/** Of a pause or an abort, which a robot with a vehicle confirms only by being seen at rest. */
export interface Stopped extends Outcome {
  /** Those of the confirmed that have a vehicle. */
  readonly atRest: readonly string[];
  /** Not seen at rest. */
  readonly moving: readonly Reason[];
  /** A pilot or a failsafe has them, so Muster does not command them. */
  readonly takenOver: readonly Reason[];
}

type AnyOutcome = Outcome & Partial<Stopped>;

/** A robot has obeyed once each of its groups of processes has one that obeyed. */
export function outcomeOf(answers: readonly (readonly [string, ...(readonly Heard[])[]])[]): Outcome {
  const robots = answers.map(([name, ...groups]) => {
    const receipts = groups.map((heard) => heard.flatMap(({ receipt }) => receipt ?? []));
    const wanting = receipts.filter((group) => !group.some(({ refusal }) => refusal === undefined));
    return { name, obeyed: wanting.length === 0, because: wanting.flat()[0]?.refusal };
  });
  return {
    confirmed: robots.filter(({ obeyed }) => obeyed).map(({ name }) => name),
    refused: robots.flatMap(({ name, because }) => (because === undefined ? [] : { name, because })),
    silent: robots.filter(({ obeyed, because }) => !obeyed && because === undefined).map(({ name }) => name),
  };
}

export const isUnheard = ({ confirmed, refused, moving = [], takenOver = [] }: AnyOutcome): boolean =>
  confirmed.length + refused.length + moving.length + takenOver.length === 0;

export const hasFailed = ({ refused, moving = [] }: AnyOutcome): boolean => refused.length + moving.length > 0;

export const isComplete = (outcome: AnyOutcome): boolean =>
  !isUnheard(outcome) && !hasFailed(outcome) && outcome.silent.length === 0;

/** Gives words for a complete outcome, and throws `Refused` with those for any other. */
export function requireComplete(outcome: AnyOutcome): string {
  if (!isComplete(outcome)) throw new Refused(describeOutcome(outcome));
  return describeOutcome(outcome);
}

export function describeOutcome(outcome: AnyOutcome): string {
  const { confirmed, refused, silent, atRest = [], moving = [], takenOver = [] } = outcome;
  const all = (words: string, names: readonly string[]) =>
    names.length > 0 ? [`${words} ${listOf(names, "and", Infinity)}.`] : [];
  const each = (words: string, reasons: readonly Reason[]) =>
    reasons.map(({ name, because }) => `${name} ${words}: ${because}${/[.?]$/.test(because) ? "" : "."}`);
  const sentences = [
    ...all("At rest:", atRest),
    ...all(
      "Confirmed by",
      confirmed.filter((name) => !atRest.includes(name)),
    ),
    ...each("is NOT at rest", moving),
    ...each("is NOT under Muster's command", takenOver),
    ...each("refused", refused),
    ...all("No answer from", silent),
  ];
  return sentences.join(" ") || "No robot answers.";
}
