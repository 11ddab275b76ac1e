/** Diagnostics for a person: the place, the cause, the line with the fault underlined, and what to do. */
import type { Diagnostic } from "../language/diagnostics.js";
import { type Paint, paintFor, type Stream, write } from "./output.js";

const EXCERPT_LENGTH = 120;

export function printProblems(diagnostics: readonly Diagnostic[], stream: Stream = "stderr"): void {
  const paint = paintFor(stream);
  write(stream, diagnostics.map((diagnostic) => `${describe(diagnostic, paint)}\n\n`).join(""));
}

function describe(diagnostic: Diagnostic, paint: Paint): string {
  const { file, line, column, severity, code, message, suggestion, sourceLine, length } = diagnostic;
  const colour = severity === "error" ? "red" : "yellow";
  const heading = `${paint("bold", `${visible(file)}:${line}:${column}:`)} ${paint(colour, `${severity} ${code}:`)}`;
  const lines = [`${heading} ${visible(message)}`];
  if (sourceLine.trim()) {
    const from = column > EXCERPT_LENGTH - 20 ? column - EXCERPT_LENGTH / 2 : 0;
    const to = from + EXCERPT_LENGTH;
    const before = (from > 0 ? "..." : "") + visible(sourceLine.slice(from, column - 1));
    const rest = visible(sourceLine.slice(column - 1, to)) + (sourceLine.length > to ? "..." : "");
    const underline = paint(colour, "^".repeat(Math.min(length, to - column + 1)));
    lines.push(paint("dim", `  ${line} | `) + before + rest);
    lines.push(paint("dim", `  ${" ".repeat(String(line).length)} | `) + " ".repeat(before.length) + underline);
  }
  if (suggestion) lines.push(`  ${visible(suggestion)}`);
  return lines.join("\n");
}

/** A file's control characters must not reach the terminal. Each keeps its column. */
function visible(text: string): string {
  return text.replaceAll("\t", " ").replace(/\p{Cc}/gu, "\uFFFD");
}
