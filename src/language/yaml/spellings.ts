/** Puts unknown keys right in a file's data, or takes them out, so that they hide no other problem. */
import type * as z from "zod";
import { similar } from "../../model/names.js";
import type { Path } from "./document.js";

export class Spellings {
  /** For each mapping, its corrected keys as they were written. */
  private readonly written = new Map<unknown, Map<PropertyKey, string>>();

  constructor(private readonly data: unknown) {}

  /** Each issue's message lists the keys that are allowed. False, with nothing changed, if a key is not where the schema says. */
  mend(issues: readonly z.core.$ZodIssueUnrecognizedKeys[]): boolean {
    const slips = issues.flatMap(({ path, keys, message }) => {
      const mapping = path.reduce(childOf, this.data) as Record<string, unknown> | undefined;
      return keys.map((key) => ({ mapping: mapping ?? {}, key, meant: similar(key, message.split(" "), 1) }));
    });
    if (!slips.every(({ mapping, key }) => Object.hasOwn(mapping, key))) return false;
    for (const { mapping, key, meant } of slips) {
      if (meant !== undefined && mapping[meant] === undefined) {
        mapping[meant] = mapping[key];
        this.written.set(mapping, (this.written.get(mapping) ?? new Map<PropertyKey, string>()).set(meant, key));
      }
      delete mapping[key];
    }
    return true;
  }

  asWritten(path: Path): Path {
    let node = this.data;
    return path.map((key) => {
      const written = this.written.get(node)?.get(key) ?? key;
      node = childOf(node, key);
      return written;
    });
  }
}

const childOf = (node: unknown, key: PropertyKey): unknown => (node as Record<PropertyKey, unknown> | undefined)?.[key];
