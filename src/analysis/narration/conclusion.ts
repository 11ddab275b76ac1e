/** The verdict and its cause or, if there was none, what each agent is waiting for. */
import { append } from "../../model/graph.js";
import type { AgentName } from "../../model/mission.js";
import { counted, listOf } from "../../model/names.js";
import { actionOf, isTask, titleOf } from "../../protocol/paths.js";
import type { TraceEvent } from "../../protocol/trace.js";
import type { History } from "../../trace/history.js";
import { outcomeOf } from "../../trace/steps.js";
import { type Origin, originsOf } from "../why/failure.js";
import { fullTitleOf, sentence } from "../why/words.js";
import { contactText, formatTime, isCircular, type Tone } from "./phrases.js";

export type Paint = (style: Tone | "bold", text: string) => string;

const MOST_CAUSES = 10;
const MOST_WAITS = 40;
const MOST_CONTACTS = 10;

export const unpainted: Paint = (_, text) => text;

/** `stopped` says why a run with no verdict ended. */
export function conclude(history: History, paint = unpainted, stopped = `by ${formatTime(history.t)}`): string[] {
  const { finish, mission } = history;
  const [tone, verb] = finish?.result === "success" ? (["green", "succeeded"] as const) : (["red", "failed"] as const);
  const because = !finish || isCircular(mission.goal, finish.because) ? "" : `: ${finish.because}`;
  const headline = finish
    ? `${paint("bold", paint(tone, `${mission.goal} ${verb} at ${formatTime(finish.t)}`))}${because}.`
    : paint("bold", paint("yellow", `${mission.goal} has no verdict ${stopped}.`));
  const causes = !finish ? stall(history) : finish.result === "failure" ? failureInWords(history) : [];
  const mishaps = [...absentees(history), ...contactsIn(history).map((line) => paint("red", line))];
  return [headline, ...[...causes, ...mishaps].map((line) => `  ${line}`)];
}

/** A sentence for each first cause, with what it led to. */
export function failureInWords(history: History): string[] {
  const origins = originsOf(history);
  const lines = origins.slice(0, MOST_CAUSES).map((origin) => {
    // A plan of one action is told as that action, and a task is named with its steps.
    const fallen = origin.ledTo.filter((step) => !history.isLone(step.path) && !isTask(step.path));
    const effects = fallen.map(
      ({ path, status }) => `${titleOf(path)} ${status === "failure" ? "failed" : "could not start"}`,
    );
    if (effects.length > 4) effects.splice(2, effects.length - 3, `${effects.length - 3} more steps fell`);
    return `${[describe(history, origin), ...effects].join(", so ")}.`;
  });
  const unlisted = origins.length - lines.length;
  return unlisted > 0 ? [...lines, `The timeline shows ${counted(unlisted, "more cause")}.`] : lines;
}

function describe(history: History, { step, cause }: Origin): string {
  const end = step.end!;
  const title = fullTitleOf(step.path).replace(/^task /, "Task ");
  const agent = end.kind === "heard" ? end.from : end.agent;
  const said = "because" in end && !isCircular(actionOf(step.path), end.because) ? end.because : undefined;
  if (end.kind !== "unfilled" && ["believed", "perceived", "commanded"].includes(cause.kind)) {
    const fate =
      step.status === "failure" ? "failed" : step.status === "dropped" ? "could not start" : "was not needed";
    return `${mishapOf(cause)}${step.parent ? `, so ${fullTitleOf(step.path)} ${fate}` : ""}`;
  }
  const what = {
    success: `succeeded on ${agent}`,
    failure: end.kind === "unfilled" ? "was left with nobody to do it" : step.start ? `failed on ${agent}` : "failed",
    dropped: `was dropped by ${agent}`,
    unneeded: "was not needed",
    cancelled: "was cancelled",
  }[outcomeOf(end)];
  const mishap = cause === end ? undefined : mishapOf(cause);
  const loss = `${"member" in cause ? cause.member : cause.agent} was lost`;
  const reasons =
    mishap && said?.startsWith(loss) ? [mishap + said.slice(loss.length)] : [mishap, said].filter(Boolean);
  return `${title} ${what} at ${formatTime(end.t)}${reasons.length > 0 ? ` (${reasons.join("; ")})` : ""}`;
}

function mishapOf(event: TraceEvent): string {
  const { agent } = event;
  const at = `at ${formatTime(event.t)}`;
  switch (event.kind) {
    case "killed":
      return `${agent} was killed ${at}`;
    case "crashed":
      return `${agent} lost its agent, which crashed ${at}`;
    case "paused":
      return `${agent} froze ${at}`;
    case "given-up":
      return `${event.member} was given up ${at}`;
    case "believed":
      return event.is === null
        ? `${agent} could no longer tell whether ${event.fact} ${at}`
        : `${agent} ${event.from ? `heard from ${event.from}` : "observed"} ${event.is ? "" : "NOT "}${event.fact} ${at}`;
    case "perceived":
      return `${agent} perceived ${event.event} ${at}`;
    case "commanded":
      return `An operator aborted the mission ${at}`;
    case "fitness":
      return `${agent} became unfit ${at}: ${event.because}`;
    case "charger":
      return `${agent} could not charge at ${event.charger}: ${event.because}`;
    case "ended":
      return `${agent} was unable to do ${titleOf(event.step)}${event.because ? `: ${event.because}` : ""}`;
    default:
      return event.kind === "fault" && event.fault === "unable"
        ? `${agent} had a vehicle fault`
        : `${at} ${sentence(event)}`;
  }
}

function stall({ robots }: History): string[] {
  const waiters = new Map<string, AgentName[]>();
  for (const { name, waits } of robots.values())
    for (const wait of waits)
      append(waiters, `for ${wait.for}${wait.step === undefined ? "" : `, in ${fullTitleOf(wait.step)}`}`, name);
  const lines = [...waiters].map(([what, all]) => {
    const agents = [...new Set(all)];
    return `${listOf(agents)} ${agents.length === 1 ? "is" : "are"} waiting ${what}.`;
  });
  if (lines.length > MOST_WAITS)
    lines.splice(MOST_WAITS, Infinity, `The trace lists ${counted(lines.length - MOST_WAITS, "more wait")}.`);
  return lines;
}

function absentees({ robots, echoes }: History): string[] {
  const fates = [...robots.values()].flatMap(({ troubles }) =>
    ["killed", "crashed", "paused"].flatMap((kind) => troubles.get(kind)?.event ?? []).slice(0, 1),
  );
  return fates
    .filter((event) => !echoes.has(event))
    .sort((a, b) => a.t - b.t)
    .map((event) =>
      event.kind === "paused" ? `${event.agent} has been frozen since ${formatTime(event.t)}.` : `${mishapOf(event)}.`,
    );
}

function contactsIn({ contacts }: History): string[] {
  const told = contacts
    .slice(0, MOST_CONTACTS)
    .map((it) => `${it.agent} ran into ${contactText(it)}, at ${formatTime(it.t)}.`);
  const unlisted = contacts.length - told.length;
  return unlisted > 0 ? [...told, `The trace lists ${counted(unlisted, "more contact")}.`] : told;
}
