/** Reads, edits and writes SDF. */
import { parseXml, XmlElement, XmlError, type XmlNode, XmlText } from "@rgrove/parse-xml";
import { childrenOf } from "../../language/maps/xml.js";
import { RosUnavailable } from "../ament.js";

/** `source` names the text in a complaint. */
export function parseSdf(text: string, source: string): XmlElement {
  try {
    // Gazebo lets comments hold two dashes, and space come before the declaration.
    return parseXml(text.replace(/<!--[^]*?-->/g, (comment) => comment.replace(/[^\n]/g, " ")).trimStart()).root!;
  } catch (error) {
    if (!(error instanceof XmlError)) throw error;
    throw new RosUnavailable(`${source} is not XML: ${error.message.split("\n")[0]}.`);
  }
}

export const escaped = (text: string): string => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

export function textOf(node: XmlNode): string {
  if (node instanceof XmlText) return escaped(node.text);
  if (!(node instanceof XmlElement)) return "";
  const attributes = Object.entries(node.attributes).map(([name, value]) => ` ${name}="${escaped(value)}"`);
  return `<${node.name}${attributes.join("")}>${node.children.map(textOf).join("")}</${node.name}>`;
}

export const descendantsOf = (parent: XmlElement): XmlElement[] =>
  childrenOf(parent).flatMap((child) => [child, ...descendantsOf(child)]);

export function append(parent: XmlElement, ...parts: string[]): void {
  parent.children.push(...parseSdf(`<parts>${parts.join("\n")}\n</parts>`, "A generated part").children);
}

export function remove(parent: XmlElement, name: string): void {
  parent.children = parent.children.filter((child) => !(child instanceof XmlElement && child.name === name));
}

/** `<name>value</name>` for each entry. A list is spaced out, and an object is nested. */
export function tags(entries: object): string {
  const content = (value: unknown) =>
    Array.isArray(value) ? value.join(" ") : typeof value === "object" ? tags(value!) : escaped(`${value as string}`);
  return Object.entries(entries)
    .map(([name, value]) => `<${name}>${content(value)}</${name}>`)
    .join("");
}

/** One of Gazebo's own systems, by its class. */
export function system(name: string, settings: object = {}, file = fileOf(name)): string {
  return `<plugin filename="${file}" name="gz::sim::systems::${name}">${tags(settings)}</plugin>`;
}

const fileOf = (name: string) => `gz-sim${name.replace(/[A-Z]/g, "-$&").toLowerCase()}-system`;

export const hasSystem = (parent: XmlElement, name: string): boolean =>
  childrenOf(parent, "plugin").some(({ attributes }) => attributes.name?.endsWith(`::${name}`));
