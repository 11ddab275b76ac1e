/** A library's files, compiled and checked. */
import { CASE_LIMITS, casesFile, type CasesFile } from "../language/cases-file.js";
import { type Diagnostic, didYouMean, Problems } from "../language/diagnostics.js";
import { Files, type Read } from "../language/files.js";
import type { Source } from "../language/source.js";
import type { Path, Places } from "../language/yaml/document.js";
import { readYaml, type YamlFile } from "../language/yaml/schema.js";
import { append } from "../model/graph.js";
import { quote } from "../model/names.js";
import { quotesIn, refuseProgram, withPaths } from "./fragments.js";
import { type Case, type Condition, type Fragment, type Library, MAIN, type Question } from "./model.js";
import { compileCondition, compileQuestion } from "./questions.js";

type Written = { source: Source; file: YamlFile<CasesFile>; value: CasesFile };

/** The files share their questions and parts. The library is absent if there is any error. */
export function compileLibrary(
  paths: readonly string[],
  read: Read,
  isThere?: (path: string) => boolean,
): { library?: Library; diagnostics: Diagnostic[] } {
  const problems = new Problems();
  const files = new Files(read, problems);
  const written = paths.flatMap((path): Written[] => {
    const source = files.open(path);
    const file = source && readYaml(source, casesFile, problems);
    return file?.value ? [{ source: source!, file, value: file.value }] : [];
  });
  const library =
    written.length === paths.length && isWithinLimits(written, problems) ? join(written, problems) : undefined;
  if (library) checkFiles(library, files, problems, isThere);
  return { library: problems.errorCount === 0 ? library : undefined, diagnostics: problems.list() };
}

/** Each file that cases name is opened once, unless `isThere` vouches for it. What it holds is checked when a briefing takes the case. */
function checkFiles({ cases }: Library, files: Files, problems: Problems, isThere?: (path: string) => boolean): void {
  const opened = new Set<string>();
  for (const { from, fragment, source, at } of cases.values()) {
    const check = (text: string, path: Path) => {
      const file = files.resolve({ text, span: source.span() });
      // Finding a place in the library costs more than reading a file, so it waits for a problem.
      const mention = {
        text,
        get span() {
          return at(...path);
        },
      };
      if (!opened.has(file) && !problems.isFull("error") && !isThere?.(file)) files.open(file, mention);
      opened.add(file);
      return text;
    };
    if (from !== undefined) check(from, ["from"]);
    withPaths(fragment, (text, path) => check(text, ["mission", ...path]));
  }
}

function isWithinLimits(written: readonly Written[], problems: Problems): boolean {
  return (["questions", "cases"] as const).every((key) => {
    if (written.reduce((sum, { value }) => sum + value[key].size, 0) <= CASE_LIMITS[key]) return true;
    problems.error(written[0]!.file.keyAt(key), "limit", `A library has at most ${CASE_LIMITS[key]} ${key}.`);
    return false;
  });
}

function join(written: readonly Written[], problems: Problems): Library {
  const library = {
    questions: new Map<string, Question>(),
    cases: new Map<string, Case>(),
    parts: new Map<string, Case[]>(),
  };
  const isNew = (file: Places, key: "questions" | "cases", name: string) => {
    if (library[key].has(name))
      problems.error(file.keyAt(key, name), "duplicate", `${quote(name)} is already among the library's ${key}.`);
    return !library[key].has(name);
  };
  for (const { file, value } of written) {
    for (const [name, question] of value.questions) {
      if (isNew(file, "questions", name))
        library.questions.set(name, compileQuestion(name, question, within(file, "questions", name), problems));
    }
  }
  for (const each of written) {
    for (const name of each.value.cases.keys()) {
      if (isNew(each.file, "cases", name))
        library.cases.set(name, compileCase(name, each, library.questions, problems));
    }
  }
  for (const each of library.cases.values()) append(library.parts, each.part, each);
  checkParts(library, written[0]!.file, problems);
  return library;
}

const within = (file: Places, ...prefix: PropertyKey[]): Places => ({
  at: (...path) => file.at(...prefix, ...path),
  keyAt: (...path) => file.keyAt(...prefix, ...path),
});

function compileCase(
  name: string,
  { source, file, value }: Written,
  questions: Library["questions"],
  problems: Problems,
): Case {
  const { title, part = MAIN, needs, after, from, when: conditions } = value.cases.get(name)!;
  const places = within(file, "cases", name);
  const questionCalled = (called: string, span: () => ReturnType<Places["at"]>) => {
    const question = questions.get(called);
    if (!question)
      problems.error(
        span(),
        "unknown-question",
        `${quote(called)} is not a question.`,
        didYouMean(called, questions.keys(), 'Add it to "questions".'),
      );
    return question ? [question] : [];
  };
  const when = new Map<Question, Condition>();
  for (const [called, condition] of conditions) {
    for (const question of questionCalled(called, () => places.keyAt("when", called))) {
      when.set(question, compileCondition(question, condition, within(places, "when", called), problems));
    }
  }
  const fragment =
    (file.data as { cases: Record<string, { mission?: Fragment } | undefined> }).cases[name]?.mission ?? {};
  const quotes = quotesIn(fragment).flatMap(([called, path]) =>
    questionCalled(called, () => places.at("mission", ...path)),
  );
  refuseProgram(fragment, within(places, "mission"), problems);
  return { name, title, part, when, quotes, needs, after, from, fragment, source, at: places.at };
}

function checkParts({ cases, parts }: Library, file: Places, problems: Problems): void {
  if (!parts.has(MAIN))
    problems.error(file.keyAt("cases"), "no-cases", "No case begins a mission.", 'Add one that has no "part".');
  const needed = new Set([MAIN, ...[...cases.values()].flatMap(({ needs }) => needs)]);
  for (const each of cases.values()) {
    for (const key of ["needs", "after"] as const) {
      for (const [index, part] of each[key].entries()) {
        if (!parts.has(part))
          problems.error(
            each.at(key, index),
            "unknown-part",
            `No case supplies the part ${quote(part)}.`,
            didYouMean(part, parts.keys()),
          );
      }
    }
    if (!needed.has(each.part)) {
      problems.warning(
        each.at("part"),
        "no-effect",
        `No case needs the part ${quote(each.part)}.`,
        didYouMean(each.part, needed),
      );
    }
  }
}
