/** Puts a step's arguments into a call's texts. */
import { type Mention, piecesOf } from "../language/fleet/templates.js";
import { Unable } from "../model/errors.js";
import type { Value, Values } from "../model/value.js";

function valueOf({ name, part }: Mention, args: Values): Value {
  const whole = Object.hasOwn(args, name) ? args[name] : undefined;
  const value =
    part === undefined ? whole : typeof whole === "object" ? (Reflect.get(whole, part) as Value) : undefined;
  if (value === undefined) throw new Unable(`it has no value for $${name}${part === undefined ? "" : `.${part}`}`);
  return value;
}

/** Places, areas and lists go as JSON. `encode` keeps each value from meaning anything where it lands. */
export function fill(template: string, args: Values, encode = (text: string) => text): string {
  const spell = (value: Value) => encode(typeof value === "string" ? value : JSON.stringify(value));
  return piecesOf(template)
    .map((piece) => (typeof piece === "string" ? piece : spell(valueOf(piece, args))))
    .join("");
}

/** A text that is one argument and nothing else becomes that value, of whatever type. */
export function fillData(template: unknown, args: Values): unknown {
  if (Array.isArray(template)) return template.map((item) => fillData(item, args));
  if (typeof template === "object" && template !== null)
    return Object.fromEntries(Object.entries(template).map(([key, item]) => [key, fillData(item, args)]));
  if (typeof template !== "string") return template;
  const [only, more] = piecesOf(template);
  return typeof only === "object" && more === undefined ? valueOf(only, args) : fill(template, args);
}
