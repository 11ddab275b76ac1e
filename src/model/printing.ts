/** Values, formulas and requirements, put back into the words of the language. Numbers are in SI units. */
import type { Requirement } from "./mission.js";
import { labelIn, listOf } from "./names.js";
import type { Expression, Value } from "./value.js";

const INFIX = new Map(Object.entries({ or: "ELSE", "&&": "AND", "||": "OR" }));
const MOST_ITEMS = 3;
/** What the parameters that the compiler made up for a repeated step stand for. */
export type Bindings = ReadonlyMap<string, string>;

export function valueText(value: Value): string {
  if (typeof value === "number") return String(Number(value.toPrecision(6)));
  if (typeof value !== "object") return typeof value === "string" ? `"${value}"` : String(value);
  if (!("kind" in value))
    return value.length > MOST_ITEMS ? `${value.length} items` : `[${value.map(valueText).join(", ")}]`;
  if (value.name !== undefined) return value.name;
  if (value.kind === "area") return "an area";
  return `(${[value.x, value.y, value.z].flatMap((part) => (part === undefined ? [] : valueText(part))).join(", ")})`;
}

export function formulaText(expression: Expression, bindings?: Bindings, nested = false): string {
  if (expression.kind === "literal") return valueText(expression.value);
  if (expression.kind === "parameter") return bindings?.get(expression.name) ?? expression.name;
  if (expression.kind === "output") return `${labelIn(expression.step)}.${expression.name}`;
  if (expression.kind === "payload") return `${expression.event}.${expression.name}`;
  const { name } = expression;
  const operator = INFIX.has(name) || !/^[a-z]/.test(name);
  const args = expression.args.map((arg) => formulaText(arg, bindings, operator || name === "negate"));
  if (name === "gathered") return args[0]!;
  if (name === "list") return `[${args.join(", ")}]`;
  if (name === "negate" || name === "!") return `${name === "!" ? "NOT " : "-"}${args[0]}`;
  if (!operator) return `${name}(${args.join(", ")})`;
  const text = args.join(` ${INFIX.get(name) ?? name} `);
  return nested ? `(${text})` : text;
}

export const requirementText = (term: Requirement): string =>
  "from" in term ? `FROM ${listOf(term.from, "or")}` : `WITH ${formulaText(term.test)}`;
