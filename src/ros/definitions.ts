/** The ROS 2 interface definitions that are installed, which differ between distributions. Needs no rclnodejs. */
import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { parse } from "@foxglove/rosmsg";
import type { Field, Interfaces, Struct } from "../language/fleet/messages.js";
import type { Installed } from "../language/fleet/typecheck.js";
import type { Vehicle } from "../model/fleet.js";
import { TIME_TYPES } from "../record/ros/definitions.js";
import { resourceOf } from "./ament.js";

const PARTS: Partial<Record<string, string[]>> = {
  srv: ["The request of ", "The response of "],
  action: ["The goal of ", "The result of ", "The feedback of "],
};

export function installedInterfaces(prefixes?: string): Interfaces {
  const known = new Map<string, readonly Struct[]>();
  const indexOf = (pack: string) => resourceOf("rosidl_interfaces", pack, prefixes);

  function typesOf(pack: string): string[] | undefined {
    const index = indexOf(pack);
    if (!index) return undefined;
    const files = readFileSync(index.file, "utf8").matchAll(/^(msg|srv|action)\/([A-Za-z\d]+)\.\1$/gm);
    return [...files].map(([, kind, name]) => `${pack}/${kind}/${name}`);
  }

  function partsOf(type: string): readonly Struct[] {
    if (known.has(type)) return known.get(type)!;
    const [pack, kind] = type.split("/") as [string, string];
    const text = readFileSync(join(indexOf(pack)?.prefix ?? "", "share", `${type}.${kind}`), "utf8");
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
    const nested = (TIME_TYPES[field.type] ?? (isComplex ? field.type : undefined))?.split("/");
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
