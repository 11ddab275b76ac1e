/** Each event of the trace in words, with its agent as the subject. */
import { listOf } from "../language/names.js";
import { actionOf } from "../protocol/paths.js";
import type { TraceEvent } from "../protocol/trace.js";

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

const SUSPENSIONS = {
  operator: "an operator paused the mission",
  "cut-off": "it is cut off from the team",
  reaction: "a reaction comes first",
  repair: "it is needed for another step",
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
} as const;

/** `1:02.50`, or `2:01:02.50` from the first hour on. */
export function clock(seconds: number): string {
  const hundredths = Math.round(Math.max(0, seconds) * 100);
  const [hours, minutes] = [Math.floor(hundredths / 360_000), Math.floor(hundredths / 6000) % 60];
  const rest = ((hundredths % 6000) / 100).toFixed(2).padStart(5, "0");
  return hours > 0 ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

/** Nothing, for an event that is only the protocol at work. */
export function phrase(event: TraceEvent): Phrase | undefined {
  const say = (text: string, tone?: Tone, because?: string) => ({ text: because ? `${text}: ${because}` : text, tone });
  // A bag from a later version may hold a result or a fault that has no words here.
  if ("result" in event && !Object.hasOwn(ENDINGS, event.result)) return undefined;
  if ("fault" in event && !Object.hasOwn(FAULTS, event.fault)) return undefined;
  switch (event.kind) {
    case "established":
      return say(`leads ${event.action}, by recipe ${event.recipe}`, "cyan");
    case "vetoed":
      return say(`vetoes the plan for ${event.action}`, "yellow", event.because);
    case "started":
      return say(`starts ${event.action}`);
    case "resumed":
      return say(`resumes ${event.action}`);
    case "suspended":
      return say(`suspends ${event.action}`, "yellow", SUSPENSIONS[event.because]);
    case "ended":
      return say(`${ENDINGS[event.result][0]} ${event.action}`, ENDINGS[event.result][1], event.because);
    case "concluded": {
      const [verb, tone] = ENDINGS[event.result];
      // The goal's outcome is the verdict, which comes last.
      return event.step === event.action
        ? undefined
        : say(`${verb} ${event.action} with its team`, tone, event.because);
    }
    case "superseded":
      return say(`reports ${event.action} (${event.result}) too late to count`, "dim");
    case "perceived":
      return say(`perceives ${event.event}`, "cyan");
    case "reacted":
      return say(`reacts to ${event.event} during ${actionOf(event.during)} with ${event.action}`, "cyan");
    case "unlearned":
      return say(`no longer believes that ${listOf(event.who)} can do ${event.action}`, "dim");
    case "elected":
      return say("now leads the mission", "cyan");
    case "given-up":
      return say(`gives up on ${event.member}`, "yellow", event.because);
    case "joined":
      return say(`takes ${event.member} into the team`, "cyan");
    case "reassigned": {
      const steps = listOf(event.steps.map(actionOf));
      const text = event.to.length > 0 ? `gives ${steps} to ${listOf(event.to)}` : `waits for someone to take ${steps}`;
      return say(text, "yellow", event.because);
    }
    case "unfilled":
      return say(`counts ${event.action} as failed`, "red", event.because);
    case "refused":
      return say(`refuses a message${event.from ? ` from ${event.from}` : ""}`, "yellow", event.because);
    case "guarded":
      return say(`has its vehicle stopped by the guard, in ${event.action}`, "yellow");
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
