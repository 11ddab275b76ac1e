/** Tasks as operators write them, in a scenario or to a live team, checked against what the mission accepts. */
import * as z from "zod";
import type { Fleet } from "../../model/fleet.js";
import type { Mission } from "../../model/mission.js";
import { listOf, quote } from "../../model/names.js";
import { DUE, MOST_PRIORITY, type Submission, takesDueTime, taskIdFault } from "../../model/tasks.js";
import type { Type } from "../../model/types.js";
import { didYouMean, Problems } from "../diagnostics.js";
import { duration, name, named } from "../fields.js";
import { Gazetteer } from "../gazetteer.js";
import { readArguments } from "../mission/arguments.js";
import { Source } from "../source.js";
import type { Path } from "../yaml/document.js";
import { readYaml, type YamlFile } from "../yaml/schema.js";

export const taskId = z
  .union([z.string(), z.int()], { error: "Expected an id, such as order-17." })
  .transform((written, context) => {
    const message = taskIdFault(String(written));
    if (message) context.issues.push({ code: "custom", message, input: written });
    return String(written);
  });

export const taskDetails = {
  with: named(z.unknown()).optional().describe("The task's arguments."),
  id: taskId.optional().describe("The task's id. The same id again does nothing."),
  priority: z.int().min(-MOST_PRIORITY).max(MOST_PRIORITY).optional().describe("A higher one is given out first."),
  not_before: duration.optional().describe("The task is not given out until this long after its submission."),
  due: duration.optional().describe("The task should be over this long after its submission. The soonest goes first."),
};

const submission = z.strictObject({ submit: name, ...taskDetails });
type WrittenTask = z.output<typeof submission> & { readonly id: string };

export function compileTask(
  file: YamlFile<object>,
  path: Path,
  { submit: action, with: written = new Map(), id: task, priority, not_before: notBeforeMs, due: dueMs }: WrittenTask,
  { accepts }: Mission,
  places: Gazetteer,
  problems: Problems,
): Submission {
  const [word, fields] = [file.word(action, ...path, "submit"), accepts?.get(action)];
  if (!fields) {
    const known = [...(accepts?.keys() ?? [])];
    const otherwise = accepts
      ? `It accepts ${listOf(known.map(quote))}.`
      : `Add "accepts: [${action}]" to the mission file.`;
    problems.error(
      word.span,
      "unknown-action",
      `The mission does not accept ${quote(action)}.`,
      didYouMean(action, known, otherwise),
    );
    return { task, action };
  }
  if (dueMs !== undefined && dueMs < (notBeforeMs ?? 0))
    problems.error(file.at(...path, "due"), "bad-value", "The task is due before it may begin.");
  const isSupplied = (field: string) => field === DUE && dueMs !== undefined && takesDueTime(fields);
  const args = readArguments(file, { action: word, fields, written, path, isSupplied }, places, problems);
  return {
    task,
    action,
    ...(Object.keys(args).length > 0 && { args }),
    ...(priority !== undefined && { priority }),
    ...(notBeforeMs !== undefined && { notBeforeMs }),
    ...(dueMs !== undefined && { dueMs }),
  };
}

export interface LiveTask {
  readonly submit: string;
  readonly id: string;
  readonly with?: Readonly<Record<string, unknown>>;
}

/** Of a task that comes to a live team, with the keys that it would have in a scenario. Gives it, or what is wrong. */
export function readTask(
  { with: args = {}, ...rest }: LiveTask,
  mission: Mission,
  fleet: Fleet | undefined,
): Submission | string {
  const [problems, places] = [new Problems(), new Gazetteer()];
  const fields = mission.accepts?.get(rest.submit);
  // Each value is on a line of its own, so that a problem's line tells whose it is.
  const entries = (values: object) => Object.entries(values).filter(([, value]) => value !== undefined);
  const [own, given] = [entries(rest), entries(args)];
  const lines = [
    ...own.map(([key, value]) => `${JSON.stringify(key)}: ${JSON.stringify(value)}`),
    `with:${given.length > 0 ? "" : " {}"}`,
    ...given.map(([key, value]) => `  ${JSON.stringify(key)}: ${asYaml(value, fields?.get(key)?.type)}`),
  ];
  const file = readYaml(new Source("the task", lines.join("\n")), submission, problems);
  const task = file?.value && compileTask(file, [], { ...file.value, id: file.value.id! }, mission, places, problems);
  places.locate(fleet, problems);
  const errors = problems.list().filter(({ severity }) => severity === "error");
  if (task && errors.length === 0) return task;
  const faults = errors.map(({ code, line, message, suggestion }) => {
    const [key = "submit"] = own[line - 1] ?? given[line - own.length - 2] ?? [];
    const subject = key === "submit" || code === "unknown-value" ? [] : [`${key}:`];
    return [...subject, message, ...(suggestion && code !== "wrong-arguments" ? [suggestion] : [])].join(" ");
  });
  return faults.join(" ");
}

/** A word of a command line, such as `[4, 2]` or `true`, stands for what it would in a file, unless text is wanted. */
function asYaml(value: unknown, type: Type | undefined): string {
  const isWritten =
    typeof value === "string" && type?.kind !== "text" && /^(\[.*\]|true|false|[+-]?[\d.]+)$/.test(value);
  return isWritten ? value : JSON.stringify(value);
}
