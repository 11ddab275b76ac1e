/** Standard input, line by line. Unlike readline, it holds only so much of a line and never redraws a terminal. */
import { LIMITS } from "../model/limits.js";

/** Enough of a line that is too long for `lineFault` to see that it is. */
const cut = (line: string): string => line.slice(0, LIMITS.lineLength + 1);

/** Ends with the input, or at `stopTyping`. */
export async function* typedLines(): AsyncGenerator<string, void> {
  let rest = "";
  try {
    for await (const chunk of process.stdin.setEncoding("utf8") as AsyncIterable<string>) {
      const lines = (rest + chunk).split(/\r\n?|\n/).map(cut);
      rest = lines.pop()!;
      yield* lines;
    }
  } catch {
    // It was stopped, or the terminal has gone. Half a line is no answer.
    return;
  }
  if (rest) yield rest;
}

/** Lets the process exit though its input is still open. */
export const stopTyping = (): void => void process.stdin.destroy();
