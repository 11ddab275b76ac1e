/** Dependency expressions to conditions. A name is a step of the recipe, or else a fact, or else an event. */
import { LIMITS } from "../../model/limits.js";
import type { Condition } from "../../model/mission.js";
import { quote } from "../../model/names.js";
import { TYPES } from "../../model/types.js";
import { DURATION_MS } from "../../model/units.js";
import type { Expression } from "../../model/value.js";
import { didYouMean } from "../diagnostics.js";
import type { Word } from "../source.js";
import { amountOf, countOf } from "./amounts.js";
import type { RecipeContext } from "./context.js";
import { checkChoices } from "./decisions.js";
import { type Scope, UNKNOWN } from "./formulas.js";
import type { Dependency, Leaf } from "./syntax.js";

const OUTCOMES = new Map<string, "success" | "failure" | "stop">([
  ["SUCCESS", "success"],
  // The spelling of the MIST thesis's grammar.
  ["SUSSCESS", "success"],
  ["FAILURE", "failure"],
  ["STOP", "stop"],
]);

/** `outerMs` is the delay on the brackets around it, which is added to each leaf. */
export function compileCondition(
  written: Dependency,
  context: RecipeContext,
  scope = context.scope,
  outerMs = 0,
): Condition {
  const { problems } = context;
  if (written.kind === "delayed")
    return compileCondition(written.part, context, scope, addDelay(outerMs, written.delay, context));
  if (written.kind !== "leaf") {
    const parts = written.parts.map((part) => compileCondition(part, context, scope, outerMs));
    const least = written.least && countOf(written.least, 1, parts.length, problems);
    return { kind: written.kind, parts, ...(least !== undefined && { least }) };
  }
  const delayMs = written.delay ? addDelay(outerMs, written.delay, context) : outerMs;
  const test = written.test && compileTest(written, context, scope);
  return Object.assign({}, happening(written, context), { delayMs }, test && { test });
}

function addDelay(outerMs: number, delay: Word, { problems }: RecipeContext): number {
  const totalMs = outerMs + (amountOf(delay, DURATION_MS, problems) ?? 0);
  if (totalMs <= LIMITS.durationMs) return totalMs;
  problems.error(delay.span, "bad-value", "With the delays around it, this is more than 366 days.");
  return 0;
}

function happening({ name, not, on: suffix }: Leaf, context: RecipeContext) {
  if (!name) return { kind: "whistle" } as const;
  const { problems, steps, vocabulary, knowsSteps } = context;
  const { text, span } = name;
  const on = suffix ? outcome(suffix, context) : "success";
  const step = steps.get(text);
  if (step) {
    if (not)
      problems.error(
        not.span,
        "syntax",
        `NOT goes with a fact, and ${quote(text)} is a step.`,
        `Write "${text} @ FAILURE".`,
      );
    if (on === "failure" && vocabulary.signatures.decisions.get(step.action)?.fallback !== undefined) {
      const message = `${quote(text)} has a default, so silence does not fail it.`;
      problems.error(
        span,
        "bad-value",
        message,
        `Test its choice, as in '${text}[choice == "..."]', or remove its ELSE.`,
      );
    }
    return { kind: "step", step: step.name, on } as const;
  }
  if (not || vocabulary.facts.has(text)) {
    if (suffix)
      problems.error(
        suffix.span,
        "syntax",
        `${quote(text)} is a fact, which is true or false.`,
        `Write "${text}" or "NOT ${text}".`,
      );
    return { kind: "belief", ...context.claims([{ fact: name, is: !not }], "awaits")[0]! } as const;
  }
  if (knowsSteps && on === "failure") {
    const message = `${quote(text)} is not a step of ${quote(context.name)}, and an event cannot fail.`;
    problems.error(
      span,
      "event-failure",
      message,
      didYouMean(text, steps.keys(), 'Add it to SUBACTIONS, or remove "@FAILURE".'),
    );
  } else if (knowsSteps) context.events.push(name);
  return { kind: "event", event: text } as const;
}

function outcome({ text, span }: Word, { problems }: RecipeContext) {
  const known = OUTCOMES.get(text.toUpperCase());
  if (known) return known;
  const advice = didYouMean(text, ["SUCCESS", "FAILURE", "STOP"]);
  problems.error(span, "syntax", `Expected SUCCESS, FAILURE or STOP, not ${quote(text)}.`, advice);
  return "stop";
}

/** In a test, the values of the thing that is tested need no prefix. */
function compileTest({ name, test }: Leaf, context: RecipeContext, outer: Scope): Expression {
  const { vocabulary, problems } = context;
  if (!context.knowsSteps || !vocabulary.complete) return UNKNOWN.expression;
  const scope: Scope = {
    values: new Map([...outer.values, ...(name ? context.valuesOf(name.text) : [])]),
    field(owner, field) {
      if (owner.text === name?.text) return context.scope.field!(owner, field);
      const advice = `Test each on its own: "${owner.text}[${field.text} ...] * ...".`;
      problems.error(
        owner.span,
        "unknown-value",
        "A test can use only parameters and the values of what it follows.",
        advice,
      );
      return UNKNOWN;
    },
    advice: "A test can use parameters, and what its step GIVES or its EVENT carries.",
  };
  const options = vocabulary.signatures.decisions.get(context.steps.get(name?.text ?? "")?.action ?? "")?.options;
  if (options) checkChoices(test!, options, problems);
  return vocabulary.formulas.compile(test!, scope, TYPES.flag, "A test").expression;
}

/** Holds when all do. A leaf that `first` already demands is left out. */
export function conjunction(first: Condition | undefined, others: readonly Condition[]): Condition | undefined {
  if (others.length === 0) return first;
  const parts = first?.kind === "all" ? [...first.parts] : first ? [first] : [];
  const keyOf = (part: Condition) =>
    part.kind === "step" ? `${part.step}@${part.on}` : part.kind === "event" ? part.event : undefined;
  const demanded = new Set(parts.map(keyOf));
  for (const other of others) {
    const isImplied =
      other.kind === "step" &&
      other.on === "stop" &&
      ["success", "failure"].some((on) => demanded.has(`${other.step}@${on}`));
    if (!isImplied && !demanded.has(keyOf(other))) parts.push(other);
    demanded.add(keyOf(other));
  }
  return parts.length === 1 ? parts[0] : { kind: "all", parts };
}

/** What must have happened before an expression can be worked out. With a default, a step need only be over. */
export function prerequisites(expression: Expression, on: "success" | "stop" = "success"): Condition[] {
  if (expression.kind === "output") return [{ kind: "step", step: expression.step, on, delayMs: 0 }];
  if (expression.kind === "payload") return [{ kind: "event", event: expression.event, delayMs: 0 }];
  if (expression.kind !== "call") return [];
  return expression.args.flatMap((arg) => prerequisites(arg, expression.name === "or" ? "stop" : on));
}
