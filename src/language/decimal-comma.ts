/** Tells a comma that was meant as a decimal mark, as in `[1,5, 2]`, from one that parts two items of a list. */
import { quote } from "../model/names.js";
import type { Problems } from "./diagnostics.js";
import type { Span } from "./source.js";

/** No number that a person writes is longer. */
const REACH = 40;
const WHOLE = /(?<![\p{L}\d_.]|\d[eE][+-])\d+$/u;
const FRACTION = /^\d+(?![\d.])/;
const PADDED = /^0\d/;

/** The digits on both sides of the comma at `at`, if they could be one number. */
export function digitsAround(text: string, at: number): { whole: string; fraction: string } | undefined {
  const [whole] = WHOLE.exec(text.slice(Math.max(0, at - REACH), at)) ?? [];
  const [fraction] = FRACTION.exec(text.slice(at + 1, at + REACH)) ?? [];
  return whole && fraction ? { whole, fraction } : undefined;
}

/**
 * `commas` are the places in `text` of all that part the items of one list. One between digits is a decimal mark if the
 * list's other commas have a space after them, or if a 0 follows it as in `1,05`. So `[1,5,2]` is three numbers, and
 * `[1,0,0, 0,1,0]` is six.
 */
export function decimalCommas(text: string, commas: readonly number[]): number[] {
  const isTight = (at: number) => /^\S,[^\s\])]/.test(text.slice(at - 1, at + 2));
  const possible = commas.filter((at) => digitsAround(text, at));
  if (possible.length === 0) return [];
  // A comma at the end of a line says nothing of its writer's habits.
  const isSpaced = (at: number) => /^[^\S\r\n]+[^\s#\])]/.test(text.slice(at + 1, at + REACH));
  const tight = commas.map(isTight);
  const partsItems =
    tight.filter(Boolean).length > possible.length || tight.some((is, index) => is && tight[index + 1]);
  if (!partsItems && commas.some(isSpaced)) return possible;
  return possible.filter((at) => {
    const { whole, fraction } = digitsAround(text, at)!;
    return PADDED.test(fraction) && !PADDED.test(whole);
  });
}

export function reportDecimalComma(text: string, at: number, span: Span, problems: Problems): void {
  const { whole, fraction } = digitsAround(text, at)!;
  problems.error(
    span,
    "decimal-comma",
    `The comma in ${quote(`${whole},${fraction}`)} makes two values of it.`,
    `Write ${whole}.${fraction} for one number, or put a space after the comma for two.`,
  );
}
