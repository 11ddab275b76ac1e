/** A trainee's moves, as typed at the terminal or, each after its time, in a script. */
import { didYouMean, type Problems } from "../../language/diagnostics.js";
import { hasTooManyWords } from "../../language/excess.js";
import { type Line, linesOf } from "../../language/lines.js";
import { APPROVAL } from "../../language/recipe/decisions.js";
import type { Source, Word } from "../../language/source.js";
import type { Mission } from "../../model/mission.js";
import { listOf, quote } from "../../model/names.js";
import { DURATION_MS, readAmount } from "../../model/units.js";
import { actionOf, labelOf } from "../../protocol/paths.js";
import { formatTime } from "../narration/phrases.js";
import type { Role } from "./role.js";

export type Move =
  /** `choice` answers a decision. */
  | { readonly verb: "do"; readonly step: string; readonly choice?: string }
  | { readonly verb: "tell"; readonly fact: string; readonly is: boolean }
  | { readonly verb: "ask"; readonly fact: string }
  | { readonly verb: "quit" };

export type TimedMove = Move & { readonly atMs: number };

export const MOST_MOVES = 10_000;
const VERBS = ["do", "tell", "ask", "quit"];

export function readScript(source: Source, mission: Mission, role: Role, problems: Problems): TimedMove[] {
  const lines = hasTooManyWords(source, problems) ? [] : linesOf(source, problems);
  if (lines.length > MOST_MOVES) {
    problems.error(lines[MOST_MOVES]!.span, "limit", `A script has at most ${MOST_MOVES} moves.`);
    return [];
  }
  let lastMs = 0;
  return lines.flatMap((line) => {
    const atMs = readTime(line);
    const move = atMs !== undefined && readMove(line, mission, role);
    if (!move) return [];
    if (atMs < lastMs) {
      const message = `This comes before the move above it, at ${formatTime(lastMs / 1000)}.`;
      line.refuse(line.words[0]!.span, "bad-value", message, "Times count from the start of the drill.");
    }
    lastMs = atMs;
    return { ...move, atMs };
  });
}

/** A duration, or a time as timelines print it. */
function readTime(line: Line): number | undefined {
  line.accept("at");
  const word = line.take("a time");
  if (!word) return undefined;
  const amount = line.withUnit(word, DURATION_MS);
  const onClock = /^\d+(:[0-5]\d){1,2}(\.\d+)?$/.test(word.text);
  const written = onClock ? word.text.split(":").reduce((sum, part) => sum * 60 + Number(part), 0) : amount;
  const atMs = readAmount(written, { ...DURATION_MS, expected: "a time, such as 12s or 1:05.5" });
  line.accept(":");
  return typeof atMs === "number" ? atMs : line.refuse(word.span, "bad-value", atMs.fault);
}

export function readMove(line: Line, mission: Mission, role: Role): Move | undefined {
  const verb = VERBS.find((each) => line.accept(each));
  let move: Move | undefined;
  if (verb === undefined) return line.expected(listOf(VERBS.map(quote), "or"));
  if (verb === "quit") move = { verb };
  else if (verb === "do") move = readDeed(line, mission, role);
  else if (verb === "ask") {
    const fact = choose(line, line.take("a fact"), [...(mission.facts?.keys() ?? [])], "unknown-fact", "ask about");
    move = fact === undefined ? undefined : { verb, fact };
  } else {
    const is = !line.accept("not");
    const fact = choose(line, line.take("a fact"), [...role.own], "unknown-fact", "tell");
    move = fact === undefined ? undefined : { verb: "tell", fact, is };
  }
  line.end();
  return line.sound ? move : undefined;
}

function readDeed(line: Line, mission: Mission, { steps }: Role): Move | undefined {
  const byLabel = new Map([...steps.keys()].map((name) => [labelOf(name), name]));
  const step = byLabel.get(choose(line, line.take("a step"), [...byLabel.keys()], "unknown-step", "do") ?? "");
  if (step === undefined) return undefined;
  const decision = mission.decisions?.get(actionOf(step));
  if (!decision) return { verb: "do", step };
  const options = decision.options ?? APPROVAL;
  return { verb: "do", step, choice: choose(line, line.take(listOf(options, "or")), options, "bad-value", "answer") };
}

/** People type against the clock, so case matters only where it tells two names apart. */
function choose(line: Line, word: Word | undefined, names: readonly string[], code: string, verb: string) {
  if (!word) return undefined;
  const { text, span } = word;
  const alike = names.includes(text) ? [text] : names.filter((name) => name.toLowerCase() === text.toLowerCase());
  if (alike.length === 1) return alike[0];
  const advice = didYouMean(text, names, `You can ${verb} ${listOf(names, "or") || "nothing"}.`);
  return line.refuse(span, code, `You cannot ${verb} ${quote(text)}.`, advice);
}

/** As a line of a script. */
export function moveInWords(move: TimedMove): string {
  const object =
    move.verb === "do"
      ? [labelOf(move.step), move.choice !== undefined && JSON.stringify(move.choice)]
      : move.verb === "quit"
        ? []
        : [move.verb === "tell" && !move.is && "NOT", move.fact];
  return [formatTime(move.atMs / 1000), move.verb, ...object].filter(Boolean).join(" ");
}
