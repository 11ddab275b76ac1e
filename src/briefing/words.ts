/** Free text as clauses of tokens, in which case, accents, punctuation and inflection no longer matter. */
import { stemmer } from "stemmer";
import type { Phrase } from "./model.js";
import { numberAt, type Spoken } from "./numbers.js";

export interface Token {
  /** As it was said, in lower case. */
  readonly word: string;
  /** What is compared. */
  readonly key: string;
  readonly number?: Spoken;
}

export interface Clause {
  readonly tokens: readonly Token[];
  /** Its sentence asks or supposes, and so states nothing. */
  readonly isUnsure: boolean;
  /** It comes after a "but". */
  readonly objects: boolean;
}

export const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** The key of every word that negates. */
export const NOT = "not";
const NEGATIONS = wordSet("no not non never none without neither nor");
const ARTICLES = wordSet("a an the");
/** After one of these, "no" is an answer of its own, and "and" begins a new statement. */
export const OPENERS = wordSet("i it its we they there this that the you");
const ASKING = wordSet("is are was were do does did will can could should shall would has have");
const PRONOUNS = wordSet("i it we they there you anyone anybody");
/** Words that carry nothing by themselves. */
export const FILLERS = new Set([
  ...OPENERS,
  ...ARTICLES,
  ...ASKING,
  ...wordSet(`am be been of to at in on for with any some our us them so very really about around roughly please
    thanks thank um uh er well just now today currently`),
]);

const CONTRACTION = /\b(ca|wo|is|are|was|were|do|does|did|has|have|had|could|should|would|must|need)n'?t\b|\bcannot\b/g;
const PIECE =
  /(?:(?<![\p{L}\p{N}])-)?(?:\d+(?:[.,]\d+)*|(?<![\p{L}\p{N}.])\.\d+)(?:e[+-]?\d+)?|[\p{L}\p{M}]+|[%°/<>.,;!?]| - /gu;

function piecesOf(text: string): string[] {
  const plain = text
    .replace(/[‘’ʼ`´]/g, "'")
    .replace(/[−–—]/g, "-")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\p{Cf}]/gu, "")
    .replaceAll("ß", "ss")
    .replace(
      CONTRACTION,
      (_, verb: string | undefined) => `${verb === "wo" ? "will" : verb === "ca" || !verb ? "can" : verb} not`,
    )
    .replace(/'(?:s|re|ll|ve|d|m)\b/g, "");
  return plain.match(PIECE) ?? [];
}

function tokensOf(words: readonly string[]): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < words.length;) {
    const [word, number] = [words[at]!, numberAt(words, at)];
    if (number) tokens.push({ word, key: `${number.value} ${number.quantity ?? ""}`, number });
    else tokens.push({ word, key: NEGATIONS.has(word) ? NOT : stemmer(word) });
    at = number?.end ?? at + 1;
  }
  return tokens;
}

const isBreak = (piece: string): boolean => /^(?:[.,;!?]| - |but)$/.test(piece);

export function clausesOf(text: string): Clause[] {
  const clauses: Clause[] = [];
  const pieces = [...piecesOf(text), "."];
  let sentence: { words: string[]; objects: boolean }[] = [{ words: [], objects: false }];
  for (const [index, piece] of pieces.entries()) {
    if (!isBreak(piece)) sentence.at(-1)!.words.push(piece);
    // A recogniser writes no commas and no question marks: "no it is dark", "is it dark".
    const interjects = piece === "no" && OPENERS.has(pieces[index + 1]!);
    if (isBreak(piece) || interjects) sentence.push({ words: [], objects: piece === "but" });
    if (!/^[.;!?]$/.test(piece)) continue;
    const supposes = sentence.some(({ words }) => words.includes("if") || words.includes("unless"));
    for (const { words, objects } of sentence.filter(({ words }) => words.length > 0)) {
      const asks = piece === "?" || (ASKING.has(words[0]!) && PRONOUNS.has(words[1] ?? ""));
      clauses.push({ tokens: tokensOf(words), isUnsure: asks || supposes, objects });
    }
    sentence = sentence.slice(-1);
  }
  return clauses;
}

/** An article at its end is a letter, as in "plan A". */
export function phraseOf(text: string): Phrase {
  const tokens = tokensOf(piecesOf(text).filter((piece) => !isBreak(piece)));
  return tokens.filter(({ word }, at) => at === tokens.length - 1 || !ARTICLES.has(word)).map(({ key }) => key);
}

/** "NorthField" and "north_field" are both said as "north field". */
export const phraseOfName = (name: string): Phrase => phraseOf(name.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2"));
