/** Judges whether each disk can hold the recordings of all the processes that write to it. */
import { counted } from "../model/names.js";
import type { Check } from "../motion/driver.js";

/** What one recording asks of its disk. */
export interface DiskUse {
  /** The same for every process that writes to that disk. */
  readonly id: string;
  /** What all recordings together may take. */
  readonly roomBytes: number;
  readonly bytes: number;
}

export interface DiskCheck extends Check {
  readonly disk?: DiskUse;
}

export const sizeOf = (bytes: number): string =>
  bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;

/** A recording that would fit alone fails if it does not fit beside the others among `all`, which includes it. */
export function besideOthers({ disk, ...check }: DiskCheck, all: readonly DiskCheck[]): Check {
  if (!disk || check.verdict === "failed") return check;
  const sharing = all.flatMap((other) => (other.disk?.id === disk.id ? other.disk : []));
  const shortBytes = sharing.reduce((sum, { bytes }) => sum + bytes, 0) - disk.roomBytes;
  if (shortBytes <= 0) return check;
  const others = `with ${counted(sharing.length - 1, "other recording")} on that disk, ${sizeOf(shortBytes)} is lacking`;
  const remedy = "free that much, record fewer topics, or name another disk with --record FOLDER";
  return { ...check, verdict: "failed", detail: `${check.detail}, but ${others}: ${remedy}` };
}
