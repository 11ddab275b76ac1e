/** A person at a terminal. Each answer begins with its task's number, so that it cannot land on the next task. */
import { startWith } from "rxjs";
import { lineFault } from "../language/lines.js";
import { printableLine } from "../model/names.js";
import { DURATION_MS, formatDuration, readAmount } from "../model/units.js";
import { Refused } from "../operator/responder.js";
import type { PersonBody } from "./person.js";
import { type Reply, reply as replies, type Task, type Tasks } from "./tasks.js";

function answersTo({ number, stage, options = [], gives, learnable }: Task): string {
  const done = ["done", ...gives.map(({ name }) => `${name}=...`)].join(" ");
  const answers = {
    question: [...options, "decline"],
    offered: ["accept", "decline"],
    accepted: [done, "failed", "late 5min"],
  }[stage];
  const always = learnable ? ' Add "always" to leave such cases to your proxy.' : "";
  return `Type ${answers.map((answer) => `"${number} ${answer}"`).join(", ")}.${always}`;
}

function inWords({ task, away }: Tasks): string[] {
  if (!task) return away === undefined ? [] : [`${away} Type "back" when you can.`];
  const { number, action, args, stage, held, leftMs, silence, suggests, gives } = task;
  const values = args.map(([name, value]) => `${name}: ${value}`).join(", ");
  const title = `${stage === "question" ? "Question" : "Task"} ${number}: ${action}${values && ` (${values})`}.`;
  if (held) return [`${title} It is on hold: stop for now.`];
  return [
    `${title} You have ${formatDuration(Math.round(leftMs / 1000) * 1000)}${silence ? `, and silence means ${silence}` : ""}.`,
    ...(suggests === undefined ? [] : [`You usually answer ${suggests}.`]),
    ...(stage === "accepted" ? gives.map(({ name, expected }) => `${name} is ${expected}.`) : []),
    answersTo(task),
  ];
}

function outputsIn(text: string, { gives }: Task): Record<string, string> {
  const [unnamed = "", ...named] = ` ${text}`.split(/\s([\p{L}_][\p{L}\p{N}_-]*)\s*=/u);
  const pairs = named.flatMap((name, index) => (index % 2 ? [] : [[name, named[index + 1]!] as const]));
  if (gives.length === 1 && unnamed.trim() !== "") return { [gives[0]!.name]: text };
  return Object.fromEntries(pairs.map(([name, value]) => [name, value.trim().replace(/,$/, "")]));
}

function replyIn(line: string, task: Task | undefined): Reply {
  const [, number, said = ""] = /^(?:(\d+)[\s.:]+)?(.*)$/s.exec(line)!;
  const [, word = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(said)!;
  const verb = word.toLowerCase();
  if (number === undefined && (verb === "away" || verb === "back") && rest === "") return { verb };
  if (!task) throw new Refused('You have no task now. You can type "away" or "back".');
  if (number === undefined) throw new Refused(`Begin with the task's number. ${answersTo(task)}`);
  if (Number(number) !== task.number)
    throw new Refused(`Task ${number} is not the one in hand, so your answer was not taken.`);
  const { id, options } = task;
  for (const [text, alone] of [[said, false] as const, [said.replace(/\s+always$/i, ""), true] as const]) {
    const alike = options?.filter((option) => option.toLowerCase() === text.toLowerCase()) ?? [];
    const choice = alike.length === 1 ? alike[0] : alike.find((option) => option === text);
    if (choice !== undefined) return { verb: "choose", task: id, choice, alone };
  }
  const details = {
    accept: {},
    decline: { reason: rest },
    failed: { reason: rest },
    done: { outputs: outputsIn(rest, task) },
    // A person who says "late 5" hardly means seconds.
    late: { byMs: /\p{L}/u.test(rest) ? readAmount(rest, DURATION_MS) : undefined },
  }[verb];
  const { data } = replies.safeParse({ verb, task: id, ...details });
  if (!data || (options && verb !== "decline")) throw new Refused(answersTo(task));
  return data;
}

/** Shows each task as it comes. Gives the function that takes a typed line. */
export function atTerminal(body: PersonBody, show: (line: string) => void): (line: string) => void {
  // Arguments may come from any teammate, and must not reach the terminal as commands.
  const say = (line: string) => show(printableLine(line));
  let [latest] = body.tasks().past;
  body.changed$.pipe(startWith(undefined)).subscribe(() => {
    const tasks = body.tasks();
    const [newest] = tasks.past;
    if (newest && newest !== latest) say(`${newest.action}: ${newest.outcome}.`);
    latest = newest;
    if (tasks.verdict === undefined) inWords(tasks).forEach(say);
  });
  return (line) => {
    const fault = lineFault(line);
    if (fault) return say(fault);
    try {
      if (line.trim() !== "") body.answer(replyIn(line.trim().normalize(), body.tasks().task));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      say(error.message);
    }
  };
}
