/** The definitions of ROS 2 messages, as a bag stores them: a type's own text, then that of each type within it. */
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parse } from "@foxglove/rosmsg";
import { ros2humble } from "@foxglove/rosmsg-msgs-common";
import { packagePath } from "../../installation.js";

export type Definition = ReturnType<typeof parse>[number];
export type Field = Definition["definitions"][number];

/** The parser's names for two types that it treats as built in. */
export const TIME_TYPES: Readonly<Record<string, string>> = {
  time: "builtin_interfaces/Time",
  duration: "builtin_interfaces/Duration",
};

/** Gives the text of `package/Type`, or nothing. */
export type Library = (name: string) => string | undefined;

const textAt = (path: string) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
const fileOf = (name: string) => `${name.replace("/", "/msg/")}.msg`;

/** Muster's own types and Humble's standard ones. These need no ROS. */
export const shipped: Library = (name) => {
  if (name.startsWith("muster_interfaces/")) return textAt(packagePath("ros_ws", "src", fileOf(name)));
  return (ros2humble as Record<string, Definition | undefined>)[name]?.definitions.map(lineOf).join("\n");
};

/** What Muster writes. Jazzy cannot read Humble's `Range`, whereas Humble skips the field that Jazzy's has at its end. */
export const portable: Library = (name) =>
  name === "sensor_msgs/Range" ? `${shipped(name)}\nfloat32 variance` : shipped(name);

/** The types of the ROS 2 that is sourced, and then the shipped ones. */
export const installed: Library = (name) => {
  const prefixes = process.env.AMENT_PREFIX_PATH?.split(delimiter) ?? [];
  return prefixes.map((prefix) => textAt(join(prefix, "share", fileOf(name)))).find(Boolean) ?? shipped(name);
};

function lineOf({ type, name, isArray, arrayLength, isConstant, value }: Field): string {
  const list = isArray ? `[${arrayLength ?? ""}]` : "";
  return `${TIME_TYPES[type] ?? type}${list} ${name}${isConstant ? `=${String(value)}` : ""}`;
}

/** The schema of `package/msg/Type`. Nothing if the library lacks it or one of its parts. */
export function schemaOf(type: string, library: Library): string | undefined {
  if (!/^\w+\/msg\/\w+$/.test(type)) return undefined;
  const names = new Set([type.replace("/msg/", "/")]);
  const sections: string[] = [];
  for (const name of names) {
    const text = library(name);
    if (text === undefined) return undefined;
    sections.push(sections.length === 0 ? text : `${"=".repeat(80)}\nMSG: ${name}\n${text}`);
    // Only the names of messages have a capital letter.
    for (const [, from, part] of text.matchAll(/^[ \t]*(?:(\w+)\/(?:msg\/)?)?([A-Z]\w*)/gm)) {
      names.add(`${from ?? name.split("/")[0]}/${part}`);
    }
  }
  return sections.join("\n");
}

export const parseSchema = (schema: string): Definition[] => parse(schema, { ros2: true });
