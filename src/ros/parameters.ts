/**
 * A node's settings as parameters that `ros2 param` and rqt can read and cannot set. rclnodejs's own services throw at a
 * parameter with no name, which would end a guard.
 */
import { type RosNode, USE_SIM_TIME } from "./node.js";

type Setting = boolean | number | string | readonly number[] | readonly string[];
/** By name. One with no value is left out. */
export type Settings = Readonly<Record<string, readonly [value: Setting | undefined, description: string]>>;

const REFUSAL = { successful: false, reason: "Muster's parameters are read-only. Change the fleet file." };

/** As `rcl_interfaces/msg/ParameterValue`. */
function valueOf(value: Setting | undefined) {
  if (value === undefined) return { type: 0 };
  if (typeof value === "boolean") return { type: 1, bool_value: value };
  if (typeof value === "number") return { type: 3, double_value: value };
  if (typeof value === "string") return { type: 4, string_value: value };
  return typeof value[0] === "number" ? { type: 8, double_array_value: value } : { type: 9, string_array_value: value };
}

export function offerParameters(node: RosNode, settings: Settings, notice: (text: string) => void): void {
  const known = new Map(Object.entries(settings).filter(([, [value]]) => value !== undefined));
  const valueNamed = (name: string) => valueOf(known.get(name)?.[0]);
  const serve = <Request>(name: string, type: string, answer: (request: Request) => object) =>
    node.serve({ name: `~/${name}`, type: `rcl_interfaces/srv/${type}` }, answer);
  type Named = { readonly names: readonly string[] };

  serve("list_parameters", "ListParameters", ({ prefixes, depth }: { prefixes: string[]; depth: bigint }) => {
    const isWithin = (rest: string) => Number(depth) === 0 || rest.split(".").length <= Number(depth);
    const isUnder = (name: string, prefix: string) =>
      name === prefix || (name.startsWith(`${prefix}.`) && isWithin(name.slice(prefix.length + 1)));
    const names = [...known.keys()].filter((name) =>
      prefixes.length === 0 ? isWithin(name) : prefixes.some((prefix) => isUnder(name, prefix)),
    );
    return { result: { names, prefixes: [...new Set(names.flatMap((name) => /.*(?=\.)/.exec(name)?.[0] ?? []))] } };
  });
  serve("get_parameters", "GetParameters", ({ names }: Named) => ({ values: names.map(valueNamed) }));
  serve("get_parameter_types", "GetParameterTypes", ({ names }: Named) => ({
    types: names.map((name) => valueNamed(name).type),
  }));
  serve("describe_parameters", "DescribeParameters", ({ names }: Named) => ({
    descriptors: names.map((name) => ({
      name,
      type: valueNamed(name).type,
      description: known.get(name)?.[1] ?? "",
      read_only: true,
    })),
  }));
  serve("set_parameters", "SetParameters", ({ parameters }: { parameters: unknown[] }) => ({
    results: parameters.map(() => REFUSAL),
  }));
  serve("set_parameters_atomically", "SetParametersAtomically", () => ({ result: REFUSAL }));

  for (const name of node.overrides.keys())
    if (name !== USE_SIM_TIME && known.has(name)) notice(`The parameter ${name} is ignored. Set it in the fleet file.`);
}
