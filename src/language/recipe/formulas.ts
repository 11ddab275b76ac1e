/** Formulas to expressions, with their types and units checked. */
import { constantOf } from "../../model/evaluate.js";
import { BUILTINS, FUNCTION_NAMES } from "../../model/functions.js";
import { LIMITS } from "../../model/limits.js";
import { counted, listOf, quote, similar } from "../../model/names.js";
import { ANY, aType, fits, MEASURES, measureOf, quantityOf, type Type, TYPES, UNITS } from "../../model/types.js";
import { DECIMAL_ADVICE } from "../../model/units.js";
import type { Expression, Value } from "../../model/value.js";
import { digitsAround } from "../decimal-comma.js";
import { didYouMean, type Problems, type Suggestion } from "../diagnostics.js";
import { type Gazetteer, siteKindOf } from "../gazetteer.js";
import type { Word } from "../source.js";
import { amountOf } from "./amounts.js";
import type { Formula } from "./syntax.js";

export interface Typed {
  readonly expression: Expression;
  readonly type: Type;
}

/** What the names in a formula stand for. */
export interface Scope {
  readonly values: ReadonlyMap<string, Typed>;
  /** `owner.field`. It reports what is wrong, and then gives `UNKNOWN`. */
  readonly field?: (owner: Word, field: Word) => Typed;
  /** What to do about a name that stands for nothing. */
  readonly advice?: string;
}

const literal = (value: Value, type: Type): Typed => ({ expression: { kind: "literal", value }, type });
/** In place of what has been reported. */
export const UNKNOWN = literal(false, ANY);

/** Functions whose last argument is the length of the list that they give. */
const LIST_MAKERS = new Set(["range", "ring", "strips"]);

export class Formulas {
  private depth = 0;

  constructor(
    private readonly places: Gazetteer,
    private readonly problems: Problems,
  ) {}

  /** `what` is the subject of a message: 'The "height" of "Scan"'. */
  compile(formula: Formula, scope: Scope, wanted: Type = ANY, what = "This"): Typed {
    const typed = this.infer(formula, scope, wanted);
    if (fits(typed.type, wanted)) return typed;
    const number = formula.kind === "operator" && formula.operator === "negate" ? formula.args[0]! : formula;
    if (number.kind === "amount" && quantityOf(number.word.text) === "number" && wanted.kind === "number") {
      // As everywhere in a recipe, a bare number can be seconds.
      if (fits(wanted, TYPES.duration) || Number(number.word.text) === 0) return { ...typed, type: wanted };
      const expected = measureOf(wanted)?.expected ?? aType(wanted);
      const { text, span } = number.word;
      const isCut = span.source.text[span.end] === "," && digitsAround(span.source.text, span.end);
      return this.error(
        number.word,
        "wrong-unit",
        `${text} needs a unit: this is ${expected}.${isCut ? ` ${DECIMAL_ADVICE}` : ""}`,
      );
    }
    const code = typed.type.kind === "number" && wanted.kind === "number" ? "wrong-unit" : "wrong-type";
    return this.error(formula.word, code, `${what} must be ${aType(wanted)}, not ${aType(typed.type)}.`);
  }

  private infer(formula: Formula, scope: Scope, wanted: Type): Typed {
    const { word } = formula;
    if (formula.kind === "operator") return this.call(formula.operator, word, formula.args, scope, wanted);
    if (formula.kind === "function") {
      const name = word.text.toLowerCase().replace("center", "centre");
      if (FUNCTION_NAMES.includes(name)) return this.call(name, word, formula.args, scope, wanted);
      const advice = didYouMean(word.text, FUNCTION_NAMES, `There are ${listOf(FUNCTION_NAMES, "and", Infinity)}.`);
      return this.error(word, "unknown-value", `${quote(word.text)} is not a function.`, advice);
    }
    if (formula.kind === "name") {
      if (!formula.field) return this.name(word, scope, wanted);
      return (
        scope.field?.(word, formula.field) ??
        this.error(word, "unknown-value", "No step's or event's values can be used here.")
      );
    }
    if (formula.kind === "text") return literal(word.text.slice(1, -1), TYPES.text);
    const quantity = quantityOf(word.text);
    if (!quantity)
      return this.error(
        word,
        "wrong-unit",
        `${quote(word.text)} has no known unit.`,
        `There are ${listOf(UNITS, "and", Infinity)}.`,
      );
    const amount = amountOf(word, MEASURES[quantity], this.problems);
    return amount === undefined ? UNKNOWN : literal(amount, TYPES[quantity]);
  }

  private name(word: Word, scope: Scope, wanted: Type): Typed {
    const { text } = word;
    const known = scope.values.get(text);
    if (known) return known;
    if (/^(true|false)$/i.test(text)) return literal(text.toLowerCase() === "true", TYPES.flag);
    const kind = siteKindOf(wanted);
    if (kind) return literal(this.places.mention(kind, word, similar(text, scope.values.keys())), wanted);
    const otherwise = text.includes("-")
      ? "To subtract, put spaces round the minus sign."
      : wanted.kind === "text"
        ? "Text goes in quotes."
        : scope.advice;
    return this.error(
      word,
      "unknown-value",
      `${quote(text)} stands for nothing here.`,
      didYouMean(text, scope.values.keys(), otherwise),
    );
  }

  private call(name: string, word: Word, written: readonly Formula[], scope: Scope, wanted: Type): Typed {
    const { takes, gives, more, least = takes.length } = BUILTINS.get(name)!;
    if (written.length < least || written.length > (more ? LIMITS.listLength : takes.length)) {
      if (written.length > LIMITS.listLength)
        return this.error(word, "limit", `A list has at most ${LIMITS.listLength} items.`);
      const count = `${more ? "at least " : least < takes.length ? `${least} or ` : ""}${counted(takes.length, "value")}`;
      return this.error(word, "wrong-arguments", `${quote(word.text)} takes ${count}, not ${written.length}.`);
    }
    if (this.depth >= LIMITS.formulaDepth)
      return this.error(word, "limit", `A formula is at most ${LIMITS.formulaDepth} operators deep.`);

    this.depth++;
    let shared = name === "or" ? wanted : name === "list" && wanted.kind === "list" ? wanted.of : ANY;
    const args: Typed[] = [];
    // A bare number or the name of a place takes its type from the other side, so that side goes first.
    const isVague = (arg: Formula) =>
      arg.kind === "amount"
        ? quantityOf(arg.word.text) === "number"
        : arg.kind === "name" && !arg.field && !scope.values.has(arg.word.text);
    for (const [index, arg] of [...written.entries()].sort(([, a], [, b]) => Number(isVague(a)) - Number(isVague(b)))) {
      const taken = takes[index] ?? takes.at(-1)!;
      const type = typeof taken !== "string" ? taken : taken === "numeric" ? ANY : shared;
      const what = name === "list" ? "Each item of this list" : `This value for ${quote(word.text)}`;
      let typed = args.includes(UNKNOWN) && isVague(arg) ? UNKNOWN : this.compile(arg, scope, type, what);
      if ((taken === "numeric" || taken === "measured") && !["number", "any"].includes(typed.type.kind)) {
        typed = this.error(arg.word, "wrong-type", `${what} must be a number, not ${aType(typed.type)}.`);
      }
      if (shared.kind === "any") shared = typed.type;
      args[index] = typed;
    }
    this.depth--;
    if (args.includes(UNKNOWN)) return UNKNOWN;
    if (LIST_MAKERS.has(name)) {
      const count = constantOf(args.at(-1)!.expression);
      if (typeof count === "number" && count > LIMITS.listLength)
        return this.error(
          word,
          "limit",
          `A list has at most ${LIMITS.listLength} items, and this one would have ${count}.`,
        );
    }
    const expression: Expression = {
      kind: "call",
      name,
      args: args.map((arg) => (name === "or" ? ungathered(arg.expression) : arg.expression)),
    };
    return { expression, type: typeof gives === "function" ? gives(args.map(({ type }) => type)) : gives };
  }

  private error({ span }: Word, ...problem: [code: string, message: string, advice?: Suggestion]): Typed {
    this.problems.error(span, ...problem);
    return UNKNOWN;
  }
}

/** Where there is a default, a step that gave nothing calls for the default, and not for an empty list. */
function ungathered(expression: Expression): Expression {
  if (expression.kind !== "call") return expression;
  return expression.name === "gathered"
    ? expression.args[0]!
    : { ...expression, args: expression.args.map(ungathered) };
}
