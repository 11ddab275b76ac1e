/** The units of a question's amounts. */
import { MEASURES, quantityOf } from "../model/types.js";
import { type Measure, readAmount } from "../model/units.js";
import type { Amount, Answer, Question } from "./model.js";

export type Quantity = keyof typeof MEASURES;

/** So that 36km/h is exactly 10m/s, on whichever side of a limit that is. */
export const rounded = (value: number): number => Number(value.toPrecision(12));

export const isUnitless = ({ unit }: Pick<Amount, "unit">): boolean => unit === "count" || unit === "number";

const symbolOf = (unit: string): string => (isUnitless({ unit }) ? "" : unit);
export const quantityIn = (unit: string): Quantity => quantityOf(`1${symbolOf(unit)}`)!;
const measureIn = (unit: string): Measure => MEASURES[quantityIn(unit)];

/** In SI units. */
export const sizeOf = (unit: string): number => measureIn(unit).units[symbolOf(unit)]!;

/** An amount in a library. A bare number is in the question's unit, as it is in an answer. */
export function writtenAmount(written: string | number, unit: string): number | { fault: string } {
  const measure = measureIn(unit);
  const amount = readAmount(written, { ...measure, units: { ...measure.units, "": sizeOf(unit) } });
  return typeof amount === "number" ? rounded(amount) : amount;
}

/** As files write it, and as it reads back. */
export const formatAmount = (value: number, { unit }: Amount, digits = 15): string =>
  `${Number((value / sizeOf(unit)).toPrecision(digits))}${symbolOf(unit)}`;

export const formatAnswer = (question: Question, answer: Answer): string =>
  question.kind === "amount" ? formatAmount(answer as number, question, 6) : String(answer);
