/** Events and robots in words. */
import { conclude, unpainted } from "../analysis/narration/conclusion.js";
import { formatTime, phrase, type Tone } from "../analysis/narration/phrases.js";
import { sentence } from "../analysis/why/words.js";
import { listOf } from "../model/names.js";
import type { TraceEvent } from "../protocol/trace.js";
import type { History, RobotState } from "../trace/history.js";
import { isDown } from "../trace/robots.js";
import type { Kind, Sample } from "../trace/run-model.js";
import { type Activity, activityOf } from "../trace/vehicles.js";
import { isRecharging } from "./guard-words.js";
import { type Hue, hueOf } from "./palette.js";

export { isDown };

export interface Words {
  readonly text: string;
  readonly hue: Hue;
}

const HUES: Record<Tone, Hue> = { green: "green", red: "red", yellow: "amber", cyan: "violet", dim: "faint" };
/** The protocol at work, which no list of events shows. */
const QUIET = new Set([
  "sent",
  "heard",
  "photo",
  "whistle",
  "closed",
  "learned",
  "concluded",
  "winding-up",
  "watching",
  "waiting",
]);
/** Any other is amber, and goes by its own name. */
const ACTIVITIES: Partial<Record<Activity["state"], Words>> = {
  dead: { text: "dead", hue: "red" },
  crashed: { text: "agent crashed", hue: "red" },
  frozen: { text: "agent frozen", hue: "red" },
  faulty: { text: "vehicle fault", hue: "red" },
  unguarded: { text: "guard down", hue: "red" },
  "given-up": { text: "given up", hue: "red" },
  returning: { text: "returning", hue: "soft" },
  landing: { text: "landing", hue: "soft" },
  landed: { text: "landed", hue: "soft" },
  stopped: { text: "stopped", hue: "soft" },
  queuing: { text: "queues to charge", hue: "soft" },
  piloted: { text: "taken over", hue: "red" },
  unheard: { text: "stack not heard", hue: "red" },
  "motors-cut": { text: "motors cut", hue: "red" },
  charging: { text: "charging", hue: "soft" },
  idle: { text: "idle", hue: "faint" },
};

const shown = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

export function fieldsOf({ t: _t, agent: _agent, kind: _kind, ...fields }: TraceEvent): [string, string][] {
  return Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : [[name, shown(value)]]));
}

/** With its agent as the subject. A kind that has no phrase is shown by its fields. */
export function wordsFor(event: TraceEvent): Words {
  const told = phrase(event);
  const verdict = event.kind === "finished" ? hueOf(event.result) : "faint";
  return {
    text: sentence(event).slice(event.agent.length + 1),
    hue: told ? (told.tone ? HUES[told.tone] : "blue") : verdict,
  };
}

export function isNews(event: TraceEvent, { echoes }: History): boolean {
  return !echoes.has(event) && (!QUIET.has(event.kind) || phrase(event) !== undefined);
}

/** The verdict in one sentence, then its causes. */
export const conclusionOf = (history: History, stopped?: string): string[] =>
  conclude(history, unpainted, stopped).map((line) => line.trim());

/** A team that is over has everybody who worked in it, whether or not they are still there. */
export const leadsOrLed = (history: History, plan: string): string => (history.isOver(plan) ? "led" : "leads");

export function teamInWords(history: History, plan: string): string {
  const [leader, members] = [history.leaderOf(plan), history.members(plan)];
  if (history.isLone(plan) && members.length > 0) return listOf(members, "and", 6);
  if (leader === undefined) return members.length > 0 ? `${listOf(members, "and", 6)}, with no leader` : "nobody";
  return members.length > 1
    ? `${leader} ${leadsOrLed(history, plan)} ${listOf(members.slice(1), "and", 5)}`
    : `${leader} alone`;
}

export const isTroubled = (robot: RobotState): boolean => robot.givenUp || robot.troubles.size > 0;

export function doingOf(robot: RobotState, sample: Sample | undefined, kind: Kind): Words {
  const { state, step, because } = activityOf(robot, sample, kind);
  const words = ACTIVITIES[state] ?? { text: state, hue: "amber" };
  if (state === "charging" && sample?.path?.length) return { ...words, text: "off to charge" };
  if (because && !isRecharging(sample) && words.hue !== "red")
    return { text: state === "idle" ? because : `${words.text}: ${because}`, hue: "red" };
  if (step === undefined) return words;
  return state === "working" ? { text: step, hue: "blue" } : { text: `holds ${step}`, hue: "amber" };
}

export function linkOf(robot: RobotState, sample: Sample | undefined, silentS: number | undefined): Words {
  if (silentS !== undefined)
    return { text: silentS < 0 ? "never heard" : `silent ${Math.round(silentS)} s`, hue: "red" };
  if (isDown(robot)) return { text: "silent", hue: "red" };
  const fault = ["cut", "blackout", "mute", "deaf"].find((kind) => robot.troubles.has(kind));
  if (fault || robot.givenUp) return { text: fault ?? "silent", hue: "red" };
  return { text: sample?.roundTripMs ? `${Math.ceil(sample.roundTripMs)} ms` : "in touch", hue: "soft" };
}

export const durationWords = (durationS: number): string =>
  durationS < 100 ? `${durationS.toFixed(2)} s` : formatTime(durationS);
