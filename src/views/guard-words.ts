/** What a vehicle's guard is doing with it, in words that need no manual. */
import type { Duty } from "../guard/table.js";
import type { Kind, Sample } from "../trace/run-model.js";
import { dutyOf } from "../trace/vehicles.js";

const SENTENCES: Record<Duty | "landed" | "stopped", string> = {
  "motors-cut": "Its motors were cut. It stays where it is until you release it.",
  piloted: "A pilot or a failsafe has it. Muster sends it nothing until it is handed back or you release it.",
  unheard: "Its autopilot or navigation stack is not heard, so Muster cannot steer it.",
  dropping: "It is coming straight down, without waiting for a clear way.",
  landing: "It is landing, at the nearest spot that is clear.",
  landed: "It has landed, and stays down.",
  stopped: "It has been stopped, and stays where it is.",
  returning: "It is on its way home, or to a charger.",
  queuing: "It waits for its turn at a charger.",
  charging: "It has a charger, and is on it or on its way there.",
  relieving: "It is on its way to relieve a teammate.",
  paused: "It holds its place until it is told to go on.",
  working: "It is free to move, and at its step.",
  "cut-off": "Its agent is dead or out of touch with the team, so it has stopped work.",
  idle: "It is fit, and has nothing to do.",
};

/** Nothing for an agent with no guard, or for a duty of a later version. */
export function guardWords(sample: Sample | undefined, kind: Kind): string | undefined {
  const duty = dutyOf(sample, kind);
  if (!Object.hasOwn(SENTENCES, duty) || (kind !== "drone" && kind !== "rover")) return undefined;
  if (!sample?.unfit) return SENTENCES[duty as Duty];
  const unfit = `It takes no work: ${sample.unfit}.`;
  return duty === "idle" ? unfit : `${SENTENCES[duty as Duty]} ${unfit}`;
}

/** It may be unfit for its battery, and needs nobody's help. */
export const isRecharging = (sample: Sample | undefined): boolean =>
  sample?.duty === "charging" || sample?.duty === "queuing";

export const isTakenOver = (sample: Sample | undefined): boolean =>
  sample?.duty === "piloted" || sample?.duty === "motors-cut";

/** A guard that has restarted, and cannot tell who had its vehicle, holds it as unfit until it is released. */
export const isReleasable = (sample: Sample | undefined): boolean =>
  isTakenOver(sample) || (sample?.duty === "paused" && Boolean(sample.unfit));
