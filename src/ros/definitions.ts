/** The ROS 2 interface definitions that are installed, which differ between distributions. Needs no rclnodejs. */
import { parse } from "@foxglove/rosmsg";
import { existsSync, readFileSync } from "node:fs";
import { hostname } from "node:os";
import { delimiter, join } from "node:path";
import type { Field, Interfaces, Struct } from "../language/fleet/messages.js";
import type { Vehicle } from "../language/fleet/model.js";
import type { Installed } from "../language/fleet/typecheck.js";

const INDEX = "share/ament_index/resource_index/rosidl_interfaces";
/** The parser's own names for them. */
const TIMES: Partial<Record<string, string>> = {
  time: "builtin_interfaces/Time",
  duration: "builtin_interfaces/Duration",
};
const PARTS: Partial<Record<string, string[]>> = {
  srv: ["The request of ", "The response of "],
  action: ["The goal of ", "The result of ", "The feedback of "],
};

export function installedInterfaces(prefixes = process.env.AMENT_PREFIX_PATH ?? ""): Interfaces {
  const known = new Map<string, readonly Struct[]>();
  const prefixOf = (pack: string) =>
    prefixes.split(delimiter).find((prefix) => prefix && existsSync(join(prefix, INDEX, pack)));

  function typesOf(pack: string): string[] | undefined {
    const prefix = prefixOf(pack);
    if (prefix === undefined) return undefined;
    const files = readFileSync(join(prefix, INDEX, pack), "utf8").matchAll(/^(msg|srv|action)\/([A-Za-z\d]+)\.\1$/gm);
    return [...files].map(([, kind, name]) => `${pack}/${kind}/${name}`);
  }

  function partsOf(type: string): readonly Struct[] {
    if (known.has(type)) return known.get(type)!;
    const [pack, kind] = type.split("/") as [string, string];
    const text = readFileSync(join(prefixOf(pack) ?? "", "share", `${type}.${kind}`), "utf8");
    const parts = text.split(/^---.*$/m).map((part, index) => {
      // A comment can hold a line that the parser would take for the start of another definition.
      const { definitions } = parse(part.replace(/^\s*#.*$/gm, ""), { ros2: true, skipTypeFixup: true })[0]!;
      const [constants, fields] = [true, false].map((is) => definitions.filter((it) => !!it.isConstant === is));
      return {
        name: (PARTS[kind]?.[index] ?? "") + type,
        constants: new Map(constants!.map(({ name, value }) => [name, value])),
        fields: new Map(fields!.map((field) => [field.name, fieldOf(field, pack)])),
      };
    });
    known.set(type, parts);
    return parts;
  }

  function fieldOf(field: ReturnType<typeof parse>[0]["definitions"][0], pack: string): Field {
    const { isComplex, isArray, arrayLength, arrayUpperBound, upperBound } = field;
    const nested = (TIMES[field.type] ?? (isComplex ? field.type : undefined))?.split("/");
    return {
      type: nested ? partsOf(`${nested.length > 1 ? nested[0] : pack}/msg/${nested.at(-1)}`)[0]! : field.type,
      list: isArray ? { least: arrayLength ?? 0, most: arrayLength ?? arrayUpperBound ?? Infinity } : undefined,
      mostLetters: upperBound,
    };
  }

  return { typesOf, partsOf };
}

export const isOnThisMachine = ({ host = hostname() }: Vehicle): boolean => host === hostname();

/** For compiling a fleet: this machine's definitions, for the vehicles that it `serves`. */
export function installedFor(serves: (vehicle: Vehicle) => boolean): Installed {
  const interfaces = installedInterfaces();
  return (vehicle) => (serves(vehicle) ? interfaces : undefined);
}
