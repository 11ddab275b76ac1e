/** What a briefing settled. It heads the mission file as a comment, and so reaches the mission's bag. */
import { formatAmount } from "./amounts.js";
import type { Answer, Case, Question } from "./model.js";

export interface Briefed {
  /** The main case first, and each other after one that needs it. */
  readonly cases: readonly Case[];
  readonly answers: ReadonlyMap<Question, Answer>;
}

/** Lines that give these answers again, if they are typed. */
export const answerLines = (answers: Briefed["answers"]): string[] =>
  [...answers].map(
    ([question, answer]) =>
      `${question.name}: ${question.kind === "amount" ? formatAmount(answer as number, question) : answer}`,
  );

export function printRecord({ cases, answers }: Briefed): string {
  const lines = [...cases.map(({ name }) => `case ${name}`), ...answerLines(answers).map((line) => `answer ${line}`)];
  return lines.map((line) => `# briefed ${line}\n`).join("");
}

export function readRecord(mission: string): { cases: string[]; answers: string[] } {
  const lines = (kind: string) =>
    Array.from(mission.matchAll(new RegExp(`^# briefed ${kind} (.+)$`, "gm")), ([, rest]) => rest!.trim());
  return { cases: lines("case"), answers: lines("answer") };
}
