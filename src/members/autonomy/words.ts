/** Rules in words, which `readRules` reads back as the same rules. */
import { counted, nameFault } from "../../model/names.js";
import { measureOf, type Type } from "../../model/types.js";
import type { LearnedRule, Rule } from "./rules.js";
import type { Topic } from "./topic.js";
import type { Feature } from "./tree.js";

const KEYWORDS = new Set("ask if and is not at over under always otherwise rules".split(" "));

export function ruleInWords({ answer, clauses, otherwise }: Rule, { parameters }: Topic): string {
  const tests = clauses.map(
    ({ parameter, relation, value }) => `${parameter} ${relation} ${valueInWords(value, parameters.get(parameter)!)}`,
  );
  const outcome = answer === undefined ? "ask me" : textInWords(answer);
  return tests.length > 0 ? `${outcome} if ${tests.join(" and ")}` : `${otherwise ? "otherwise" : "always"} ${outcome}`;
}

export interface Section {
  readonly topic: Topic;
  readonly rules: readonly (Rule | LearnedRule)[];
  readonly remark?: string;
}

export function rulesInWords(person: string, remark: string, sections: readonly Section[]): string {
  const lines = sections.flatMap(({ topic, rules, remark }) => {
    const worded = rules.map((rule) => ruleInWords(rule, topic));
    const width = Math.max(...worded.map(({ length }) => length));
    const support = rules.map((rule) =>
      "covers" in rule ? `  # fits ${rule.agrees} of ${counted(rule.covers, "answer")}` : "",
    );
    const body = worded.map((words, index) => `  ${words.padEnd(width)}${support[index]}`.trimEnd());
    return ["", `${topic.name}:`, ...(remark ? [`  # ${remark}`] : []), ...body];
  });
  return [`# ${remark}`, `Rules of ${person}`, ...lines, ""].join("\n");
}

function valueInWords(value: Feature, type: Type): string {
  if (typeof value !== "number") return typeof value === "string" ? textInWords(value) : String(value);
  const units = Object.entries(measureOf(type)?.units ?? {});
  if (value !== 0 && value % 60 === 0 && units.some(([unit]) => unit === "min")) return `${value / 60}min`;
  return `${value}${units.find(([unit, size]) => unit !== "" && size === 1)?.[0] ?? ""}`;
}

/** Text may come from anywhere, so nothing in it may end a line or be obeyed by a terminal. */
function textInWords(text: string): string {
  if (!nameFault(text) && !KEYWORDS.has(text.toLowerCase())) return text;
  const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (found) => found.split("").map(escaped).join(""));
}
