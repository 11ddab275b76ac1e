/** What a name may be, and which one the user probably meant. */
import { distance } from "fastest-levenshtein";
import { LIMITS } from "./limits.js";

/** Never `/` or `!`: the paths of plans and steps are built with those. */
export const NAME_PATTERN = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_-]*`;
const WHOLE_NAME = new RegExp(`^${NAME_PATTERN}$`, "u");

/** Why `text` cannot be a name, if it cannot. */
export function nameFault(text: string): string | undefined {
  if (text.length > LIMITS.nameLength) return `A name has at most ${LIMITS.nameLength} characters.`;
  if (WHOLE_NAME.test(text)) return undefined;
  if (text.includes("\uFFFD")) return `${quote(text)} holds bytes that are not UTF-8. Save the file as UTF-8.`;
  return `${quote(text)} is not a name. A name starts with a letter, and goes on with letters, digits, "_" or "-".`;
}

/** The candidate that `word` is a slip of the fingers away from. `slack` allows that many more slips. */
export function similar(word: string, candidates: Iterable<string>, slack = 0): string | undefined {
  const folded = fold(word);
  const allowed = folded.length < 3 ? 0 : (folded.length < 8 ? 1 : 2) + (folded.length > 4 ? slack : 0);
  let best: string | undefined;
  let bestSlips = allowed + 1;
  for (const candidate of candidates) {
    if (candidate === word || Math.abs(candidate.length - word.length) >= bestSlips) continue;
    const slips = slipsBetween(folded, fold(candidate));
    if (slips < bestSlips) [best, bestSlips] = [candidate, slips];
  }
  return best;
}

function fold(word: string): string {
  const lower = word.toLowerCase();
  return /^[ -~]*$/.test(lower) ? lower : lower.normalize("NFD").replace(/\p{M}/gu, "");
}

/** Edit distance, with two swapped letters as one slip. */
function slipsBetween(a: string, b: string): number {
  const edits = distance(a, b);
  if (edits !== 2 || a.length !== b.length) return edits;
  const first = a.split("").findIndex((letter, index) => letter !== b[index]);
  return a[first] === b[first + 1] && a[first + 1] === b[first] ? 1 : 2;
}

/** User text inside a message: short, and with nothing that a terminal would obey. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 57)}...` : text);
}

/** Text from outside as one line, with nothing that a terminal would obey. */
export const printableLine = (text: string): string => text.replace(/\p{Cc}+/gu, " ");

/** "a, b and c", cut short when there are many. */
export function listOf(items: readonly string[], conjunction = "and", most = 8): string {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1)}`;
}

/** "1 agent", "2 agents". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Of a step's name, which is `Action` or `Action#Label`. */
export function actionIn(step: string): string {
  const cut = step.indexOf("#");
  return cut < 0 ? step : step.slice(0, cut);
}

/** What a recipe calls a step or a role: `Back` for `GoTo#Back`. */
export const labelIn = (step: string): string => step.slice(step.indexOf("#") + 1);
