/** Standard output and standard error. */
import { writeSync } from "node:fs";
import { isatty } from "node:tty";
import { styleText } from "node:util";
import { printableLine } from "../model/names.js";
import { causeOf, InputError } from "./errors.js";

export type Stream = "stdout" | "stderr";
export type Style = Parameters<typeof styleText>[0];
export type Paint = (style: Style, text: string) => string;

const DESCRIPTORS = { stdout: 1, stderr: 2 };
let onClosedPipe = (): void => process.exit();

/** Colour goes only to a terminal, and not where `NO_COLOR` or `TERM=dumb` declines it. */
export function paintFor(stream: Stream): Paint {
  const coloured = isatty(DESCRIPTORS[stream]) && process[stream].hasColors();
  return coloured ? (style, text) => styleText(style, text, { validateStream: false }) : (_, text) => text;
}

/** As under `| head`. A command that must not end at once, since it drives a vehicle, says what to do instead. */
export function endQuietlyOnClosedPipe(end = onClosedPipe): void {
  onClosedPipe = end;
}

/**
 * Blocks until the reader has taken the text. A simulation never yields to the event loop, so a stream would hold
 * its whole trace in memory and would not notice that the reader had gone.
 */
export function write(stream: Stream, text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length;) {
    try {
      written += writeSync(DESCRIPTORS[stream], bytes, written);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EAGAIN") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
      else if (stream === "stderr") return;
      else if (code === "EPIPE" || code === "ECONNRESET") return onClosedPipe();
      else throw new InputError(`Cannot write the output: ${causeOf(error)}.`);
    }
  }
}

export const print = (text: string): void => write("stdout", text);
export const printLines = (lines: readonly string[]): void => print(lines.map((line) => `${line}\n`).join(""));
export const printError = (text: string): void => write("stderr", text);
export const warn = (text: string): void => printError(`warning: ${text}\n`);
export const printJson = (value: unknown): void => print(`${JSON.stringify(value)}\n`);

/** Text from a bag, a robot or a file must not reach the terminal as commands. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n]+/gu, " ");
export { printableLine };

/** What a reader must know of a bag. Call it after reading, which finds some of them. */
export function printNotes({ notes }: { readonly notes: readonly string[] }): void {
  for (const note of notes) printError(`note: ${printable(note)}\n`);
}

/** Prints many short lines with few system calls. Call `flush` at the end. */
export class LinePrinter {
  private pending = "";
  private readonly batchLength = isatty(DESCRIPTORS.stdout) ? 0 : 16_384;

  line(text: string): void {
    this.pending += `${text}\n`;
    if (this.pending.length > this.batchLength) this.flush();
  }

  flush(): void {
    const text = this.pending;
    this.pending = "";
    print(text);
  }
}

export const EXIT = { success: 0, failure: 1, wrongInput: 2, noVerdict: 3, fault: 70 } as const;

/** A path as it must be typed, in a command that is printed for the user to copy. */
export function forShell(path: string): string {
  return /^[\p{L}\p{N}_./-]+$/u.test(path) ? path : `'${path.replaceAll("'", `'\\''`)}'`;
}
