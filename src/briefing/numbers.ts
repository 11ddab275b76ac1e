/** Numbers and their units, as people type them and as speech recognisers spell them. */
import { MEASURES } from "../model/types.js";
import { SIZES, SPOKEN_SIZES, symbolOf } from "../model/units.js";
import { type Quantity, rounded } from "./amounts.js";

export interface Spoken {
  /** In SI units if it has a `quantity`. NaN if it can be read in two ways, as "1,500" can. */
  readonly value: number;
  readonly quantity?: Quantity;
}

const SMALL =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");

type Unit = readonly [Quantity, number];
const UNITS = new Map<string, Unit>();
for (const [quantity, sizes] of [...Object.entries(SIZES), ...Object.entries(SPOKEN_SIZES)]) {
  if (!(quantity in MEASURES)) continue;
  for (const [symbol, size] of Object.entries<number>(sizes)) UNITS.set(symbol, [quantity as Quantity, size]);
}
const unitOf = (word: string | undefined) => (word === undefined ? undefined : UNITS.get(symbolOf(word)));
const PER = new Set(["/", "per", "a", "an"]);

/** The number that begins at `start`, if one does, and the index of the word after it. */
export function numberAt(words: readonly string[], start: number): (Spoken & { end: number }) | undefined {
  const sign = words[start] === "minus" ? -1 : 1;
  const first = sign < 0 ? start + 1 : start;
  const [value, end] = /^-?\.?\d/.test(words[first] ?? "") ? [digits(words[first]!), first + 1] : inWords(words, first);
  if (end === first) return undefined;
  const [unit, after] = unitAt(words, end);
  return { value: rounded(sign * value * (unit?.[1] ?? 1)), quantity: unit?.[0], end: after };
}

/** A comma is a decimal mark unless it could be one of thousands. */
const digits = (word: string): number => (/^-?[1-9]\d{0,2},\d{3}$/.test(word) ? NaN : Number(word.replace(",", ".")));

function inWords(words: readonly string[], start: number): [value: number, end: number] {
  let at = start;
  const digit = () => SMALL.slice(0, 10).indexOf(words[at] ?? "");
  const belowHundred = (): number => {
    const [small, tens] = [SMALL.indexOf(words[at] ?? ""), TENS.indexOf(words[at] ?? "")];
    if (small < 0 && tens < 0) return 0;
    at++;
    return small >= 0 ? small : 20 + 10 * tens + (digit() > 0 ? SMALL.indexOf(words[at++]!) : 0);
  };
  const scaled = (word: string, scale: number, smaller: () => number) => (): number => {
    const count = words[at] === "a" && words[at + 1] === word ? (at++, 1) : smaller();
    if (count === 0 || words[at] !== word) return count;
    const next = words[++at + 1] ?? "";
    if (words[at] === "and" && (SMALL.includes(next) || TENS.includes(next))) at++;
    return count * scale + smaller();
  };
  let value = scaled("thousand", 1000, scaled("hundred", 100, belowHundred))();
  if (at > start && words[at] === "point" && SMALL.includes(words[at + 1] ?? "")) {
    at++;
    for (let place = 0.1; digit() >= 0; place /= 10, at++) value += place * digit();
  }
  return [value, at];
}

function unitAt(words: readonly string[], at: number): [Unit | undefined, end: number] {
  if (words[at] === "per" && words[at + 1] === "cent") return [unitOf("%"), at + 2];
  const unit = unitOf(words[at]);
  const divisor = unit?.[0] === "length" && PER.has(words[at + 1] ?? "") ? unitOf(words[at + 2]) : undefined;
  if (divisor?.[0] === "duration") return [["speed", unit![1] / divisor[1]], at + 3];
  return [unit, unit ? at + 1 : at];
}
