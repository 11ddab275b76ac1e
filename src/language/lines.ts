/** Files of one statement a line in plain words, such as a person's rules and a trainee's moves. */
import { LIMITS } from "../model/limits.js";
import { quote } from "../model/names.js";
import { type Measure, symbolOf } from "../model/units.js";
import type { Problems, Suggestion } from "./diagnostics.js";
import type { Source, Span, Word } from "./source.js";

/** A line's end, a comment, quoted text, signs, a time of the clock, a word, or a stray mark. */
const PIECES =
  /\n|#.*|"(?:[^"\\\n]|\\.)*"|“[^”\n]*”|['‘](?:[^'’\n]|['’](?=\p{L})){0,1000}['’]|[<>=!]+|\d+(?::\d[\d.]*)+|[^\s#"“<>=!:]+|\S/gu;
/** What ends a word in a sentence, and is no part of it. */
const STOPS = /(?<![.,;])[.,;]+$/;
const QUOTED = /^(["“]|['‘].*['’]$)/s;

/** Leaves out comments, empty lines and the stops after words. A word in quotation marks is given without them. */
export function linesOf(source: Source, problems: Problems): Line[] {
  const lines: Word[][] = [[]];
  for (const { 0: found, index } of source.text.matchAll(PIECES)) {
    const piece = found.replace(STOPS, "");
    const span = source.span(index, index + piece.length);
    if (piece === "\n") lines.push([]);
    else if (piece !== "" && !piece.startsWith("#"))
      lines.at(-1)!.push({ text: unquoted(piece, span, problems), span });
  }
  return lines.filter(({ length }) => length > 0).map((words) => new Line(words, problems));
}

function unquoted(piece: string, span: Span, problems: Problems): string {
  if (!QUOTED.test(piece)) return piece;
  if (piece.length > 1 && !piece.startsWith('"')) return piece.slice(1, -1);
  try {
    return JSON.parse(piece) as string;
  } catch {
    const cause =
      piece.length === 1 ? "This quotation mark is not closed." : "Write a backslash as \\\\, and a tab as \\t.";
    problems.error(span, "syntax", cause);
    return piece;
  }
}

/** Read from left to right. Only its first problem is reported. */
export class Line {
  sound = true;
  private next = 0;

  constructor(
    readonly words: readonly Word[],
    private readonly problems: Problems,
  ) {}

  static isQuoted({ span }: Word): boolean {
    return QUOTED.test(span.source.text.slice(span.start, span.end));
  }

  get span(): Span {
    return { ...this.words[0]!.span, end: this.words.at(-1)!.span.end };
  }

  get done(): boolean {
    return this.next >= this.words.length;
  }

  /** Passes over these keywords, in any case, if they come next. */
  accept(keywords: string): boolean {
    const wanted = keywords.split(" ");
    const found = wanted.every((keyword, index) => {
      const word = this.words[this.next + index];
      return word?.text.toLowerCase() === keyword && !Line.isQuoted(word);
    });
    if (found) this.next += wanted.length;
    return found;
  }

  take(what: string): Word | undefined {
    return this.done ? this.expected(what) : this.words[this.next++];
  }

  /** The number just taken with its unit, which may be the next word and may be spelled out, as in `5min`. */
  withUnit({ text }: Word, { units }: Measure): string {
    if (!/\d$/.test(text)) return text.replace(/(?<=\d)\p{L}+$/u, symbolOf);
    const unit = symbolOf(this.words[this.next]?.text ?? "").toLowerCase();
    if (unit === "" || !Object.hasOwn(units, unit)) return text;
    this.next++;
    return text + unit;
  }

  end(advice?: string): void {
    if (!this.done) this.expected("the end of the line", advice);
  }

  expected(what: string, advice?: string): undefined {
    const word = this.words[this.next];
    const { source, end } = this.span;
    const message = word ? `Expected ${what}, not ${quote(word.text)}.` : `Expected ${what} here.`;
    return this.refuse(word?.span ?? source.span(end), "syntax", message, advice);
  }

  refuse(span: Span, code: string, message: string, suggestion?: Suggestion): undefined {
    if (this.sound) this.problems.error(span, code, message, suggestion);
    this.sound = false;
    return undefined;
  }
}

/** Why a line that a person has typed is not read, if it is not. */
export function lineFault({ length }: string): string | undefined {
  if (length <= LIMITS.lineLength) return undefined;
  return `A line has at most ${LIMITS.lineLength} characters, so that one was not read.`;
}
