/** Unpacks the two messages that carry more than ROS 2 can see: a manifest and a kernel's log. */
import type { AgentName } from "../model/mission.js";
import { unpackCompiled } from "./compiled.js";
import { BagError } from "./error.js";
import { BAG_FORMAT, type KernelLog, type Manifest, type ManifestMessage } from "./format.js";
import { usOf } from "./ros/names.js";
import { type TimedStep, unpackSteps } from "./steps.js";
import { decode } from "./storage/bag-reader.js";
import type { Stored } from "./storage/model.js";

export type Labelled = Manifest & { readonly format: number; readonly version: string; readonly stampUs: number };

/** For what a message holds within it. A bag with no checksums can be damaged there too. */
export function unpacking<Result>({ channel }: Stored, unpack: () => Result): Result {
  try {
    return unpack();
  } catch (cause) {
    throw new BagError(`A message on ${channel.topic} is damaged: ${(cause as Error).message}.`, { cause });
  }
}

export function manifestOf(message: Stored, path: string): Labelled {
  const { stamp, format, version, json, compiled } = decode<ManifestMessage>(message);
  if (format < 1 || format > BAG_FORMAT) {
    throw new BagError(
      `${path} is in bag format ${format}, from Muster ${version}. This one reads 1 to ${BAG_FORMAT}.`,
    );
  }
  return unpacking(message, () => {
    const manifest = JSON.parse(json) as Manifest;
    if (typeof manifest.sources?.files !== "object") throw new Error("it has no mission files");
    return { ...manifest, compiled: unpackCompiled(compiled), format, version, stampUs: usOf(stamp) };
  });
}

export function stepsOf(message: Stored): { agent: AgentName; serial: number; steps: TimedStep[] } {
  const { stamp, agent, serial, steps } = decode<KernelLog>(message);
  return { agent, serial, steps: unpacking(message, () => unpackSteps(steps, usOf(stamp))) };
}
