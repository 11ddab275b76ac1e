/** Where a clause mentions a phrase, and whether it affirms it, denies it or leaves it in doubt. */
import { append } from "../language/graph.js";
import type { Phrase } from "./model.js";
import { type Clause, FILLERS, NOT, OPENERS, type Token, wordSet } from "./words.js";

export type Stance = "affirmed" | "denied" | "doubted";

export interface Mention<Meaning> {
  readonly meaning: Meaning;
  /** The indexes of its tokens in the clause, in order. */
  readonly at: readonly number[];
}

/** Words that may come among those of a phrase, fillers aside. */
const MOST_STRAYS = 2;
const HEDGES = wordSet(`maybe perhaps possibly probably might may could whether or either unsure unlikely
  doubt except instead rather avoid hardly stopped cancel cancelled forget yesterday earlier last`);
/** A denial passes through these, as in "we do not expect rain". Any other word may be what is denied. */
const SEE_THROUGH = wordSet("expect expecting need want use using take taking bring bringing got get known going");

export class Phrasebook<Meaning> {
  private readonly byKey = new Map<string, { phrase: Phrase; meaning: Meaning }[]>();

  add(phrase: Phrase, meaning: Meaning): void {
    if (phrase.length > 0) append(this.byKey, phrase.find((key) => key !== NOT) ?? NOT, { phrase, meaning });
  }

  /** Each phrase whose tokens are a subset of the clause's, in any order but close together. */
  mentionsIn({ tokens }: Clause): Mention<Meaning>[] {
    const places = new Map<string, number[]>();
    tokens.forEach(({ key }, index) => append(places, key, index));
    return tokens.flatMap(({ key }, anchor) =>
      (this.byKey.get(key) ?? []).flatMap(({ phrase, meaning }) => {
        const at = placesOf(phrase, places, anchor);
        return at && hangsTogether(phrase, at, tokens) ? [{ meaning, at }] : [];
      }),
    );
  }
}

function placesOf(phrase: Phrase, places: ReadonlyMap<string, number[]>, anchor: number): number[] | undefined {
  const at: number[] = [];
  for (const key of phrase) {
    const free = places.get(key)?.filter((index) => !at.includes(index));
    if (!free?.length) return undefined;
    at.push(free.reduce((a, b) => (Math.abs(b - anchor) < Math.abs(a - anchor) ? b : a)));
  }
  return at.sort((a, b) => a - b);
}

/** "Heavy traffic and rain" is not heavy rain, and "wind no rain" is not no wind. */
function hangsTogether(phrase: Phrase, at: readonly number[], tokens: readonly Token[]): boolean {
  const strays = tokens
    .slice(at[0], at.at(-1))
    .filter(({ word }, index) => !at.includes(at[0]! + index) && !FILLERS.has(word));
  if (strays.length > MOST_STRAYS || strays.some(({ word }) => word === "and")) return false;
  const denial = at.find((index) => tokens[index]!.key === NOT);
  return denial === undefined || phrase.at(-1) === NOT || at.includes(objectOf(denial, tokens, at));
}

/** The first token after a denial that it does not pass through. */
function objectOf(denial: number, tokens: readonly Token[], mentioned: readonly number[]): number {
  const passes = ({ word }: Token) => FILLERS.has(word) || SEE_THROUGH.has(word);
  return tokens.findIndex((token, index) => index > denial && (mentioned.includes(index) || !passes(token)));
}

/** "Mine sweepers" does not also mention mines. */
export function longest<Kind extends Mention<unknown>>(mentions: readonly Kind[]): Kind[] {
  const byPlace = new Map<number, (readonly number[])[]>();
  for (const at of new Map(mentions.map(({ at }) => [at.join(), at])).values()) {
    for (const index of at) append(byPlace, index, at);
  }
  return mentions.filter(
    ({ at }) =>
      !byPlace.get(at[0]!)!.some((other) => other.length > at.length && at.every((index) => other.includes(index))),
  );
}

/** The stance of each mention. A denial or a hedge reaches to the end of its statement. */
export function stancesOf({ tokens, isUnsure }: Clause, mentions: readonly Mention<unknown>[]): Stance[] {
  const mentioned = [...new Set(mentions.flatMap(({ at }) => at))];
  let statements = 0;
  const statementOf = tokens.map(({ word }, index) => {
    const next = tokens[index + 1];
    return word === "and" && next && (OPENERS.has(next.word) || next.key === NOT) ? ++statements : statements;
  });
  const loose = (test: (token: Token) => boolean) =>
    tokens.flatMap((token, index) => (test(token) && !mentioned.includes(index) ? [index] : []));
  const denials = loose(({ key }) => key === NOT).map((index) => {
    const objects = [objectOf(index, tokens, mentioned)];
    // "No scouts or sweepers" denies both.
    for (let last = objects[0]!; mentioned.includes(last);) {
      const end = mentions.find(({ at }) => at.includes(last))!.at.at(-1)!;
      last = tokens[end + 1]?.word === "or" ? objectOf(end + 1, tokens, mentioned) : -1;
      objects.push(last);
    }
    return { index, objects, isClear: mentioned.includes(objects[0]!) };
  });
  const hedges = loose(({ word }) => HEDGES.has(word));

  return mentions.map(({ at }) => {
    const isNear = (index: number) => statementOf[index] === statementOf[at[0]!];
    const near = denials.filter(({ index }) => isNear(index));
    const direct = near.filter(({ objects }) => objects.some((index) => at.includes(index)));
    const isHedged = hedges.some((index) => isNear(index) && !(direct.length > 0 && tokens[index]!.word === "or"));
    if (isUnsure || isHedged || near.some(({ isClear }) => !isClear)) return "doubted";
    if (direct.length > 0) return direct.length === 1 ? "denied" : "doubted";
    return near.some(({ index }) => index < at.at(-1)!) ? "doubted" : "affirmed";
  });
}
