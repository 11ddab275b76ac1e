/** What agents say in answer to a question. */
import { LIMITS } from "../model/limits.js";
import { listOf, quote } from "../model/names.js";
import type { StatusRow } from "../operator/status.js";
import { formatAmount } from "./amounts.js";
import type { Matcher } from "./match.js";
import type { Answer, PolledSource, Question } from "./model.js";

export const sourceName = (source: PolledSource): string => ("member" in source ? source.member : "the team");

/** An agent's reply is held to the same rules as a person's. Its bare numbers are in SI units, as all outputs are. */
export function readReply(reply: unknown, question: Question, matcher: Matcher): Answer | { why: string } {
  const text = textOf(reply, question);
  if (text === undefined) return { why: "its reply is not text, a number, true or false" };
  if (text.length > LIMITS.lineLength) return { why: `its reply has over ${LIMITS.lineLength} characters` };
  const { answers, doubts } = matcher.answerTo(question, text);
  return answers.get(question) ?? { why: `it said ${quote(text)}. ${doubts.get(question)!.why}` };
}

function textOf(reply: unknown, question: Question): string | undefined {
  if (typeof reply === "boolean") return reply ? "yes" : "no";
  if (typeof reply === "number") return question.kind === "amount" ? formatAmount(reply, question) : String(reply);
  return typeof reply === "string" ? reply : undefined;
}

const AT_LEISURE: readonly StatusRow["agent"][] = ["inactive", "waiting", "success", "failure"];

const isReady = (row: StatusRow | undefined): boolean =>
  row !== undefined && AT_LEISURE.includes(row.agent) && row.vehicle !== "silent" && row.trouble === undefined;

/** Throws if the rows do not tell. */
export function teamReply(
  { team, of }: Extract<PolledSource, { team: string }>,
  question: Question,
  rows: readonly StatusRow[],
): number | boolean {
  if (rows.every(({ agent, vehicle = "silent" }) => agent === "silent" && vehicle === "silent"))
    throw new Error("no robot answers");
  const byName = new Map(rows.map((row) => [row.robot, row]));
  if (team === "ready") {
    const ready = (of ?? [...byName.keys()]).map((name) => isReady(byName.get(name)));
    return question.kind === "amount" ? ready.filter(Boolean).length : ready.every(Boolean);
  }
  const names = of ?? rows.filter(({ vehicle }) => vehicle !== undefined).map(({ robot }) => robot);
  // The lowest of those that are known could hide a flat one.
  const unknown = names.filter((name) => byName.get(name)?.battery === undefined);
  if (unknown.length > 0 || names.length === 0)
    throw new Error(`no battery is reported${unknown.length > 0 ? ` by ${listOf(unknown)}` : ""}`);
  return Math.min(...names.map((name) => byName.get(name)!.battery!));
}
