/** Problems in users' files, as data. */
import { LIMITS } from "../model/limits.js";
import { quote, similar } from "../model/names.js";
import type { Span } from "./source.js";

export type Severity = "error" | "warning";

export interface Diagnostic {
  readonly severity: Severity;
  /** Stable, for tools and tests. */
  readonly code: string;
  readonly message: string;
  readonly suggestion?: string;
  readonly file: string;
  /** Lines and columns count from 1. */
  readonly line: number;
  readonly column: number;
  /** How much of the line is at fault. */
  readonly length: number;
  readonly sourceLine: string;
}

/** What to do about a problem. A function is called only if the problem is listed. */
export type Suggestion = string | undefined | (() => string | undefined);

export function didYouMean(word: string, candidates: Iterable<string>, otherwise?: string): Suggestion {
  return () => {
    const meant = similar(word, candidates, 1);
    return meant === undefined ? otherwise : `Did you mean ${quote(meant)}?`;
  };
}

/** Collects every problem of one compilation. */
export class Problems {
  private readonly listed: Diagnostic[] = [];
  private readonly counts = { error: 0, warning: 0 };
  private readonly latest = new Map<string, number>();

  get errorCount(): number {
    return this.counts.error;
  }

  /** Whether an error with one of these codes has come since `errorCount` was read. */
  hasSince(errorCount: number, codes: readonly string[]): boolean {
    return codes.some((code) => (this.latest.get(code) ?? -1) >= errorCount);
  }

  /** Whether more of this severity would only be counted. */
  isFull(severity: Severity): boolean {
    return this.counts[severity] >= LIMITS.listedProblems;
  }

  error(span: Span, code: string, message: string, suggestion?: Suggestion): void {
    this.add("error", span, code, message, suggestion);
  }

  warning(span: Span, code: string, message: string, suggestion?: Suggestion): void {
    this.add("warning", span, code, message, suggestion);
  }

  add(severity: Severity, { source, start, end }: Span, code: string, message: string, suggestion?: Suggestion): void {
    if (severity === "error") this.latest.set(code, this.counts.error);
    if (this.counts[severity]++ >= LIMITS.listedProblems) return;
    const { line, column } = source.position(start);
    const sourceLine = source.line(line);
    const advice = typeof suggestion === "function" ? suggestion() : suggestion;
    this.listed.push({
      severity,
      code,
      message,
      ...(advice === undefined ? {} : { suggestion: advice }),
      file: source.file,
      line,
      column,
      length: Math.max(1, Math.min(end - start, sourceLine.length - column + 1)),
      sourceLine,
    });
  }

  /** File by file, from top to bottom. */
  list(): Diagnostic[] {
    const files = [...new Set(this.listed.map(({ file }) => file))];
    const sorted = this.listed.toSorted(
      (a, b) => files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line || a.column - b.column,
    );
    for (const severity of ["error", "warning"] as const) {
      const unlisted = this.counts[severity] - LIMITS.listedProblems;
      if (unlisted <= 0) continue;
      const last = sorted.findLast((diagnostic) => diagnostic.severity === severity)!;
      const message = `${unlisted} more ${severity}s are not listed.`;
      sorted.push({ ...last, code: "too-many-problems", message, suggestion: undefined, sourceLine: "" });
    }
    return sorted;
  }
}

/** One line, in the form that editors can jump from. */
export function formatDiagnostic({ file, line, column, severity, code, message, suggestion }: Diagnostic): string {
  return `${file}:${line}:${column}: ${severity} ${code}: ${message}${suggestion ? ` ${suggestion}` : ""}`;
}
