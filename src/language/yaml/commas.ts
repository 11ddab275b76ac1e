/** Finds the decimal commas of a list or a mapping that is written in brackets. */
import { isScalar, isSeq, type Node, type Scalar, type YAMLMap, type YAMLSeq } from "yaml";
import { decimalCommas, digitsAround } from "../decimal-comma.js";

/** Gives their places in `text`, and joins each number again, so that it causes no further error. */
export function mendCommas(node: YAMLSeq | YAMLMap, text: string): number[] {
  if (!node.flow) return [];
  if (isSeq(node)) {
    const items = node.items as Partial<Node>[];
    const ends = items.slice(0, -1).map(({ range }) => range?.[1]);
    if (!ends.every((end) => end !== undefined)) return [];
    const commas = ends.map((end) => text.indexOf(",", end));
    const found = new Set([...decimalCommas(text, commas), ...afterOnlyBare(items, commas, text)]);
    if (found.size > 0)
      node.items = items.filter((item, index) => !(found.has(commas[index - 1]!) && join(items[index - 1], item)));
    return [...found];
  }
  // `{ x: 1,5 }` has a key 5 with no value, which nobody means.
  const found: number[] = [];
  node.items = node.items.filter(({ key, value }, index, pairs) => {
    const before = pairs[index - 1]?.value;
    const at = isScalar(before) ? before.range?.[1] : undefined;
    if (value !== null || at === undefined || text[at] !== "," || !digitsAround(text, at)) return true;
    found.push(at);
    return !join(before, key);
  });
  return found;
}

/** As in `[1,5m,2m]`. A 0 needs no unit. */
function afterOnlyBare(items: readonly unknown[], commas: readonly number[], text: string): number[] {
  const values = items.map((item) => (isScalar(item) ? item.value : undefined));
  const bare = values.findIndex((value) => typeof value === "number");
  const othersHaveUnits = values.every(
    (value, index) => index === bare || (typeof value === "string" && /^-?\d/.test(value)),
  );
  const at = commas[bare];
  return at !== undefined && values.length > 2 && values[bare] !== 0 && othersHaveUnits && digitsAround(text, at)
    ? [at]
    : [];
}

function join(whole: unknown, fraction: unknown): boolean {
  if (!isScalar(whole) || !isScalar(fraction)) return false;
  const written = `${whole.source}.${fraction.source}`;
  (whole as Scalar).value = Number.isNaN(Number(written)) ? written : Number(written);
  return true;
}
