/** A person shows who they are by the secret link to their own page. */
import { timingSafeEqual } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isatty } from "node:tty";
import { attempt, InputError } from "../errors.js";
import { printError } from "../output.js";
import { stopTyping, typedLines } from "../typed-lines.js";

const secretIn = (link: string): Buffer => Buffer.from(link.trim().split("#").at(-1)!);

/** One who answers at a terminal has no link. Being able to write to their state folder is then the proof. */
export async function proveToBe(person: string, folder: string): Promise<void> {
  const path = join(folder, `${person}.link`);
  if (!existsSync(path)) return;
  const wanted = secretIn(attempt(`read ${path}`, () => readFileSync(path, "utf8")));
  if (isatty(0)) printError(`Paste the link to ${person}'s page: `);
  // From standard input, since any account can read a command line.
  const line = await typedLines().next();
  stopTyping();
  const given = secretIn(line.done ? "" : line.value);
  if (given.length === 0 || given.length !== wanted.length || !timingSafeEqual(given, wanted))
    throw new InputError(`Only ${person} can agree, by giving the link to their own page. Nothing was agreed.`);
}
