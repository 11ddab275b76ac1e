/** Cases into one ordinary mission. */
import { join } from "pathe";
import { compile } from "../language/compile.js";
import { type Diagnostic, Problems } from "../language/diagnostics.js";
import { Files, type Read } from "../language/files.js";
import { MISSION_FILE } from "../language/mission/file.js";
import type { Signatures } from "../language/recipe/signatures.js";
import type { Path } from "../language/yaml/document.js";
import { reachable } from "../model/graph.js";
import { quote } from "../model/names.js";
import { typeName, TYPES } from "../model/types.js";
import { formatAmount, isUnitless } from "./amounts.js";
import { type Folder, gather, located, readMission, yamlOf } from "./folder.js";
import { merge, withQuotes } from "./fragments.js";
import { type Answer, type Case, type Fragment, isYesOrNo, type Question } from "./model.js";
import { type Briefed, printRecord } from "./record.js";

export interface ComposeOptions {
  readonly read: Read;
  /** Where the folder will be, for the places of problems. */
  readonly out: string;
}

interface Goal {
  readonly of: Case;
  readonly action: string;
  args: Fragment;
}

/** The folder is absent unless its mission compiles. */
export function compose(
  briefed: Briefed,
  { read, out }: ComposeOptions,
): { folder?: Folder; diagnostics: readonly Diagnostic[] } {
  const problems = new Problems();
  const files = new Files(read, problems);
  const fragments = new Map(briefed.cases.map((each) => [each, fragmentOf(each, briefed.answers, files, problems)]));
  const { shared, goals } = addUp(fragments, problems);
  const [first] = goals;
  if (!first && problems.errorCount === 0) {
    problems.error(briefed.cases[0]!.at(), "missing-key", "Neither this case nor any that it needs has a goal.");
  }
  if (!first || problems.errorCount > 0) return { diagnostics: problems.list() };

  const { mission, folder, signatures } = gather({ goal: first.action, with: first.args, ...shared }, read);
  const whole =
    goals.length === 1
      ? mission
      : { ...mission, ...underOneGoal(goals, briefed.cases[0]!, mission, folder, signatures) };
  const keys = Object.entries(whole).filter(
    ([key, value]) => key !== "with" || Object.keys(value as Fragment).length > 0,
  );
  const texts = new Map([[MISSION_FILE, printRecord(briefed) + yamlOf(Object.fromEntries(keys))], ...folder]);

  const inPlace = new Map([...texts].map(([path, text]) => [join(out, path), text]));
  const compiled = compile({ mission: join(out, MISSION_FILE), read: (path) => inPlace.get(path) ?? read(path) });
  return { folder: compiled.mission && texts, diagnostics: compiled.diagnostics };
}

function fragmentOf(
  { from, fragment, quotes, at }: Case,
  answers: Briefed["answers"],
  files: Files,
  problems: Problems,
): Fragment {
  const mention = from === undefined ? undefined : { text: from, span: at("from") };
  const base = mention ? readMission(files.resolve(mention), mention, files, problems) : {};
  const filled = withQuotes(
    located(fragment, (...path) => at("mission", ...path), files),
    (name) => {
      const question = quotes.find((each) => each.name === name)!;
      return argumentOf(question, answers.get(question)!);
    },
  );
  // Another goal has no use for the file's arguments.
  const isRedirected = filled.goal !== undefined && filled.goal !== base.goal;
  return merge(isRedirected ? { ...base, with: undefined } : base, filled, (_, later) => later) as Fragment;
}

function argumentOf(question: Question, answer: Answer): unknown {
  if (question.kind === "choice") return isYesOrNo(question) ? answer === "yes" : answer;
  return isUnitless(question) ? answer : formatAmount(answer as number, question);
}

/** A case overrules those that need it, since it knows more. Any other two that disagree are in error. */
function addUp(fragments: ReadonlyMap<Case, Fragment>, problems: Problems): { shared: Fragment; goals: Goal[] } {
  const cases = [...fragments.keys()];
  const needers = (each: Case) => reachable([each], ({ part }) => cases.filter(({ needs }) => needs.includes(part)));
  const authors = new Map<string, Case>();
  const settling = (author: Case, scope: string) => (earlier: unknown, later: unknown, path: Path) => {
    const key = path.join(".");
    const rival = authors.get(scope + key);
    if (rival && !needers(author).has(rival)) {
      if (needers(rival).has(author) || JSON.stringify(earlier) === JSON.stringify(later)) return earlier;
      const message = `This case and ${quote(rival.name)} disagree on ${quote(key)}.`;
      problems.error(
        author.at("mission", ...path),
        "case-conflict",
        message,
        "Give it the same value in both, or let one need the other.",
      );
    }
    authors.set(scope + key, author);
    return later;
  };

  const goals = [...fragments].flatMap(([of, { goal }]): Goal[] =>
    goal === undefined ? [] : [{ of, action: goal as string, args: {} }],
  );
  let shared: unknown = {};
  for (const [each, { goal: _, with: args, ...rest }] of fragments) {
    shared = merge(shared, rest, settling(each, ""));
    if (args === undefined || goals.length === 0) continue;
    const nearest = [...needers(each)].flatMap((needer) => goals.filter(({ of }) => of === needer));
    const goal = nearest[0] ?? (goals.length === 1 ? goals[0] : undefined);
    if (goal) goal.args = merge(goal.args, args, settling(each, `${goal.of.name}/`), ["with"]) as Fragment;
    else
      problems.error(
        each.at("mission", "with"),
        "case-conflict",
        "These arguments could be for any of several goals.",
        "Let the case with the goal need this one.",
      );
  }
  return { shared: shared as Fragment, goals };
}

/**
 * Adds a recipe in which every goal must succeed, and gives the mission's keys for it. Arguments stay in the mission
 * file, so no text of a case or an answer is ever read as part of a recipe.
 */
function underOneGoal(
  goals: readonly Goal[],
  main: Case,
  mission: Fragment,
  folder: Map<string, string>,
  signatures: Signatures | undefined,
): Fragment {
  let name = `Briefed${main.name}`;
  while (folder.has(`${name}.recipe`)) name += "Again";
  const isShared = (test: (goal: Goal) => boolean) => goals.filter(test).length > 1;
  const steps = goals.map(({ of, action, args }) => ({
    of,
    action,
    step: isShared((other) => other.action === action) ? `${action}_${of.part}` : action,
    parameters: Object.entries(args).map(([field, value]) => ({
      field,
      value,
      called: isShared((other) => Object.hasOwn(other.args, field)) ? `${of.part}_${field}` : field,
      type: typeName(signatures?.actions.get(action)?.takes.get(field)?.type ?? TYPES.text),
    })),
  }));
  const parameters = steps.flatMap((step) => step.parameters);
  const inBrackets = (items: readonly string[]) => (items.length > 0 ? `(${items.join(", ")})` : "");
  const calls = steps.map(
    ({ step, action, parameters }) =>
      (step === action ? "" : `${step} = `) +
      action +
      inBrackets(parameters.map(({ field, called }) => `${field} = ${called}`)),
  );
  const starts = steps.flatMap(({ of, step }) => {
    const before = steps.filter((other) => of.after.includes(other.of.part));
    return before.length > 0 ? [`${step} := ${before.map((other) => other.step).join(" * ")}`] : [];
  });
  const lines = [
    `${name}Recipe => ${name}${inBrackets(parameters.map(({ called, type }) => `${called}: ${type}`))}`,
    `SUBACTIONS: ${calls.join(", ")}`,
    `SUCCEED_WHEN: ${steps.map(({ step }) => step).join(" * ")}`,
    ...starts,
  ];
  folder.set(`${name}.recipe`, `${lines.join("\n")}\n`);
  return {
    goal: name,
    with: Object.fromEntries(parameters.map(({ called, value }) => [called, value])),
    recipes: [`${name}.recipe`, ...((mission.recipes as string[] | undefined) ?? [])],
  };
}
