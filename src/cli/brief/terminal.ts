/** A briefing's two ends at a terminal or in a pipe. */
import { formatAnswer } from "../../briefing/amounts.js";
import type { Parties, Remark } from "../../briefing/conversation.js";
import type { Question } from "../../briefing/model.js";
import { CASE_LIMITS } from "../../language/cases-file.js";
import { listOf } from "../../language/names.js";
import { printableLine, print, printJson } from "../output.js";

export function openTerminal(json = false): Parties & { close(): void } {
  const lines = linesOf(process.stdin.setEncoding("utf8"));
  const { isTTY } = process.stdin;
  return {
    async hear() {
      if (isTTY && !json) print("> ");
      const { value } = await lines.next();
      // What was piped in is shown where it would have been typed.
      if (!json && !isTTY && value?.trim()) print(`> ${printableLine(value).trim()}\n`);
      if (!json && isTTY && value === undefined) print("\n");
      return value ?? undefined;
    },
    tell(remark) {
      const text = json ? undefined : wordsFor(remark);
      if (json) printJson(dataFor(remark));
      else if (text) print(`${printableLine(text)}\n`);
    },
    close: () => void process.stdin.destroy(),
  };
}

/** Of a line that is too long, only enough is kept to show that it is. */
async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<string, void> {
  const cut = (line: string) => line.slice(0, CASE_LIMITS.lineLength + 1);
  let rest = "";
  for await (const chunk of chunks) {
    const lines = (rest + chunk).split(/\r\n?|\n/).map(cut);
    rest = lines.pop()!;
    yield* lines;
  }
  if (rest) yield rest;
}

function hintFor(question: Question): string {
  if (question.kind === "choice")
    return question.isListed ? "" : ` [${listOf([...question.answers.keys()], "or", 20)}]`;
  return question.unit === "count" || question.unit === "number" ? "" : ` [${question.unit}]`;
}

function wordsFor(remark: Remark): string | undefined {
  switch (remark.kind) {
    case "asked":
      return remark.question.ask + hintFor(remark.question);
    case "answered":
      return `  ${remark.question.name}: ${formatAnswer(remark.question, remark.answer)}${remark.by ? `, says ${remark.by}` : ""}`;
    case "unclear":
      return `  ${remark.question ? `${remark.question.name}? ` : ""}${remark.why}`;
    case "unavailable":
      return `  ${remark.question.name}? No answer from ${remark.by}: ${remark.why.replace(/\.$/, "")}.`;
    case "help":
      return `  ${remark.text}`;
    case "no-fit":
      return `${remark.why} To change an answer, type "Question: answer".`;
    case "passed-over":
      return undefined;
  }
}

function dataFor(remark: Remark): object {
  const question = "question" in remark ? remark.question : undefined;
  if (!question || remark.kind !== "asked") return { ...remark, question: question?.name };
  const form = question.kind === "choice" ? { answers: [...question.answers.keys()] } : { unit: question.unit };
  return { ...remark, question: question.name, ask: question.ask, ...form };
}
