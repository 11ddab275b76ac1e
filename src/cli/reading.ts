/** What the commands that read a bag have in common. */
import type { Bag } from "../record/bag.js";
import { printError } from "./output.js";

/** A bag may come from anyone, and its text must not reach the terminal as commands. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n]+/gu, " ");

/** Call it after reading, which finds some of them. */
export function printNotes({ notes }: Pick<Bag, "notes">): void {
  for (const note of notes) printError(`note: ${printable(note)}\n`);
}
