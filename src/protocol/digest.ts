/** A short checksum of any value, which is the same on every robot. */
import crc32 from "crc-32";

export const digest = (value: unknown): number =>
  crc32.str(JSON.stringify(value, (_, part: unknown) => (part instanceof Map ? [...part] : part))) >>> 0;
