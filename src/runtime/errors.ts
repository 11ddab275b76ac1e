/** Errors that are the user's to fix. */
import { getSystemErrorMap } from "node:util";
import { type Diagnostic, formatDiagnostic } from "../language/diagnostics.js";
import { InputError } from "../model/errors.js";

export { InputError };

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

/** The system's refusal becomes "Cannot WHAT: no space left on device." Any other error stays as it is. */
export function cannot(what: string, error: unknown): unknown {
  return error instanceof Error && "syscall" in error ? new InputError(`Cannot ${what}: ${causeOf(error)}.`) : error;
}

export function attempt<Result>(what: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw cannot(what, error);
  }
}
