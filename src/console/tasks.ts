/** Tasks from the console's form: checked there and then, so that each fault is shown at its field. */
import { BadArgument, withArguments } from "../language/fleet/arguments.js";
import { readTask } from "../language/scenario/tasks.js";
import { writtenValue } from "../language/yaml/values.js";
import { readTyped } from "../members/values.js";
import { InputError } from "../model/errors.js";
import type { Fleet } from "../model/fleet.js";
import type { Mission } from "../model/mission.js";
import { DUE, MOST_PRIORITY, type Submission } from "../model/tasks.js";
import { fits, type Type, TYPES } from "../model/types.js";
import type { Caller } from "../operator/caller.js";
import { Invalid, Refused } from "../operator/responder.js";
import { describeCancellation, describeSubmission, FINISHING, TaskClient, writtenTask } from "../operator/tasks.js";
import type { Command } from "../views/commands.js";
import { argumentField } from "../views/feed.js";
import { NO_NAMES } from "./raising.js";

type TaskCommand = Extract<Command, { verb: "submit" | "cancel" | "finish" }>;
type Submit = Extract<Command, { verb: "submit" }>;

/** Less than the time for which a page waits for its answer. */
const PATIENCE_MS = 12_000;

/** Gives the task, and its arguments as a live team takes them. A field that need not be filled may be left empty. */
export function readForm({ id, action, texts }: Submit, mission: Mission, fleet: Fleet | undefined) {
  const takes = [...(mission.accepts?.get(action) ?? [])];
  const isFilled = (field: string) => Object.hasOwn(texts, field) && texts[field]!.trim() !== "";
  const needed = takes.filter(([name, { type, fallback }]) => {
    const isSupplied = fallback || (name === DUE && isFilled("due") && fits(type, TYPES.duration));
    return !isSupplied || isFilled(argumentField(name));
  });
  const types = new Map<string, Type>([
    ...needed.map(([name, { type }]) => [argumentField(name), type] as const),
    ...Object.entries({ due: TYPES.duration, priority: TYPES.number }).filter(([field]) => isFilled(field)),
  ]);
  const values = readTyped(texts, types, fleet ?? NO_NAMES);
  const { due, priority } = values as { due?: number; priority?: number };
  if (priority !== undefined && !(Number.isInteger(priority) && Math.abs(priority) <= MOST_PRIORITY))
    throw new Invalid({ priority: `This must be a whole number from -${MOST_PRIORITY} to ${MOST_PRIORITY}.` });
  const written = Object.fromEntries(needed.map(([name]) => [name, writtenValue(values[argumentField(name)]!)]));
  const task = readTask(writtenTask(action, written, { id, priority, dueMs: due && 1000 * due }), mission, fleet);
  if (typeof task === "string") throw new Refused(task);
  requireFeasible(task, mission, fleet);
  return { task, written };
}

/** A click can land in a wall. The team would take the task, and fail it only after sending for three robots. */
function requireFeasible({ action, args = {} }: Submission, mission: Mission, fleet: Fleet | undefined): void {
  const isComplete = [...mission.accepts!.get(action)!.keys()].every((name) => Object.hasOwn(args, name));
  const able = [...mission.agents.values()].filter(({ can }) => can.has(action));
  if (!fleet || !isComplete || able.length === 0) return;
  let refusal = "";
  for (const { name } of able) {
    const vehicle = fleet.vehicles.get(name);
    const binding = vehicle?.actions.get(action);
    try {
      return void (binding && withArguments(binding, args, fleet, vehicle!));
    } catch (error) {
      if (!(error instanceof BadArgument)) throw error;
      refusal ||= error.message;
    }
  }
  const text = `No robot can do this: ${refusal}.`;
  const culprit = Object.keys(args).find((name) => refusal.startsWith(`its argument "${name}"`));
  throw culprit === undefined ? new Refused(text) : new Invalid({ [argumentField(culprit)]: text });
}

/** Gives words for the operator once the team's voters have it. */
export async function askTeam(caller: Caller, command: TaskCommand, mission: Mission, fleet: Fleet): Promise<string> {
  const client = new TaskClient(caller, PATIENCE_MS);
  if (command.verb === "finish") return (await client.finish(), FINISHING);
  if (command.verb === "cancel") return describeCancellation(await client.cancel(command.task));
  const { task, written } = readForm(command, mission, fleet);
  try {
    return describeSubmission(
      await client.submit(task.action, written, { id: task.task, priority: task.priority, dueMs: task.dueMs }),
    );
  } catch (error) {
    throw error instanceof InputError ? new Refused(error.message) : error;
  }
}
