/** What became of an order, from the receipts in the answers to it. */
import { listOf } from "../language/names.js";
import type { Heard } from "./caller.js";

/** Who did what with an order. Of the silent, any may have obeyed it without being heard. */
export interface Outcome {
  readonly confirmed: readonly string[];
  readonly refused: readonly { readonly name: string; readonly because: string }[];
  readonly silent: readonly string[];
}

export function outcomeOf(answers: readonly (readonly [string, readonly Heard[]])[]): Outcome {
  const receipts = answers.map(([name, heard]) => ({ name, receipts: heard.flatMap(({ receipt }) => receipt ?? []) }));
  const obeyed = receipts.filter(({ receipts }) => receipts.some(({ refusal }) => refusal === undefined));
  return {
    confirmed: obeyed.map(({ name }) => name),
    refused: receipts
      .filter((each) => each.receipts.length > 0 && !obeyed.includes(each))
      .map(({ name, receipts }) => ({ name, because: receipts[0]!.refusal! })),
    silent: receipts.filter(({ receipts }) => receipts.length === 0).map(({ name }) => name),
  };
}

export const isComplete = ({ confirmed, refused, silent }: Outcome): boolean =>
  confirmed.length > 0 && refused.length + silent.length === 0;

export function describeOutcome({ confirmed, refused, silent }: Outcome): string {
  const names = (list: readonly string[]) => listOf(list, "and", Infinity);
  const sentences = [
    ...(confirmed.length > 0 ? [`Confirmed by ${names(confirmed)}.`] : []),
    ...refused.map(({ name, because }) => `${name} refused: ${because}${/[.?]$/.test(because) ? "" : "."}`),
    ...(silent.length > 0 ? [`No answer from ${names(silent)}.`] : []),
  ];
  return sentences.join(" ") || "No robot answers.";
}
