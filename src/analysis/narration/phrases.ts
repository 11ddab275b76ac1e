/** Each event of the trace in words, with its agent as the subject. */
import { ALONE } from "../../kernel/recipe-index.js";
import { counted, listOf, printableLine, quote } from "../../model/names.js";
import { formatDuration } from "../../model/units.js";
import type { Value, Values } from "../../model/value.js";
import { isReaction, isTask, labelOf, stepPath, titleOf } from "../../protocol/paths.js";
import { type Contact, pathOf, type TraceEvent } from "../../protocol/trace.js";

export type Tone = "green" | "red" | "yellow" | "cyan" | "dim";

interface Phrase {
  readonly text: string;
  readonly tone?: Tone;
}

const ENDINGS = {
  success: ["completes", "green"],
  failure: ["fails at", "red"],
  dropped: ["drops", "yellow"],
  unneeded: ["has no need of", "dim"],
  cancelled: ["cancels", "dim"],
  unable: ["is unable to do", "red"],
} as const;

export const TASK_ENDINGS = { success: "succeeded", failure: "failed", cancelled: "was cancelled" };

const SUSPENSIONS = {
  operator: "an operator paused the mission",
  "cut-off": "it is cut off from the team",
  reaction: "a reaction comes first",
  urgency: "a more urgent mission comes first",
  repair: "a repair has changed its work or its crew",
  guard: "its guard stopped the vehicle",
};

const INCIDENTS = {
  killed: "is killed",
  crashed: "crashes",
  restarted: "restarts",
  "switched-on": "is switched on",
  paused: "freezes",
  unpaused: "runs again",
};

const FAULTS = {
  cut: ["is cut off", "is back in touch"],
  mute: ["cannot be heard", "is heard again"],
  deaf: ["cannot hear", "hears again"],
  blackout: ["is in a radio blackout", "is out of the blackout"],
  unable: ["has a vehicle fault", "has a working vehicle again"],
  lost_claims: ["loses the other vehicles' claims", "hears their claims again"],
  wind: ["meets wind", "is out of the wind"],
  untracked: ["loses its tracking", "is tracked again"],
  pose_error: ["has a wrong pose", "has a true pose again"],
  pilot: ["is taken over by a pilot", "is let go by its pilot"],
  failsafe: ["is taken over by a failsafe", "is out of its failsafe"],
  dead_guard: ["loses its guard", "has its guard restarted"],
  silent_stack: ["loses the link to its stack", "hears its stack again"],
  weak_battery: ["has a weak battery", "has a good battery again"],
} as const;

/** `1:02.50`, or `2:01:02.50` from the first hour on. */
export function formatTime(seconds: number): string {
  const hundredths = Math.round(Math.max(0, seconds) * 100);
  const [hours, minutes] = [Math.floor(hundredths / 360_000), Math.floor(hundredths / 6000) % 60];
  const rest = ((hundredths % 6000) / 100).toFixed(2).padStart(5, "0");
  return hours > 0 ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

/** The plan around a single action ends because "Fix failed", which says nothing of Fix. */
export const isCircular = (action: string, because: string | undefined): boolean =>
  because === `${action} succeeded` || because === `${action} failed`;

export function detail(values: Values = {}): string {
  const parts = Object.entries(values).map(([name, value]) => `${name} = ${spell(value)}`);
  return parts.length === 0 ? "" : ` [${parts.join(", ")}]`;
}

/** Numbers are in SI units. Text may come from a vehicle, so it is quoted. */
function spell(value: Value): string {
  if (typeof value === "number") return String(Number(value.toFixed(2)) || Number(value.toPrecision(2)));
  if (typeof value !== "object") return typeof value === "string" ? quote(value) : String(value);
  if (!("kind" in value)) return value.length > 3 ? `${value.length} items` : `[${value.map(spell).join(", ")}]`;
  if (value.kind === "area" && value.share)
    return `${value.share.part}/${value.share.of} of ${spell({ ...value, share: undefined })}`;
  if (value.name !== undefined) return quote(value.name).slice(1, -1);
  if (value.kind === "area") return `an area with ${value.corners.length} corners`;
  return `(${[value.x, value.y, value.z].flatMap((part) => (part === undefined ? [] : [spell(part)])).join(", ")})`;
}

export const contactText = ({ with: other, x, y, z }: Contact): string =>
  `${printableLine(other)} at ${spell({ kind: "place", x, y, z })}`;

/** Nothing, for an event that is only the protocol at work. `title` names the steps that it is about. */
export function phrase(event: TraceEvent, title = titleOf): Phrase | undefined {
  const say = (text: string, tone?: Tone, because?: string) => ({ text: because ? `${text}: ${because}` : text, tone });
  // A bag from a later version may hold a result or a fault that has no words here.
  if ("result" in event && !Object.hasOwn(ENDINGS, event.result)) return undefined;
  if ("fault" in event && !Object.hasOwn(FAULTS, event.fault)) return undefined;
  const path = pathOf(event);
  const action = path === undefined ? "" : title(path);
  switch (event.kind) {
    case "established":
      if (event.recipe !== ALONE) return say(`leads ${action}, by recipe ${event.recipe}`, "cyan");
      return say(
        `gives ${action} to ${listOf(Object.values(event.roles).flat()) || "nobody"}`,
        "cyan",
        Object.values(event.why)[0],
      );
    case "vetoed":
      return say(`vetoes the plan for ${action}`, "yellow", event.because);
    case "started": {
      const along = event.coveredM === undefined ? "" : `, ${Math.round(event.coveredM)} m along its path`;
      return say(`starts ${action}${event.as ? `, as ${event.as}` : ""}${detail(event.args)}${along}`);
    }
    case "relieving":
      return say(`sets off to relieve ${event.of} in ${action}`, "cyan");
    case "progressed":
      if (event.from) return say(`hears that ${event.from} has passed ${event.checkpoint}`, "dim");
      return say(`passes ${event.checkpoint}, in ${action}`, "cyan");
    case "negotiated": {
      const proposals = Object.entries(event.proposals).map(([agent, role]) => `${agent} proposes ${labelOf(role)}`);
      const rounds = event.circles.map((circle, index) => `${index > 0 ? "then " : ""}${listOf(circle)} negotiate`);
      return proposals.length === 0
        ? undefined
        : say(`hears that ${[listOf(proposals), ...rounds].join("; ")}`, "cyan");
    }
    case "unassigned":
      return say(`cannot give ${event.role} to ${event.member}`, "yellow", "it cannot or may not take that role now");
    case "announced":
      return say(
        `announces that it can ${event.able ? "again" : "no longer"} do ${listOf(event.actions)}`,
        "yellow",
        `${event.able ? "NOT " : ""}${event.fact}`,
      );
    case "transferred":
      return say(`${event.left.length > 0 ? `leaves ${listOf(event.left)} and ` : ""}joins ${event.group}`, "cyan");
    case "rated":
      return say(
        `bids higher, having broken off ${event.missed} of ${counted(event.kept + event.missed, "step")}`,
        "dim",
      );
    case "resumed":
      return say(`resumes ${action}`);
    case "suspended":
      return say(`suspends ${action}`, "yellow", SUSPENSIONS[event.because]);
    case "ended":
      return say(
        `${ENDINGS[event.result][0]} ${action}${detail(event.outputs)}`,
        ENDINGS[event.result][1],
        event.because,
      );
    case "concluded": {
      const [verb, tone] = ENDINGS[event.result];
      // A task's end is told once it is committed.
      if (isTask(event.step) || (isReaction(event.step) && isCircular(event.action, event.because))) return undefined;
      // The goal's outcome is the verdict, which comes last.
      return event.step === event.action ? undefined : say(`${verb} ${action}`, tone, event.because);
    }
    case "superseded":
      return say(`reports ${action} (${event.result}) too late to count`, "dim");
    case "perceived":
      return say(`perceives ${event.event}${detail(event.payload)}`, "cyan");
    case "reacted":
      return say(`records that ${event.event} during ${titleOf(event.during)} calls for ${action}`, "cyan");
    case "accepted": {
      const { priority, notBeforeS, dueS } = event;
      const terms = [
        priority !== undefined && `priority ${priority}`,
        notBeforeS !== undefined && `to wait ${formatDuration(notBeforeS * 1000)}`,
        dueS !== undefined && `due in ${formatDuration(dueS * 1000)}`,
      ];
      return say([`accepts ${action}${detail(event.args)}`, ...terms.filter(Boolean)].join(", "), "cyan");
    }
    case "task-ended": {
      const late = event.lateS === undefined ? "" : `, ${formatDuration(Math.ceil(event.lateS) * 1000)} late`;
      const because = event.result === "success" || isCircular(event.action, event.because) ? undefined : event.because;
      return say(`records that ${action} ${TASK_ENDINGS[event.result]}${late}`, ENDINGS[event.result][1], because);
    }
    case "declined":
      return say(
        `declines to ${event.verb === "submit" ? "take" : "cancel"} task ${event.task}`,
        "yellow",
        event.because,
      );
    case "finishing":
      return say("takes no more tasks", "cyan");
    case "allotted": {
      const shares = event.instances.map(({ step, to }) => `${title(step)} to ${to}`);
      return say(`gives ${listOf(shares)}`, "cyan", event.because);
    }
    case "sighted":
      if (event.merged) return say(`knows ${event.by}'s sighting as ${event.event} #${event.thing}`, "dim");
      return say(`notes ${event.by}'s sighting as new: ${event.event} #${event.thing}`, "cyan");
    case "acquired":
      return say(`grants ${listOf(event.resources)} to ${event.holder}, for ${action}`, "dim");
    case "released":
      return say(`takes ${listOf(event.resources)} back from ${event.holder}`, "dim");
    case "winding-up":
      return say(`is cleaning up after ${action}`, "dim");
    case "believed": {
      const belief =
        event.is === null ? `no longer knows whether ${event.fact}` : `believes ${event.is ? "" : "NOT "}${event.fact}`;
      return say(
        event.from === undefined ? belief : `${belief}, on the word of ${event.from}`,
        event.from ? "dim" : "cyan",
      );
    }
    case "asked":
      return say(`asks ${listOf(event.of)} whether ${event.fact}`, "dim");
    case "watching":
      return say(`watches ${event.fact} for ${event.for}`, "dim");
    case "unlearned":
      return say(`no longer believes that ${listOf(event.who)} can do ${event.action}`, "dim");
    case "elected":
      return say("now leads the mission", "cyan");
    case "given-up":
      return say(`gives up on ${event.member}`, "yellow", event.because);
    case "joined":
      return say(`${event.recruited ? "recruits" : "takes"} ${event.member} into the team`, "cyan");
    case "reassigned": {
      const steps = listOf(event.steps.map((step) => title(stepPath(event.plan, step))));
      const text = event.to.length > 0 ? `gives ${steps} to ${listOf(event.to)}` : `waits for someone to take ${steps}`;
      return say(text, "yellow", event.because);
    }
    case "unfilled":
      return say(
        `counts ${action} as ${event.optional ? "unneeded" : "failed"}`,
        event.optional ? "dim" : "red",
        event.because,
      );
    case "refused":
      return say(`refuses a message${event.from ? ` from ${event.from}` : ""}`, "yellow", event.because);
    case "overruled":
      return say(
        `cannot stay paused, and is ${event.duty === "returning" ? "going home" : "coming down"}`,
        "yellow",
        event.because,
      );
    case "contact":
      return say(`runs into ${contactText(event)}`, "red");
    case "obstructed":
      return say(`has waited ${event.forS} s for ${event.by}, which is in its way`, "yellow");
    case "unobstructed":
      return say(`stops waiting after ${event.forS} s`, "dim");
    case "charger": {
      const verb = { docked: "charges at", left: "gives up", failed: "cannot charge at" }[event.is];
      return say(`${verb} ${event.charger}`, event.is === "failed" ? "yellow" : "dim", event.because);
    }
    case "guarded":
      return say(`has its vehicle stopped by the guard, in ${action}`, "yellow");
    case "fault":
      return say(FAULTS[event.fault][0], "red");
    case "healed":
      return say(FAULTS[event.fault][1]);
    case "killed":
    case "crashed":
    case "paused":
      return say(INCIDENTS[event.kind], "red");
    case "restarted":
    case "switched-on":
    case "unpaused":
      return say(INCIDENTS[event.kind]);
    default:
      return undefined;
  }
}
