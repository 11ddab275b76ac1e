/** A briefing's two ends at a terminal or in a pipe. */
import { formatAnswer, isUnitless } from "../briefing/amounts.js";
import type { Parties, Remark } from "../briefing/conversation.js";
import type { Question } from "../briefing/model.js";
import { listOf } from "../model/names.js";
import { printableLine, print, printJson } from "../runtime/output.js";
import { stopTyping, typedLines } from "../runtime/typed-lines.js";

export function openTerminal(json = false): Parties & { close(): void } {
  const lines = typedLines();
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
    close: stopTyping,
  };
}

function hintFor(question: Question): string {
  if (question.kind === "choice")
    return question.isListed ? "" : ` [${listOf([...question.answers.keys()], "or", 20)}]`;
  return isUnitless(question) ? "" : ` [${question.unit}]`;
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
