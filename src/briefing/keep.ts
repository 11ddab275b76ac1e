/** A finished mission as a new case. */
import { resolve } from "pathe";
import { CASES_FORMAT } from "../language/cases-file.js";
import { type Diagnostic, Problems } from "../language/diagnostics.js";
import { Files } from "../language/files.js";
import { lineFault } from "../language/lines.js";
import { MISSION_FILE } from "../language/mission/file.js";
import type { Sources } from "../language/sources.js";
import { InputError } from "../model/errors.js";
import { quote } from "../model/names.js";
import { formatAmount } from "./amounts.js";
import { bothOf, highEnd, isRange, lowEnd } from "./conditions.js";
import { type Folder, gather, readMission, yamlOf } from "./folder.js";
import { Matcher } from "./match.js";
import { type Amount, type Answer, CASES, type Condition, type Library, type Question, type Range } from "./model.js";
import { readRecord } from "./record.js";

export interface KeepOptions {
  readonly name: string;
  /** Free text that says when the case is right. It adds to the mission's own briefing, and overrules it. */
  readonly when: readonly string[];
}

export type Kept =
  | { readonly folder: Folder; readonly when: ReadonlyMap<Question, Condition> }
  | { readonly diagnostics: readonly Diagnostic[] };

/** The case's folder holds a library of one case, and its own copy of the mission. */
export function keepAsCase(library: Library, sources: Sources, { name, when: lines }: KeepOptions): Kept {
  if (library.cases.has(name))
    throw new InputError(`The library already has a case ${quote(name)}. Give another name with --as.`);
  const record = readRecord(sources.files[sources.mission]!);
  // Conditions that the person confirmed have no answer in the record.
  const when = new Map<Question, Condition>();
  for (const [question, condition] of record.cases.flatMap((used) => [...(library.cases.get(used)?.when ?? [])])) {
    when.set(question, bothOf(when.get(question) ?? condition, condition));
  }
  const matcher = new Matcher(library.questions);
  // The library may have lost a question since the briefing.
  const recorded = record.answers.filter((line) => library.questions.has(line.split(":")[0]!));
  const known = new Map<Question, Answer | { why: string }>();
  for (const line of [...recorded, ...lines]) {
    const fault = lineFault(line);
    if (fault) throw new InputError(`${quote(line)}: ${fault}`);
    const { answers, doubts } = matcher.understand(line);
    if (answers.size + doubts.size === 0) throw new InputError(`${quote(line)} matches no answer.`);
    for (const [question, answer] of answers) known.set(question, answer);
    for (const [question, { why }] of doubts)
      known.set(question, { why: `${quote(line)} does not settle ${question.name}. ${why}` });
  }
  for (const [question, answer] of known) {
    if (typeof answer === "object") throw new InputError(`${answer.why} Say it with --when "${question.name}: ...".`);
    when.set(
      question,
      question.kind === "choice" ? new Set([answer as string]) : rangeAround(answer as number, question, library),
    );
  }
  if (when.size === 0) throw new InputError('No briefing says when this mission is right. Say it with --when "...".');

  const texts = new Map(Object.entries(sources.files).map(([path, text]) => [resolve(path), text]));
  const read = (path: string) => texts.get(resolve(path)) ?? missing();
  const problems = new Problems();
  const { mission, folder } = gather(
    readMission(sources.mission, undefined, new Files(read, problems), problems),
    read,
  );
  if (problems.errorCount > 0) return { diagnostics: problems.list() };
  const conditions = Object.fromEntries(
    [...when].map(([question, condition]) => [question.name, written(question, condition)]),
  );
  const cases = yamlOf({ format: CASES_FORMAT, cases: { [name]: { when: conditions, from: MISSION_FILE } } }, 4);
  return { folder: new Map([[MISSION_FILE, yamlOf(mission)], ...folder, [CASES, cases]]), when };
}

function missing(): never {
  throw new Error("it is not among the mission's files");
}

/**
 * The amounts that the library treats as it does this one. One that a mission quotes must be met exactly, since the
 * kept mission holds that very value.
 */
function rangeAround(value: number, question: Amount, { cases }: Library): Range {
  const all = [...cases.values()];
  const ranges = all.flatMap(({ when }) => (when.get(question) as Range | undefined) ?? []);
  if (ranges.length === 0 || all.some(({ quotes }) => quotes.includes(question))) return { min: value, max: value };
  // Each bound cuts the line just before its amount or just after it.
  const cuts = ranges.flatMap((range) => [
    { at: lowEnd(range), isAfter: range.min === undefined },
    { at: highEnd(range), isAfter: range.max !== undefined },
  ]);
  const sorted = cuts
    .filter(({ at }) => Number.isFinite(at))
    .sort((a, b) => a.at - b.at || Number(a.isAfter) - Number(b.isAfter));
  const isBelow = ({ at, isAfter }: (typeof cuts)[number]) => at < value || (at === value && !isAfter);
  const [low, high] = [sorted.findLast(isBelow), sorted.find((cut) => !isBelow(cut))];
  return {
    ...(low && { [low.isAfter ? "above" : "min"]: low.at }),
    ...(high && { [high.isAfter ? "max" : "below"]: high.at }),
  };
}

function written(question: Question, condition: Condition): unknown {
  if (!isRange(condition)) return condition.size === 1 ? [...condition][0] : [...condition];
  const amount = (value: number) => formatAmount(value, question as Amount);
  if (condition.min !== undefined && condition.min === condition.max) return amount(condition.min);
  return Object.fromEntries(Object.entries(condition).map(([bound, value]) => [bound, amount(value as number)]));
}
