/** Works out expressions. Pure, and the same on every agent. */
import { type Builtin, BUILTINS } from "./functions.js";
import type { Expression, Reference, Value } from "./value.js";

type Operand = Value | undefined;

/** Undefined if something that it refers to has no value, or if it has no answer, as when it divides by zero. */
export function evaluate(expression: Expression, lookup: (reference: Reference) => Operand): Operand {
  if (expression.kind === "literal") return expression.value;
  if (expression.kind !== "call") return lookup(expression);
  const builtin = BUILTINS.get(expression.name);
  const args = expression.args.map((arg) => evaluate(arg, lookup));
  // Recipes are typed, but outputs and payloads come from vehicles, which can send anything.
  if (
    !builtin ||
    !args.every((arg, index) =>
      arg === undefined ? builtin.tolerant : suits(arg, builtin.takes[index] ?? builtin.takes.at(-1)!),
    )
  ) {
    return undefined;
  }
  const value = builtin.apply(...(args as never[]));
  return typeof value === "number" && !Number.isFinite(value) ? undefined : value;
}

/** Its value, if that is the same in every run. */
export const constantOf = (expression: Expression): Operand =>
  referencesOf(expression).length === 0 ? evaluate(expression, () => undefined) : undefined;

function suits(value: Value, wanted: Builtin["takes"][number]): boolean {
  if (typeof wanted === "string") return wanted === "alike" || typeof value === "number";
  const kind = Array.isArray(value)
    ? "list"
    : typeof value === "object"
      ? (value as { kind: string }).kind
      : typeof value;
  return kind === (wanted.kind === "flag" ? "boolean" : wanted.kind);
}

export function referencesOf(expression: Expression): Reference[] {
  if (expression.kind === "literal") return [];
  return expression.kind === "call" ? expression.args.flatMap(referencesOf) : [expression];
}
