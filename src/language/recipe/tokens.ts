/** The words of the recipe language, and where one statement ends and the next begins. */
import { createToken, type IToken, Lexer, type TokenType } from "chevrotain";
import { NAME_PATTERN } from "../names.js";
import { NUMBER_PATTERN } from "../units.js";

/** Chevrotain drops the Unicode flag from patterns of its own. */
function unicodeToken(name: string, label: string, pattern: string): TokenType {
  const sticky = new RegExp(pattern, "uy");
  const exec = (text: string, offset: number) => {
    sticky.lastIndex = offset;
    return sticky.exec(text);
  };
  return createToken({ name, label, pattern: exec, line_breaks: false });
}

const sign = (name: string, pattern: string) => createToken({ name, pattern, label: `"${pattern}"` });

/** Keywords are names too, told apart by where they stand, so a step may be called `Stop`. */
export const Name = unicodeToken("Name", "a name", NAME_PATTERN);
/** Takes in whatever sticks to the number, so that `5sec` and `3DScan` each get one clear message. */
export const Time = unicodeToken(
  "Time",
  "a time",
  String.raw`-?${NUMBER_PATTERN}(?:,\d+)?(?:[^\S\n]*\p{L}[\p{L}\p{M}\p{N}_]*)?`,
);
export const Achieves = sign("Achieves", "=>");
export const Holds = sign("Holds", "::");
export const StartsWhen = sign("StartsWhen", ":=");
export const Colon = sign("Colon", ":");
export const Comma = sign("Comma", ",");
export const And = sign("And", "*");
export const Or = sign("Or", "+");
export const At = sign("At", "@");
export const Open = sign("Open", "(");
export const Close = sign("Close", ")");
const LineEnd = createToken({ name: "LineEnd", pattern: /\n/ });
const Blank = createToken({ name: "Blank", pattern: /[ \t\f\v\u00A0\u2000-\u200B\u202F\u3000\uFEFF]+|#[^\n]*/ });
const Stray = unicodeToken("Stray", "", "[^]");

const SIGNS = [Achieves, Holds, StartsWhen, Colon, Comma, And, Or, At, Open, Close];
export const TOKENS = [Blank, LineEnd, ...SIGNS, Name, Time, Stray];
const lexer = new Lexer(TOKENS, { positionTracking: "onlyOffset", safeMode: true, skipValidations: true });

const HEADS = new Set([Achieves, Holds, StartsWhen, Colon]);
const NEEDS_MORE = new Set(SIGNS.filter((type) => type !== Close));
const NEEDS_EARLIER = new Set(SIGNS.filter((type) => type !== Open));

/**
 * A line's end is a statement's end unless the statement is visibly unfinished. A line that opens like a statement
 * always starts one, so a slip in one statement never hides the next.
 */
export function statementsOf(text: string): IToken[][] {
  const tokens = lexer.tokenize(text).tokens.filter(({ tokenType }) => tokenType !== Blank);
  const statements: IToken[][] = [];
  let current: IToken[] | undefined;
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    const type = token.tokenType;
    if (type === LineEnd) continue;
    if (current && tokens[index - 1]!.tokenType === LineEnd) {
      const isHead = type === Name && HEADS.has(tokens[index + 1]?.tokenType ?? LineEnd);
      const goesOn = depth > 0 || NEEDS_MORE.has(current.at(-1)!.tokenType) || NEEDS_EARLIER.has(type);
      if (isHead || !goesOn) current = undefined;
    }
    if (!current) {
      statements.push((current = []));
      depth = 0;
    }
    current.push(token);
    if (type === Open) depth++;
    if (type === Close) depth--;
  }
  return statements;
}
