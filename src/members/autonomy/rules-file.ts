/** Reads the rules that a person has typed or edited. */
import { didYouMean, type Problems, type Suggestion } from "../../language/diagnostics.js";
import { hasTooManyWords } from "../../language/excess.js";
import { Line, linesOf } from "../../language/lines.js";
import type { Source, Word } from "../../language/source.js";
import { listOf, quote, similar } from "../../model/names.js";
import { aType, MEASURES, measureOf, type Type } from "../../model/types.js";
import { readAmount } from "../../model/units.js";
import { readFlag } from "../values.js";
import { type Clause, overrides, type Relation, RELATIONS, type Rule } from "./rules.js";
import type { Topic } from "./topic.js";
import type { Feature } from "./tree.js";

export interface Reader {
  readonly person: string;
  readonly topics: ReadonlyMap<string, Topic>;
  /** Why a decision is always put to the person, if it is. */
  barred(decision: string): string | undefined;
  /** The texts that a parameter has had, against which slips of the fingers are found. */
  seen(decision: string, parameter: string): ReadonlySet<string>;
}

const MOST_RULES = 5000;
/** The longest first. */
const SPELLINGS: readonly (readonly [string, Relation])[] = [
  ["is more than", "is over"],
  ["is less than", "is under"],
  ["=", "is"],
  ...(Object.keys(RELATIONS) as Relation[]).flatMap((relation) => [
    [relation, relation] as const,
    [RELATIONS[relation], relation] as const,
  ]),
];

/** By decision. Of no use if an error was reported. */
export function readRules(source: Source, reader: Reader, problems: Problems): Map<string, Rule[]> {
  const book = new Map<string, Rule[]>();
  if (hasTooManyWords(source, problems)) return book;
  const [heading, ...lines] = linesOf(source, problems);
  const owner = heading?.accept("rules of") && heading.take("a name");
  if (!heading || !owner) {
    const message = `The file must begin with "Rules of ${reader.person}".`;
    problems.error(heading?.span ?? source.span(), "missing-line", message);
    return book;
  }
  if (owner.text !== reader.person)
    problems.error(owner.span, "wrong-person", `These are the rules of ${quote(owner.text)}, not of ${reader.person}.`);
  heading.accept(":");
  heading.end();
  if (lines.length > MOST_RULES) {
    problems.error(lines[MOST_RULES]!.span, "limit", `A file has at most ${MOST_RULES} rules.`);
    return book;
  }

  let section: { topic?: Topic; rules: Rule[] } | undefined;
  for (const line of lines) {
    if (line.words.length === 2 && line.words[1]!.text === ":") {
      const { text, span } = line.words[0]!;
      section = { topic: reader.topics.get(text), rules: [] };
      const advice = didYouMean(text, reader.topics.keys(), `There is ${listOf([...reader.topics.keys()])}.`);
      if (!section.topic)
        line.refuse(span, "unknown-action", `${quote(text)} is no decision of ${reader.person}.`, advice);
      else if (book.has(text)) line.refuse(span, "duplicate", `${quote(text)} is given twice.`);
      else book.set(text, section.rules);
    } else if (!section) {
      line.refuse(line.span, "syntax", "A rule goes under its decision's name, which ends in a colon.");
    } else if (section.topic) {
      const rule = readRule(line, section.topic, reader, section.rules);
      if (rule && admissible(rule, line, section.rules, reader.barred(section.topic.name))) section.rules.push(rule);
    }
  }
  return book;
}

function admissible({ answer }: Rule, line: Line, earlier: readonly Rule[], barred: string | undefined): boolean {
  if (answer === undefined) return true;
  if (barred) line.refuse(line.span, "always-asked", `No rule can answer this, since ${barred}.`, "Remove the rule.");
  else if (earlier.some((rule) => !overrides(rule) && rule.clauses.length === 0))
    line.refuse(line.span, "no-effect", "An earlier rule takes every case.", "Move this rule above it.");
  return line.sound;
}

function readRule(line: Line, topic: Topic, reader: Reader, earlier: readonly Rule[]): Rule | undefined {
  const untested = () => ["always", "otherwise"].find((keyword) => line.accept(keyword));
  let scope = untested();
  let answer: string | undefined;
  if (!line.accept("ask me")) {
    const word = line.take('an answer or "ask me"');
    if (!word) return undefined;
    answer = word.text;
    if (!topic.options.includes(answer)) {
      const all = [...topic.options, "ask me"];
      const advice = didYouMean(answer, all, `A rule begins with ${listOf(all.map(quote), "or")}.`);
      return line.refuse(word.span, "bad-value", `${quote(answer)} is no answer to ${topic.name}.`, advice);
    }
  }
  const clauses: Clause[] = [];
  // An answer with no test must say so, or a line that an editor has wrapped would answer everything.
  scope ??= untested();
  if (!scope) {
    if (!line.accept("if")) return line.expected('"if" or "always"');
    do {
      const clause = readClause(line, topic, reader);
      if (!clause) return undefined;
      clauses.push(clause);
    } while (line.accept("and"));
  }
  line.end(clauses.length > 0 ? 'Join tests with "and". For "or", write a second rule.' : undefined);
  // An answer gives way to those above it, whichever word it was written with.
  const otherwise = answer === undefined ? scope === "otherwise" : scope && earlier.some((rule) => !overrides(rule));
  return line.sound ? { answer, clauses, ...(otherwise && { otherwise }) } : undefined;
}

function readClause(line: Line, { name, parameters }: Topic, reader: Reader): Clause | undefined {
  const word = line.take("a parameter");
  if (!word) return undefined;
  const { text: parameter, span } = word;
  const type = parameters.get(parameter);
  if (!type) {
    const known = [...parameters.keys()];
    const advice: Suggestion = didYouMean(parameter, known, `Rules can test ${listOf(known, "and", 20) || "nothing"}.`);
    return line.refuse(span, "unknown-value", `${name} has no ${quote(parameter)} to test.`, advice);
  }
  const relation = SPELLINGS.find(([spelling]) => line.accept(spelling))?.[1];
  if (!relation) return line.expected('"is", "is not", "is over", "is under", "is at most" or "is at least"');
  if (type.kind !== "number" && relation !== "is" && relation !== "is not")
    return line.refuse(span, "wrong-type", `${quote(parameter)} is ${aType(type)}, so it either "is" or "is not".`);
  const written = line.take("a value");
  const value = written && readFeature(line, written, type, reader.seen(name, parameter));
  return value === undefined ? undefined : { parameter, relation, value };
}

function readFeature(line: Line, word: Word, type: Type, seen: ReadonlySet<string>): Feature | undefined {
  const { text, span } = word;
  if (type.kind === "flag") return readFlag(text) ?? line.refuse(span, "wrong-type", "Expected true or false.");
  if (type.kind !== "number") {
    if (seen.has(text) || Line.isQuoted(word)) return text;
    if (/^\p{P}|\p{P}$|[`´]/u.test(text)) {
      const advice = "Leave it out or, if it is part of the text, put the whole in quotation marks.";
      return line.refuse(span, "bad-value", `${quote(text)} has punctuation around it.`, advice);
    }
    const meant = similar(text, seen);
    if (meant === undefined) return text;
    const advice = `Did you mean ${quote(meant)}? If not, put it in quotation marks.`;
    return line.refuse(span, "bad-value", `No answer so far was to ${quote(text)}.`, advice);
  }
  const measure = measureOf(type) ?? MEASURES.number;
  const written = line.withUnit(word, measure);
  const amount = readAmount(written, measure);
  if (typeof amount !== "number") return line.refuse(span, "wrong-unit", amount.fault);
  // "Over 15" is minutes to a person and seconds to a program.
  if (measure !== MEASURES.number && amount !== 0 && /\d$/.test(written)) {
    const unit = line.done || line.accept("and") ? undefined : line.take("a unit");
    const fault = unit ? `${quote(`${text} ${unit.text}`)} is not` : `${text} needs a unit. Expected`;
    return line.refuse(span, "wrong-unit", `${fault} ${measure.expected}.`);
  }
  return amount;
}
