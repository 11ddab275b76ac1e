/** The plain numbers of a recipe: times and counts. Each is reported, and is undefined, if it is wrong. */
import { quote } from "../../model/names.js";
import { DURATION_MS, type Measure, readAmount } from "../../model/units.js";
import type { Problems } from "../diagnostics.js";
import type { Word } from "../source.js";

export function amountOf({ text, span }: Word, measure: Measure, problems: Problems): number | undefined {
  const amount = readAmount(text, measure);
  if (typeof amount === "number") return amount;
  problems.error(span, "bad-value", amount.fault);
  return undefined;
}

export function periodMsOf(word: Word, problems: Problems): number | undefined {
  const ms = amountOf(word, DURATION_MS, problems);
  if (ms === 0) problems.error(word.span, "bad-value", "This time must be more than 0.");
  return ms || undefined;
}

export function countOf({ text, span }: Word, least: number, most: number, problems: Problems): number | undefined {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  problems.error(span, "bad-value", `Expected a whole number from ${least} to ${most}, not ${quote(text)}.`);
  return undefined;
}
