/** Where one statement ends and the next begins, and what kind each is. Its first two tokens say. */
import type { IToken, TokenType } from "chevrotain";
import type { Body } from "./syntax.js";
import * as t from "./tokens.js";

type Kind = Body["kind"];

/** These are followed by a colon. */
export const SECTIONS = new Map<string, Kind>([
  ["SUBACTIONS", "subactions"],
  ["SUCCEED_WHEN", "succeed-when"],
  ["ACHIEVED_WHEN", "achieved-when"],
  ["UNACHIEVABLE_WHEN", "unachievable-when"],
  ["IRRELEVANT_WHEN", "irrelevant-when"],
  ["ONLY_IF", "only-if"],
  ["STAGES", "stages"],
  ["RETURNS", "returns"],
  ["AUTONOMOUS", "autonomous"],
]);
/** These are followed by a name. */
export const DECLARATIONS = new Map<string, Kind>([
  ["IMPORT", "import"],
  ["ACTION", "action"],
  ["EVENT", "event"],
  ["DECISION", "decision"],
  ["STEP", "step"],
  ["ROLE", "role-terms"],
]);
const SIGNS = new Map<TokenType | undefined, Kind>([
  [t.Achieves, "recipe"],
  [t.Holds, "role"],
  [t.StartsWhen, "start"],
]);

const clauses = t.CLAUSE_WORDS.map((word) => t.keyword[word]);
/** A line that starts with one of these words goes on with such a statement. */
const SEQUELS: Partial<Record<Kind, readonly TokenType[]>> = {
  step: clauses,
  "role-terms": clauses,
  recipe: [t.keyword.GIVES],
  action: [t.keyword.GIVES, t.keyword.IS],
  event: [t.keyword.SAME],
  decision: [t.keyword.OPTIONS, t.keyword.WITHIN, t.keyword.ELSE],
  stages: [t.keyword.THEN],
};
const NEEDS_MORE = new Set([...t.JOINS, t.Open, t.OpenSquare]);
const NEEDS_EARLIER = new Set([...t.JOINS, t.Close, t.CloseSquare]);

export interface Sentence {
  /** Absent when it opens like no statement. */
  readonly kind: Kind | undefined;
  readonly tokens: IToken[];
}

/**
 * A line's end is a statement's end unless the statement is visibly unfinished. A line that opens like a statement
 * always starts one, so a slip in one statement never hides the next.
 */
export function sentencesOf(text: string): Sentence[] {
  const tokens = t.tokenize(text);
  const sentences: Sentence[] = [];
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    if (token.tokenType === t.LineEnd) continue;
    const current = sentences.at(-1);
    if (!current || tokens[index - 1]!.tokenType === t.LineEnd) {
      const kind = kindAt(token, tokens[index + 1]);
      const last = current?.tokens.at(-1)!.tokenType;
      // In a list, "Step WITHIN 5min" is about a step called Step.
      const opens = kind !== undefined && !(last === t.Comma && DECLARATIONS.get(token.image.toUpperCase()) === kind);
      if (!current || opens || !(depth > 0 || goesOn(current, token))) {
        sentences.push({ kind, tokens: [] });
        depth = 0;
      }
    }
    sentences.at(-1)!.tokens.push(token);
    depth += t.nesting(token);
  }
  return sentences;
}

function goesOn({ kind, tokens }: Sentence, { tokenType: next }: IToken): boolean {
  const last = tokens.at(-1)!.tokenType;
  if (NEEDS_MORE.has(last) || NEEDS_EARLIER.has(next) || (kind === "stages" && last === t.keyword.THEN)) return true;
  // The clauses after an unreadable line probably belong to it, and would only repeat its error.
  return (kind ? SEQUELS[kind] : clauses)?.includes(next) ?? false;
}

function kindAt(first: IToken, second: IToken | undefined): Kind | undefined {
  if (!t.isName(first)) return undefined;
  const word = first.image.toUpperCase();
  if (second?.tokenType === t.Colon) return SECTIONS.get(word);
  if (t.isName(second) || second?.tokenType === t.Text) return DECLARATIONS.get(word);
  return word === "SUBACTIONS" || word === "SUCCEED_WHEN" ? undefined : SIGNS.get(second?.tokenType);
}
