/** Whether and where `muster agent` and `muster vehicle` record. */
import { join } from "node:path";
import { BagError } from "../../record/error.js";
import type { LiveOptions } from "../../record/live.js";
import { token } from "../../record/ros/names.js";
import { BagWriter } from "../../record/storage/bag-writer.js";
import { warn } from "../output.js";
import { bagsFolder } from "../state.js";

export interface RecordOptions {
  readonly record?: string | false;
}

/** `2027-01-02T09-30-00`, in UTC. */
export const stampForName = (when: Date): string => when.toISOString().slice(0, 19).replaceAll(":", "-");

/** Nothing under `--no-record`. */
export function recordingOf(
  { record }: RecordOptions,
  manifest: LiveOptions["manifest"],
  part: LiveOptions["process"],
): LiveOptions | undefined {
  if (record === false) return undefined;
  const folder = record ?? (manifest.world === "real" ? bagsFolder(manifest.team) : undefined);
  const name = [stampForName(new Date()), token(part.name).slice(0, 80), part.of, process.pid].join("_");
  const openBag = () => {
    try {
      return folder === undefined ? undefined : new BagWriter(join(folder, name), { warn, background: true });
    } catch (error) {
      // A folder that the user named must be right, but a guard that restarts in flight must not wait for its disk.
      if (record !== undefined || !(error instanceof BagError)) throw error;
      warn(error.message);
      return undefined;
    }
  };
  return { manifest, process: part, folder, openBag, warn };
}
