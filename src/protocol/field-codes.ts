/**
 * On the wire, the commonest fields have names of one character, which about halves a message. The list is part of the
 * format: a name may only be added at its end, with a new wire version.
 */
import { USER_FIELDS } from "./records.js";

const FIELDS = `
  type id term index base echo records record kind version delta lists plan parent leader members standing order needed
  critical cleanup priority level terms recipe args roles results launches doomed abandoned end outcome because atMs name
  holder team joint why state tenure task serial action committed tally success failure cancelled digests latest result
  made incarnation ids lease syncs free whereabouts finding step outputs
`
  .trim()
  .split(/\s+/);

/** The characters of one byte that no field is named by. */
const CODES = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code)).filter((it) => !/[a-z\d]/.test(it));

const SHORT = new Map(FIELDS.map((field, index) => [field, CODES[index]!]));
const LONG = new Map(FIELDS.map((field, index) => [CODES[index]!, field]));

/** What users name is left as it is. */
function renamed(value: unknown, names: ReadonlyMap<string, string>): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => renamed(item, names));
  if (value.constructor !== Object) return value;
  const copy: Record<string, unknown> = {};
  for (const key in value) {
    const [part, name] = [value[key as keyof object], names.get(key) ?? key];
    copy[name] = USER_FIELDS.has(key) || USER_FIELDS.has(name) ? part : renamed(part, names);
  }
  return copy;
}

export const withShortFields = (value: unknown): unknown => renamed(value, SHORT);
export const withLongFields = (value: unknown): unknown => renamed(value, LONG);
