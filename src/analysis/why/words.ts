/** Events and the leaves of conditions as sentences, for a chain of causes. */
import { listOf } from "../../model/names.js";
import { formatDuration } from "../../model/units.js";
import { actionOf, isTask, nameOf, parentPath, taskIdOf, titleOf } from "../../protocol/paths.js";
import type { TraceEvent } from "../../protocol/trace.js";
import type { Ground, Judgement } from "../../trace/conditions.js";
import { formatTime, phrase } from "../narration/phrases.js";

export const PAST = {
  success: "succeeded",
  failure: "failed",
  dropped: "was dropped",
  unneeded: "was not needed",
  cancelled: "was cancelled",
};
const AWAITED = { success: "succeed", failure: "fail", stop: "end" };
/** These say where an event belongs, and not what it is. */
const PLACE = new Set(["t", "agent", "kind", "action", "step", "plan"]);

/** Every task has the same steps, so each is named with its task: "Pick of task a". A task's only action is the task. */
export function fullTitleOf(path: string): string {
  const [task, plan = ""] = [taskIdOf(path), parentPath(path)];
  if (task === undefined || isTask(path)) return titleOf(path);
  return isTask(plan) && nameOf(path) === actionOf(plan) ? titleOf(plan) : `${titleOf(path)} of task ${task}`;
}

/** With its agent as the subject. A kind that has no words of its own is given as its fields. */
export function sentence(event: TraceEvent): string {
  return `${event.agent} ${phrase(event, fullTitleOf)?.text ?? predicate(event)}`;
}

function predicate(event: TraceEvent): string {
  switch (event.kind) {
    case "whistle":
      return `gives the signal to begin ${fullTitleOf(event.plan)}`;
    case "heard":
      return `hears from ${event.from} that ${fullTitleOf(event.step)} ${PAST[event.result]}`;
    case "closed":
      return `learns that ${fullTitleOf(event.plan)} ${PAST[event.result]}`;
    case "concluded":
      return `finds that ${fullTitleOf(event.step)} ${PAST[event.result]}: ${event.because}`;
    case "finished":
      return `learns that the mission ${PAST[event.result]}: ${event.because}`;
    case "commanded":
      if (event.role !== undefined)
        return `hears from an operator: ${event.member ?? "whoever the team chooses"} is to have ${event.role}`;
      return `hears from an operator: ${event.member === undefined ? event.verb : `${event.member} is lost`}`;
    case "fitness":
      return event.because === undefined ? "is fit to work again" : `is unfit to work: ${event.because}`;
    case "waiting":
      return `waits for ${listOf([...new Set(event.waits.map((wait) => wait.for))])}`;
    default: {
      const fields = Object.entries(event).filter(([key]) => !PLACE.has(key));
      const told = fields.map(([key, value]) => `${key} ${typeof value === "string" ? value : JSON.stringify(value)}`);
      return `${event.kind}${"action" in event ? ` ${event.action}` : ""}${told.length ? `: ${told.join(", ")}` : ""}`;
    }
  }
}

/** "2s after Scouting succeeded", of a leaf that holds. */
export function moment({ leaf, plan }: Ground): string {
  const when = leaf.delayMs > 0 ? `${formatDuration(leaf.delayMs)} after` : "once";
  if (leaf.kind === "step") return `${when} ${leaf.step} ${leaf.on === "stop" ? "ended" : PAST[leaf.on]}`;
  if (leaf.kind === "event") return `${when} ${leaf.event} happened`;
  return leaf.kind === "belief" ? `${when} ${leaf.fact} was ${leaf.is}` : `${when} ${nameOf(plan)} began`;
}

/** "Scouting to succeed, and then 2s". */
export function demand({ leaf, plan }: Ground): string {
  const then = leaf.delayMs > 0 ? `, and then ${formatDuration(leaf.delayMs)}` : "";
  const tested = leaf.test ? " with values that pass its test" : "";
  if (leaf.kind === "step") return `${leaf.step} to ${AWAITED[leaf.on]}${tested}${then}`;
  if (leaf.kind === "event") return `the event ${leaf.event}${tested}${then}`;
  return leaf.kind === "belief" ? `${leaf.fact} to be ${leaf.is}${then}` : `${nameOf(plan)} to begin${then}`;
}

/** Of a condition that is not decided, each thing that it still needs: "either Scouting to succeed or Backup to succeed". */
export function wantsOf(judged: Judgement): { readonly text: string; readonly ground: Ground }[] {
  const { wants, grounds } = judged;
  if (wants && wants.least === wants.parts.length) return wants.parts.flatMap(wantsOf);
  return grounds[0] ? [{ text: wanted(judged), ground: grounds[0] }] : [];
}

function wanted({ wants, grounds }: Judgement): string {
  if (!wants) return `${demand(grounds[0]!)}${grounds[0]!.cause ? `, which is at ${formatTime(grounds[0]!.t)}` : ""}`;
  const { parts, least } = wants;
  const texts = parts.map((part) => (part.grounds.length > 1 && parts.length > 1 ? `(${wanted(part)})` : wanted(part)));
  if (least === parts.length) return listOf(texts);
  const isPlain = texts.every((text) => !text.includes(","));
  return least === 1
    ? `either ${isPlain ? listOf(texts, "or") : texts.join("; or ")}`
    : `any ${least} of ${listOf(texts)}`;
}
