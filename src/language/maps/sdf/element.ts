/** One element of an SDF file, and its values. */
import { type XmlElement, XmlText } from "@rgrove/parse-xml";
import { quote } from "../../../model/names.js";
import type { Problems } from "../../diagnostics.js";
import type { Spot } from "../../fleet/site.js";
import type { Source } from "../../source.js";
import { childrenOf, readXml } from "../xml.js";

/** Something of a world cannot be placed or sized. It has been reported. */
export class Unplaced extends Error {}

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const FURTHEST_M = 1e9;

export class Element {
  /** The root. Gazebo allows "--" in a comment, and a comment before the declaration, which XML does not. */
  static parse(source: Source, problems: Problems): Element | undefined {
    const text = source.text.replace(/<!--[^]*?(-->|$)|<\?xml[^>]*>/g, ({ length }) => " ".repeat(length));
    return readXml({ source, problems }, (root, spotOf) => new Element(root, source, spotOf), text);
  }

  private constructor(
    private readonly xml: XmlElement,
    readonly source: Source,
    private readonly spotOf: (xml: XmlElement) => Spot,
  ) {}

  get tag(): string {
    return this.xml.name;
  }

  get spot(): Spot {
    return this.spotOf(this.xml);
  }

  /** Its own, without that of any element in it. */
  get text(): string {
    const parts = this.xml.children.filter((child) => child instanceof XmlText);
    return parts
      .map(({ text }) => text)
      .join("")
      .trim();
  }

  /** An empty one is as good as none. */
  attribute(name: string): string | undefined {
    return this.xml.attributes[name]?.trim() || undefined;
  }

  all(tag?: string): Element[] {
    return childrenOf(this.xml, tag).map((child) => new Element(child, this.source, this.spotOf));
  }

  child(tag: string): Element | undefined {
    return this.all(tag)[0];
  }

  textOf(tag: string): string | undefined {
    return this.child(tag)?.text || undefined;
  }

  flagOf(tag: string): boolean | undefined {
    const text = this.textOf(tag);
    if (text === undefined || /^(true|false|[01])$/i.test(text)) return text === undefined ? undefined : isTrue(text);
    return this.child(tag)!.refuse(`Expected true or false in <${tag}>, not ${quote(text)}.`);
  }

  /** As many as there are in `otherwise`, which is SDF's default. */
  numbers(otherwise: readonly number[]): readonly number[] {
    const { text, tag } = this;
    if (text === "") return otherwise;
    const words = text.split(/\s+/);
    if (words.length === otherwise.length && words.every((it) => NUMBER.test(it) && Math.abs(+it) <= FURTHEST_M))
      return words.map(Number);
    const wanted = otherwise.length === 1 ? "a number" : `${otherwise.length} numbers with spaces between them`;
    const advice = /\$[{(]|<%/.test(text) ? "This is a template. Name the world that is made from it." : undefined;
    return this.refuse(`Expected ${wanted} in <${tag}>, not ${quote(words.join(" "))}.`, advice);
  }

  numbersOf(tag: string, ...otherwise: number[]): readonly number[] {
    return this.child(tag)?.numbers(otherwise) ?? otherwise;
  }

  /** For what Gazebo refuses too. */
  refuse(message: string, advice?: Parameters<Spot["error"]>[2]): never {
    this.spot.error("bad-world", message, advice);
    throw new Unplaced();
  }
}

export const isTrue = (text: string | undefined): boolean => /^(true|1)$/i.test(text ?? "");
