/** Parsing takes hundreds of bytes for each word, so a large file is first skimmed for more than the limits allow. */
import { CST, Lexer } from "yaml";
import { LIMITS } from "../model/limits.js";
import type { Problems } from "./diagnostics.js";
import type { Source } from "./source.js";

/** Shorter YAML cannot hold too many pieces. */
const SKIMMED_FROM = 256 * 1024;

/** For a file of lines of words, with comments from `#`. Reports it if it has too many. */
export function hasTooManyWords(source: Source, problems: Problems): boolean {
  if (source.text.length <= LIMITS.words) return false;
  let words = 0;
  for (const { index } of source.text.matchAll(/"[^"\n]{0,200}"|#.*|[\p{L}\p{M}\p{N}_]+|[\S\n]/gu)) {
    if (++words <= LIMITS.words) continue;
    problems.error(source.span(index), "limit", `A file has at most ${LIMITS.words} words, signs and lines.`);
    return true;
  }
  return false;
}

/** Where YAML is sure to be past a limit. */
export function excessInYaml(text: string): { of: "nesting" | "pieces"; offset: number } | undefined {
  if (text.length < SKIMMED_FROM) return undefined;
  let [offset, brackets, inLine, pieces] = [0, 0, 0, 0];
  let isScalar = false;
  for (const lexeme of new Lexer().lex(text)) {
    const type: string | null = isScalar ? null : CST.tokenType(lexeme);
    isScalar = type === "scalar";
    // The lexer's own markers are not in the text.
    if (lexeme === "" || type === "scalar" || type === "doc-mode" || type === "flow-error-end") continue;
    if (type === "newline") inLine = 0;
    else if (type === "flow-seq-end" || type === "flow-map-end") brackets = Math.max(0, brackets - 1);
    else if (type === "flow-seq-start" || type === "flow-map-start") {
      brackets++;
      // The collection that it opens takes as much room again.
      pieces++;
    } else if (type === "seq-item-ind" || type === "map-value-ind" || type === "explicit-key-ind") {
      if (brackets === 0) inLine++;
    }
    if (brackets + inLine > LIMITS.nesting + 1) return { of: "nesting", offset };
    if (++pieces > LIMITS.yamlPieces) return { of: "pieces", offset };
    offset += lexeme.length;
  }
  return undefined;
}
