/** What the readers of XML share. */
import { parseXml, XmlElement, XmlError } from "@rgrove/parse-xml";
import type { Spot } from "../fleet/site.js";
import { type MapFile, spotAt } from "./map-file.js";

export const tagOf = ({ name }: XmlElement): string => name.slice(name.indexOf(":") + 1);
export const childrenOf = ({ children }: XmlElement, tag?: string): XmlElement[] =>
  children.filter((child) => child instanceof XmlElement).filter((child) => tag === undefined || tagOf(child) === tag);
export const childOf = (element: XmlElement, tag: string): XmlElement | undefined => childrenOf(element, tag)[0];
/** The outermost elements within it that have one of these tags. */
export const within = (element: XmlElement, ...tags: string[]): XmlElement[] =>
  childrenOf(element).flatMap((child) => (tags.includes(tagOf(child)) ? child : within(child, ...tags)));

/** Hands the root to `read`. What is wrong with the XML itself is reported. `text` must have the offsets of the source. */
export function readXml<Value>(
  file: Pick<MapFile, "source" | "problems">,
  read: (root: XmlElement, spotOf: (element: XmlElement) => Spot) => Value,
  text = file.source.text,
): Value | undefined {
  const blank = text.length - text.trimStart().length;
  try {
    const root = parseXml(text.slice(blank), { includeOffsets: true, ignoreUndefinedEntities: true }).root!;
    return read(root, ({ start, end }) => spotAt(file, blank + start, blank + end));
  } catch (error) {
    if (error instanceof RangeError) return spotAt(file, 0).error("limit", "This XML nests too deep.");
    if (!(error instanceof XmlError)) throw error;
    return spotAt(file, blank + error.pos).error("xml-syntax", `${error.message.replace(/ \(line \d[^]*/, "")}.`);
  }
}
