/** Works out expressions. Pure, and the same on every agent. */
import type { Expression, Reference, Value } from "./value.js";

type Operand = Value | undefined;

const same = (a: Operand, b: Operand): boolean => JSON.stringify(a) === JSON.stringify(b);

function ofNumbers(apply: (a: number, b: number) => Value): (a: Operand, b: Operand) => Operand {
  return (a, b) => (typeof a === "number" && typeof b === "number" ? apply(a, b) : undefined);
}

/** Each gives undefined when it lacks what it needs. */
const FUNCTIONS = new Map<string, (...args: Operand[]) => Operand>([
  ["or", (value, otherwise) => value ?? otherwise],
  ["list", (...items) => (items.every((item) => item !== undefined) ? items : undefined)],
  ["==", (a, b) => (a === undefined || b === undefined ? undefined : same(a, b))],
  ["!=", (a, b) => (a === undefined || b === undefined ? undefined : !same(a, b))],
  ["<", ofNumbers((a, b) => a < b)],
  ["<=", ofNumbers((a, b) => a <= b)],
  [">", ofNumbers((a, b) => a > b)],
  [">=", ofNumbers((a, b) => a >= b)],
]);

/** Undefined if something that it refers to has no value. */
export function evaluate(expression: Expression, lookup: (reference: Reference) => Operand): Operand {
  if (expression.kind === "literal") return expression.value;
  if (expression.kind !== "call") return lookup(expression);
  return FUNCTIONS.get(expression.name)?.(...expression.args.map((arg) => evaluate(arg, lookup)));
}

export function referencesOf(expression: Expression): Reference[] {
  if (expression.kind === "literal") return [];
  return expression.kind === "call" ? expression.args.flatMap(referencesOf) : [expression];
}
