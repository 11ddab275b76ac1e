/** Errors that are the user's to fix. They end a command with a message and exit status 2, never a stack trace. */
import { getSystemErrorMap } from "node:util";
import { type Diagnostic, formatDiagnostic } from "../language/diagnostics.js";

export class InputError extends Error {
  override name = "InputError";
}

/** Problems in the user's files, each with its place. */
export class DiagnosticsError extends InputError {
  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(formatDiagnostic).join("\n"));
  }
}

/** "no such file or directory", without the code and the call that Node.js puts around it. */
export function causeOf(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
