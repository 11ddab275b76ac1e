/** The grammar of recipes. It recovers from an error at the next statement, so each slip is reported once. */
import { EmbeddedActionsParser, EOF, type IParserErrorMessageProvider, type IToken, tokenLabel } from "chevrotain";
import { didYouMean, type Problems } from "../diagnostics.js";
import { LIMITS } from "../limits.js";
import { listOf, quote } from "../names.js";
import type { Source, Word } from "../source.js";
import type { Autonomy, Body, Expression, Statement } from "./syntax.js";
import * as t from "./tokens.js";

const KEYWORDS = new Map<string, Body["kind"]>([
  ["SUBACTIONS", "subactions"],
  ["SUCCEED_WHEN", "succeed-when"],
  ["AUTONOMOUS", "autonomous"],
]);
const SIGNS = new Map<unknown, Body["kind"]>([
  [t.Achieves, "recipe"],
  [t.Holds, "role"],
  [t.StartsWhen, "start"],
]);
const FORMS =
  'A line is "Recipe => Action", "SUBACTIONS: ...", "SUCCEED_WHEN: ...", "Role :: ...", "Step := ..." or "AUTONOMOUS: ...".';
const OPERATOR_ADVICE: readonly (readonly [RegExp, string])[] = [
  [/^(&|and)$/i, 'Write "*" for "and".'],
  [/^(\||or)$/i, 'Write "+" for "or".'],
  [/^\uFFFD$/, "Save the file as UTF-8."],
  [/^[/;]$/, 'A comment starts with "#", and a statement ends with its line.'],
  [/^["'“”‘’]$/, "Names are written without quotes."],
];

/** Each message is only what was expected. `parseRecipes` makes the sentence. */
const expectations: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: ({ expected }) => tokenLabel(expected),
  buildNotAllInputParsedMessage: ({ ruleName }) =>
    `${ruleName === "condition" ? '"*", "+"' : '","'} or the end of the line`,
  buildNoViableAltMessage: ({ customUserDescription }) => customUserDescription ?? "",
  buildEarlyExitMessage: () => "a name",
};

class RecipeParser extends EmbeddedActionsParser {
  source!: Source;

  constructor() {
    super(t.TOKENS, { maxLookahead: 1, skipValidations: true, errorMessageProvider: expectations });
    this.performSelfAnalysis();
  }

  word({ image, startOffset }: IToken): Word {
    return { text: image, span: { source: this.source, start: startOffset, end: startOffset + image.length } };
  }

  readonly names = this.RULE("names", () => {
    const names: Word[] = [];
    this.AT_LEAST_ONE_SEP({ SEP: t.Comma, DEF: () => names.push(this.word(this.CONSUME(t.Name))) });
    return names;
  });

  readonly autonomies = this.RULE("autonomies", () => {
    const steps: Autonomy[] = [];
    const GATE = () => this.LA(1).image.toUpperCase() === "WITHIN";
    this.AT_LEAST_ONE_SEP({
      SEP: t.Comma,
      DEF: () => {
        const step = this.word(this.CONSUME(t.Name));
        this.OR({ DEF: [{ GATE, ALT: () => this.CONSUME2(t.Name) }], ERR_MSG: 'a deadline, as in "WITHIN 10min"' });
        steps.push({ step, within: this.word(this.CONSUME(t.Time)) });
      },
    });
    return steps;
  });

  readonly condition = this.RULE("condition", (): Expression => {
    const parts = [this.SUBRULE(this.conjunction)];
    this.MANY(() => {
      this.CONSUME(t.Or);
      parts.push(this.SUBRULE2(this.conjunction));
    });
    return parts.length > 1 ? { kind: "any", parts } : parts[0]!;
  });

  private readonly conjunction = this.RULE("conjunction", (): Expression => {
    const parts = [this.SUBRULE(this.term)];
    this.MANY(() => {
      this.CONSUME(t.And);
      parts.push(this.SUBRULE2(this.term));
    });
    return parts.length > 1 ? { kind: "all", parts } : parts[0]!;
  });

  private readonly term = this.RULE("term", (): Expression => {
    const parenthesised = () => {
      this.CONSUME(t.Open);
      const inner = this.SUBRULE(this.condition);
      this.CONSUME(t.Close);
      return inner;
    };
    const delayed = (): Expression => {
      const delay = this.word(this.CONSUME(t.Time));
      const event = this.OPTION(() => {
        this.CONSUME(t.Colon);
        return this.SUBRULE(this.event);
      });
      return { ...event, kind: "leaf", delay };
    };
    const DEF = [{ ALT: parenthesised }, { ALT: delayed }, { ALT: () => this.SUBRULE2(this.event) }];
    return this.OR({ DEF, ERR_MSG: 'a step, an event, a time or "("' });
  });

  private readonly event = this.RULE("event", () => {
    const name = this.word(this.CONSUME(t.Name));
    const on = this.OPTION(() => {
      this.CONSUME(t.At);
      const ALT = () => this.word(this.CONSUME2(t.Name));
      return this.OR({ DEF: [{ ALT }], ERR_MSG: "SUCCESS, FAILURE or STOP" });
    });
    return { kind: "leaf" as const, name, on };
  });

  body(kind: Body["kind"], tokens: IToken[]): Body {
    this.input = tokens;
    if (kind === "autonomous") return { kind, steps: this.autonomies() };
    if (kind === "start" || kind === "succeed-when") return { kind, condition: this.condition() };
    return { kind, names: this.names() };
  }
}

const parser = new RecipeParser();

export function parseRecipes(source: Source, problems: Problems): Statement[] {
  parser.source = source;
  return t.statementsOf(source.text).map((tokens): Statement => {
    const head = parser.word(tokens[0]!);
    const kind = kindOf(tokens, problems);
    if (!kind) return { head, kind: "broken" };
    if (isWithinLimits(tokens, problems)) {
      const body = parser.body(kind, tokens.slice(2));
      const [error] = parser.errors;
      if (!error) return { head, ...body };
      reportUnexpected(error.message, error.token, tokens, problems);
    }
    return { head, kind: "broken", meant: kind };
  });
}

/** The first two tokens say what a statement is. */
function kindOf(tokens: IToken[], problems: Problems): Body["kind"] | undefined {
  const [first, second] = tokens as [IToken, IToken?];
  const { text, span } = parser.word(first);
  const keyword = KEYWORDS.get(text.toUpperCase());
  if (first.tokenType !== t.Name) {
    problems.error(span, "syntax", `A line cannot start with ${show(first)}.`, adviceOn(first) ?? FORMS);
  } else if (second?.tokenType === t.Colon) {
    if (keyword) return keyword;
    const advice = didYouMean(text, KEYWORDS.keys(), 'A role is written with "::", and a start condition with ":=".');
    problems.error(span, "syntax", `${quote(text)} is not ${listOf([...KEYWORDS.keys()], "or")}.`, advice);
  } else if (keyword && (keyword !== "autonomous" || !SIGNS.has(second?.tokenType))) {
    problems.error(span, "syntax", `Expected ":" after ${text}.`);
  } else if (SIGNS.has(second?.tokenType)) {
    return SIGNS.get(second?.tokenType);
  } else {
    const advice =
      second?.tokenType === t.Comma || !second ? "To go on with a list, end the line before with a comma." : FORMS;
    const message = `Expected "=>", "::" or ":=" after ${quote(text)}.`;
    problems.error(second ? parser.word(second).span : span, "syntax", message, adviceOn(second ?? first) ?? advice);
  }
  return undefined;
}

function isWithinLimits(tokens: IToken[], problems: Problems): boolean {
  let depth = 0;
  for (const token of tokens) {
    if (token.tokenType === t.Close) depth--;
    const excess =
      token.tokenType === t.Open && ++depth > LIMITS.nesting
        ? `Parentheses nest at most ${LIMITS.nesting} deep.`
        : token.image.length > LIMITS.nameLength && `A name has at most ${LIMITS.nameLength} characters.`;
    if (!excess) continue;
    problems.error(parser.word(token).span, "limit", excess);
    return false;
  }
  return true;
}

function reportUnexpected(expected: string, found: IToken, tokens: IToken[], problems: Problems): void {
  if (found.tokenType !== EOF) {
    const followsName = found.tokenType === t.Name && tokens[tokens.indexOf(found) - 1]?.tokenType === t.Name;
    const advice = adviceOn(found) ?? (followsName ? "A name holds no spaces." : undefined);
    problems.error(parser.word(found).span, "syntax", `Expected ${expected}, not ${show(found)}.`, advice);
    return;
  }
  const last = tokens.at(-1)!;
  problems.error(parser.word(last).span, "syntax", `Expected ${expected} after ${show(last)}.`);
}

function adviceOn({ image }: IToken): string | undefined {
  return OPERATOR_ADVICE.find(([pattern]) => pattern.test(image))?.[1];
}

function show({ image }: IToken): string {
  const invisible = /^[\p{C}\p{Z}]$/u.test(image);
  return invisible ? `the invisible character U+${image.codePointAt(0)!.toString(16).padStart(4, "0")}` : quote(image);
}
