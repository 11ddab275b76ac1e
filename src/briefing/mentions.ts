/** Where a clause mentions a phrase, and whether it affirms it, denies it or leaves it in doubt. */
import { append } from "../model/graph.js";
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
/** Fillers included. */
const MOST_BETWEEN = 8;
const HEDGES = wordSet(`maybe perhaps possibly probably might may could whether or either unsure unlikely
  doubt except instead rather avoid hardly stopped cancel cancelled forget yesterday earlier last`);
/** A denial passes through these, as in "we do not expect rain". Any other word may be what is denied. */
const SEE_THROUGH = wordSet("expect expecting need want use using take taking bring bringing got get known going");

export class Phrasebook<Meaning> {
  /** By a phrase's first key, and then by all of them, since many questions may share one phrase. */
  private readonly entries = new Map<string, Map<string, { phrase: Phrase; meanings: Meaning[] }>>();

  add(phrase: Phrase, meaning: Meaning): void {
    const first = phrase.find((key) => key !== NOT) ?? NOT;
    const alike = this.entries.get(first) ?? this.entries.set(first, new Map()).get(first)!;
    const entry = alike.get(phrase.join("|"));
    if (entry) entry.meanings.push(meaning);
    else if (phrase.length > 0) alike.set(phrase.join("|"), { phrase, meanings: [meaning] });
  }

  /** Each phrase whose tokens are a subset of the clause's, in any order but close together. */
  mentionsIn({ tokens }: Clause): Mention<readonly Meaning[]>[] {
    const places = new Map<string, number[]>();
    tokens.forEach(({ key }, index) => append(places, key, index));
    return [...places].flatMap(([first, anchors]) =>
      [...(this.entries.get(first)?.values() ?? [])].flatMap(({ phrase, meanings }) =>
        (phrase.every((key) => places.has(key)) ? anchors : []).flatMap((anchor) => {
          const at = placesOf(phrase, tokens, anchor);
          return at && hangsTogether(phrase, at, tokens) ? [{ meaning: meanings, at }] : [];
        }),
      ),
    );
  }
}

/** For each key, the nearest token that has it. */
function placesOf(phrase: Phrase, tokens: readonly Token[], anchor: number): number[] | undefined {
  const at: number[] = [];
  for (const key of phrase) {
    const isFree = (index: number) => tokens[index]?.key === key && !at.includes(index);
    let distance = 0;
    while (!isFree(anchor - distance) && !isFree(anchor + distance)) {
      if (++distance > phrase.length + MOST_BETWEEN) return undefined;
    }
    at.push(isFree(anchor - distance) ? anchor - distance : anchor + distance);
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
  return denial === undefined || phrase.at(-1) === NOT || at.includes(objectOf(denial, tokens, new Set(at)));
}

/** The first token after a denial that it does not pass through. */
function objectOf(denial: number, tokens: readonly Token[], mentioned: { has(index: number): boolean }): number {
  const passes = ({ word } = { word: "" }) => FILLERS.has(word) || SEE_THROUGH.has(word);
  let index = denial + 1;
  while (!mentioned.has(index) && passes(tokens[index])) index++;
  return index;
}

/** "Mine sweepers" does not also mention mines. */
export function longest<Kind extends Mention<unknown>>(mentions: readonly Kind[]): Kind[] {
  const byPlace = new Map<number, (readonly number[])[]>();
  for (const { at } of mentions) for (const index of at) append(byPlace, index, at);
  return mentions.filter(
    ({ at }) =>
      !byPlace.get(at[0]!)!.some((other) => other.length > at.length && at.every((index) => other.includes(index))),
  );
}

/** The stance of each mention. A denial or a hedge reaches to the end of its statement. */
export function stancesOf({ tokens, isUnsure }: Clause, mentions: readonly Mention<unknown>[]): Stance[] {
  /** For each token of a mention, where that mention ends. */
  const mentioned = new Map(mentions.flatMap(({ at }) => at.map((index) => [index, at.at(-1)!])));
  let statements = 0;
  const statementOf = tokens.map(({ word }, index) => {
    const next = tokens[index + 1];
    return word === "and" && next && (OPENERS.has(next.word) || next.key === NOT) ? ++statements : statements;
  });
  const loose = (test: (token: Token) => boolean) =>
    tokens.flatMap((token, index) => (test(token) && !mentioned.has(index) ? [index] : []));
  const denials = loose(({ key }) => key === NOT).map((index) => {
    const objects = [objectOf(index, tokens, mentioned)];
    // "No scouts or sweepers" denies both.
    for (let last = objects[0]!; mentioned.has(last);) {
      const end = mentioned.get(last)!;
      last = tokens[end + 1]?.word === "or" ? objectOf(end + 1, tokens, mentioned) : -1;
      objects.push(last);
    }
    return { index, objects, isClear: mentioned.has(objects[0]!) };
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
