/** Text to statements. It recovers from an error at the next statement, so each slip is reported once. */
import { EOF, type IToken, tokenLabel } from "chevrotain";
import { LIMITS } from "../../model/limits.js";
import { quote, similar } from "../../model/names.js";
import { DECIMAL_ADVICE } from "../../model/units.js";
import { decimalCommas, digitsAround, reportDecimalComma } from "../decimal-comma.js";
import { didYouMean, type Problems } from "../diagnostics.js";
import { hasTooManyWords } from "../excess.js";
import type { Source } from "../source.js";
import { RecipeGrammar } from "./grammar.js";
import { DECLARATIONS, SECTIONS, sentencesOf } from "./statements.js";
import type { Statement } from "./syntax.js";
import * as t from "./tokens.js";

const FORMS =
  'A line is "Recipe => Action", "SUBACTIONS: ...", "Role :: ...", "Step := ...", "STEP Step ..." or the like.';
const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/^(&|and)$/i, 'Write "*" for "and".'],
  [/^(\||or)$/i, 'Write "+" for "or".'],
  [/^\uFFFD$/, "Save the file as UTF-8."],
  [/^[/;]$/, 'A comment starts with "#", and a statement ends with its line.'],
  [/^["'“”‘’]/, 'Names are written without quotes, and text between two plain " on one line.'],
  [/^[.<>]|^[=!]=/, 'A test of a value goes in square brackets, as in "Measure[depth < 2m]".'],
];
const SEPARATORS: Readonly<Record<string, string>> = {
  condition: '"*", "+"',
  terms: "a clause, such as WITHIN 5min,",
  event: '"SAME WITHIN"',
  stages: '",", THEN',
  decision: "ELSE",
};

/** Each message is only what was expected. `reportUnexpected` makes the sentence. */
const grammar = new RecipeGrammar({
  buildMismatchTokenMessage: ({ expected }) => tokenLabel(expected),
  buildNotAllInputParsedMessage: ({ ruleName }) => `${SEPARATORS[ruleName] ?? '","'} or the end of the line`,
  buildNoViableAltMessage: ({ customUserDescription }) => customUserDescription ?? "",
  buildEarlyExitMessage: ({ ruleName }) => (["WITH", "returns"].includes(ruleName) ? "a value" : "a name"),
});

export function parseRecipes(source: Source, problems: Problems): Statement[] {
  if (hasTooManyWords(source, problems)) return [];
  grammar.source = source;
  return sentencesOf(source.text).map(({ kind, tokens }): Statement => {
    const head = grammar.word(tokens[0]!);
    if (!kind) reportOpening(tokens, problems);
    else if (isWithinLimits(tokens, problems) && !hasDecimalCommas(tokens, problems)) {
      const isDeclaration = DECLARATIONS.get(head.text.toUpperCase()) === kind;
      const body = grammar.body(kind, tokens.slice(isDeclaration ? 1 : 2));
      const [error] = grammar.errors;
      if (!error) return { head, ...body };
      reportUnexpected(error.message, error.token, tokens, problems);
    }
    return { head, kind: "broken", meant: kind };
  });
}

function reportOpening(tokens: IToken[], problems: Problems): void {
  const [first, second] = tokens as [IToken, IToken?];
  const { text, span } = grammar.word(first);
  const upper = text.toUpperCase();
  const meant = text === upper ? similar(text, [...DECLARATIONS.keys(), ...t.CLAUSE_WORDS]) : undefined;
  if (!t.isName(first)) {
    problems.error(span, "syntax", `A line cannot start with ${show(first)}.`, adviceOn(first) ?? FORMS);
  } else if (second?.tokenType === t.Colon) {
    const advice = didYouMean(text, SECTIONS.keys(), 'A role is written with "::", and a start condition with ":=".');
    problems.error(span, "syntax", `${quote(text)} is not a keyword such as SUBACTIONS.`, advice);
  } else if (SECTIONS.has(upper)) {
    problems.error(span, "syntax", `Expected ":" after ${text}.`);
  } else if ((t.CLAUSE_WORDS as readonly string[]).includes(upper)) {
    problems.error(span, "syntax", `${text} belongs to a step.`, 'Put it straight after a line such as "STEP MyStep".');
  } else if (meant) {
    problems.error(span, "syntax", `${quote(text)} is not a keyword.`, `Did you mean ${quote(meant)}?`);
  } else {
    const isList = second?.tokenType === t.Comma || !second;
    const advice = isList ? "To go on with a list, end the line before with a comma." : FORMS;
    const message = `Expected "=>", "::" or ":=" after ${quote(text)}.`;
    problems.error(second ? grammar.word(second).span : span, "syntax", message, adviceOn(second ?? first) ?? advice);
  }
}

function isWithinLimits(tokens: IToken[], problems: Problems): boolean {
  let depth = 0;
  for (const token of tokens) {
    depth += t.nesting(token);
    const excess =
      depth > LIMITS.nesting
        ? `Brackets nest at most ${LIMITS.nesting} deep.`
        : token.image.length > LIMITS.nameLength && `A name or a text has at most ${LIMITS.nameLength} characters.`;
    if (!excess) continue;
    problems.error(grammar.word(token).span, "limit", excess);
    return false;
  }
  return true;
}

/** Each pair of brackets is a list of its own, and so is the statement outside them. */
function hasDecimalCommas(tokens: IToken[], problems: Problems): boolean {
  const { source } = grammar;
  const lists: number[][] = [[]];
  const open = [...lists];
  const named: number[] = [];
  for (const [index, token] of tokens.entries()) {
    const at = token.startOffset;
    if (t.nesting(token) > 0) open.push((lists[lists.length] = []));
    else if (t.nesting(token) < 0 && open.length > 1) open.pop();
    else if (token.tokenType === t.Comma) {
      open.at(-1)!.push(at);
      // As in `height = 1,5m` and `payload > 1,5kg`, where no other item begins with a number.
      if (/^[<>=!]+$/.test(tokens[index - 2]?.image ?? "") && digitsAround(source.text, at)) named.push(at);
    }
  }
  const found = new Set([...named, ...lists.flatMap((commas) => decimalCommas(source.text, commas))]);
  for (const at of found) reportDecimalComma(source.text, at, source.span(at, at + 1), problems);
  return found.size > 0;
}

function reportUnexpected(expected: string, found: IToken, tokens: IToken[], problems: Problems): void {
  if (found.tokenType === EOF) {
    const last = tokens.at(-1)!;
    problems.error(grammar.word(last).span, "syntax", `Expected ${expected} after ${show(last)}.`);
    return;
  }
  const before = tokens[tokens.indexOf(found) - 1];
  let advice = adviceOn(found);
  if (found.tokenType === t.Comma && before?.tokenType === t.Amount) advice = DECIMAL_ADVICE;
  else if (found.tokenType === t.Colon && expected === '")"')
    advice = 'An argument is named with "=", as in "height = 30m".';
  else if (t.isName(found)) {
    const meant = expected.startsWith("a clause") ? similar(found.image, t.CLAUSE_WORDS, 1) : undefined;
    advice ??= meant ? `Did you mean ${quote(meant)}?` : t.isName(before) ? "A name holds no spaces." : undefined;
  }
  problems.error(grammar.word(found).span, "syntax", `Expected ${expected}, not ${show(found)}.`, advice);
}

function adviceOn({ image }: IToken): string | undefined {
  return ADVICE.find(([pattern]) => pattern.test(image))?.[1];
}

function show({ image }: IToken): string {
  const invisible = /^[\p{C}\p{Z}]$/u.test(image);
  return invisible ? `the invisible character U+${image.codePointAt(0)!.toString(16).padStart(4, "0")}` : quote(image);
}
