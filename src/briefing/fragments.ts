/** The keys of a mission that cases carry: the files and answers that they name, and how they add up. */
import type { Problems } from "../language/diagnostics.js";
import type { Path, Places } from "../language/yaml/document.js";
import { NAME_PATTERN } from "../model/names.js";
import { isMapping } from "../model/value.js";
import type { Fragment } from "./model.js";

const QUOTE = new RegExp(String.raw`^\$(${NAME_PATTERN})$`, "u");

/** A copy in which `change` has had its way with each text. */
function mapTexts(value: unknown, change: (text: string, path: Path) => unknown, path: Path = []): unknown {
  if (typeof value === "string") return change(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapTexts(item, change, [...path, index]));
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, change, [...path, key])]));
}

/** Puts something in the place of each `$Question` among the goal's arguments. */
export function withQuotes(fragment: Fragment, fill: (question: string, path: Path) => unknown): Fragment {
  const change = (text: string, path: Path) => (QUOTE.test(text) ? fill(text.slice(1), path) : text);
  return fragment.with === undefined ? fragment : { ...fragment, with: mapTexts(fragment.with, change, ["with"]) };
}

export function quotesIn(fragment: Fragment): [question: string, path: Path][] {
  const found: [string, Path][] = [];
  withQuotes(fragment, (question, path) => found.push([question, path]));
  return found;
}

const NAMES_A_FILE = /^(?:(?:agents\/[^/]+\/)?(?:recipes\/\d+|capabilities)|responses|allocator\/module)$/;

export const withPaths = (fragment: Fragment, change: (file: string, path: Path) => string): Fragment =>
  mapTexts(fragment, (text, path) => (NAMES_A_FILE.test(path.join("/")) ? change(text, path) : text)) as Fragment;

/** A command runs in its mission's folder, and nothing says which files it needs there. */
export function refuseProgram({ allocator }: Fragment, places: Places, problems: Problems): void {
  if (!isMapping(allocator) || allocator.command === undefined) return;
  const advice = "Add it to the mission once that is composed.";
  problems.error(places.at("allocator"), "bad-value", "A case cannot carry an allocator that is a command.", advice);
}

/** The order of these items is their meaning, as in a place or a series of times. */
const isOneValue = (path: Path): boolean =>
  (path.length === 2 && (path[0] === "with" || path[0] === "responses")) || path[0] === "allocator";

/** Mappings add up key by key, and lists item by item. `settle` is given any other two values. */
export function merge(
  earlier: unknown,
  later: unknown,
  settle: (earlier: unknown, later: unknown, path: Path) => unknown,
  path: Path = [],
): unknown {
  if (later === undefined) return earlier;
  const asAttributes = (has: unknown) =>
    Array.isArray(has) ? Object.fromEntries(has.map((name) => [name as string, true])) : has;
  if (path.length === 3 && path[2] === "has" && isMapping(earlier) !== isMapping(later) && earlier !== undefined) {
    return merge(asAttributes(earlier), asAttributes(later), settle, path);
  }
  if (isOneValue(path)) return settle(earlier, later, path);
  if (isMapping(later) && (earlier === undefined || isMapping(earlier))) {
    const merged = new Map(Object.entries(earlier ?? {}));
    for (const [key, value] of Object.entries(later))
      merged.set(key, merge(merged.get(key), value, settle, [...path, key]));
    return Object.fromEntries(merged);
  }
  if (!Array.isArray(later) || !Array.isArray(earlier)) return settle(earlier, later, path);
  return [
    ...new Map(
      [...(earlier as unknown[]), ...(later as unknown[])].map((item) => [JSON.stringify(item), item]),
    ).values(),
  ];
}
