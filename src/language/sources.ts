/** The files of a mission as a bag carries them. */
import type { MissionPaths } from "../language/compile.js";

/** All that `compile` needs. */
export type Sources = MissionPaths & { readonly files: Readonly<Record<string, string>> };

const CREDENTIALS = /(?<=:\/\/)[^\s/@:]{0,256}:[^\s/]{0,256}@/g;
const SENSITIVE = /pass(word|wd|phrase)|secret|token|key|[\da-f]{64}/i;
/** A `#` that no quotation mark comes before, so that it is surely a comment. */
const COMMENT = /^([^"'#]*)(?<!\S)#.*/;

/** A fleet file can only name its secrets, but people leave them in a camera's address, or in a comment. */
export function withoutSecrets(sources: Sources): Sources {
  const clean = (line: string) => (SENSITIVE.test(line) ? line.replace(COMMENT, "$1") : line);
  const files = Object.entries(sources.files).map(([path, text]): [string, string] => [
    path,
    (path === sources.fleet ? text.replace(/[^\r\n]+/g, clean) : text).replace(CREDENTIALS, ""),
  ]);
  return { ...sources, files: Object.fromEntries(files) };
}

/** What was compiled from `sources`, without the passwords that their addresses held. */
export function withoutCredentials<Value>(compiled: Value, { files }: Sources): Value {
  if (!Object.values(files).some((text) => text.search(CREDENTIALS) >= 0)) return compiled;
  const seen = new Set<object>();
  const clean = (value: unknown): unknown => {
    if (typeof value === "string") return value.replace(CREDENTIALS, "");
    if (typeof value !== "object" || value === null || seen.has(value)) return value;
    seen.add(value);
    if (value instanceof Map) value.forEach((item, key) => value.set(key, clean(item)));
    else for (const [key, item] of Object.entries(value)) Reflect.set(value, key, clean(item));
    return value;
  };
  return clean(structuredClone(compiled)) as Value;
}
