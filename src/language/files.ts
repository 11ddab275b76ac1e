/** Turns paths into sources, through a function that the caller supplies. */
import { dirname, isAbsolute, join } from "pathe";
import { LIMITS } from "../model/limits.js";
import { quote } from "../model/names.js";
import type { Problems } from "./diagnostics.js";
import { Source, type Word } from "./source.js";

/**
 * Gives a file's text, or throws an Error whose message is the cause: "there is no such file". The text of a `binary`
 * file is its bytes in base64, gzipped first or not, so that bags and deployments carry it as they do any other.
 */
export type Read = (path: string, binary?: boolean) => string;

export class Files {
  constructor(
    private readonly read: Read,
    private readonly problems: Problems,
  ) {}

  /** A path in a file is relative to that file. */
  resolve({ text, span }: Word): string {
    return isAbsolute(text) ? text : join(dirname(span.source.file), text);
  }

  /** `mention` is where another file names this one. */
  open(path: string, mention?: Word, binary = false): Source | undefined {
    return this.ifReadable(path, binary, (cause) => {
      const span = mention?.span ?? new Source(path, "").span();
      this.problems.error(span, "unreadable", `Cannot read ${quote(mention?.text ?? path)}: ${cause}.`);
    });
  }

  /** For a file that can be done without. */
  ifReadable(path: string, binary = false, otherwise?: (cause: string) => void): Source | undefined {
    let cause: string;
    try {
      const text = this.read(path, binary);
      if (text.length > LIMITS.fileBytes)
        cause = `${binary ? "even compressed, " : ""}it is larger than ${LIMITS.fileBytes / 2 ** 20} MiB`;
      else if (text.includes("\0")) cause = "it is not UTF-8 text";
      else return new Source(path, text);
    } catch (error) {
      cause = (error as Error).message;
    }
    otherwise?.(cause);
    return undefined;
  }
}

/** A path, or else the name of one of the standard library's files. */
export interface Mention {
  readonly word: Word;
  readonly standard?: boolean;
}
