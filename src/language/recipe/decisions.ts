/** Decisions: basic actions that are questions, with a deadline and perhaps a default. */
import type { Condition, DecisionSpec, Recipe, Step } from "../../model/mission.js";
import { actionIn, listOf, quote } from "../../model/names.js";
import type { Expression } from "../../model/value.js";
import { didYouMean, type Problems } from "../diagnostics.js";
import type { Span, Word } from "../source.js";
import { periodMsOf } from "./amounts.js";
import type { Formula, WrittenDecision } from "./syntax.js";

/** The answers to a decision that has no options. */
export const APPROVAL: readonly string[] = ["yes", "no"];
/** What a phone can show. */
const MOST_OPTIONS = 50;
/** Of the start conditions that one recipe's defaults repeat. */
const MOST_LEAVES = 100_000;

export function compileDecision(
  { options: words, within, fallback }: WrittenDecision,
  problems: Problems,
): Omit<DecisionSpec, "takes"> {
  const options = words && [...new Set(words.map(({ text }) => text))];
  const withinMs = periodMsOf(within, problems) ?? 1;
  if (words && words.length > MOST_OPTIONS)
    problems.error(words[MOST_OPTIONS]!.span, "limit", `A decision has at most ${MOST_OPTIONS} options.`);
  else if (words) {
    for (const { text, span } of words.filter((word) => words.find(({ text }) => text === word.text) !== word))
      problems.error(span, "duplicate", `${quote(text)} is listed twice.`);
  }
  if (fallback && options) checkOption(fallback, options, problems);
  else if (fallback) {
    const advice = 'For another default, give it options, as in "OPTIONS go, stay".';
    problems.error(fallback.span, "bad-value", "An approval has no default: silence is always no.", advice);
  }
  return { ...(options && { options }), ...(fallback && { fallback: fallback.text }), withinMs };
}

export function checkOption({ text, span }: Word, options: readonly string[], problems: Problems): void {
  if (options.includes(text)) return;
  const advice = didYouMean(text, options, `They are ${listOf(options.map(quote))}.`);
  problems.error(span, "bad-value", `${quote(text)} is not one of the options.`, advice);
}

/** A test that compares `choice` with a misspelt option would quietly never hold. */
export function checkChoices(test: Formula, options: readonly string[], problems: Problems): void {
  const formulas = [test];
  for (const formula of formulas) {
    if (formula.kind !== "operator") continue;
    formulas.push(...formula.args);
    if (!formula.args.some((arg) => arg.kind === "name" && (arg.field ?? arg.word).text === "choice")) continue;
    for (const { word } of formula.args.filter(({ kind }) => kind === "text"))
      checkOption({ ...word, text: word.text.slice(1, -1) }, options, problems);
  }
}

/**
 * Whoever holds a decision gives its default at the deadline. But with nobody left to hold it, it fails like any step,
 * due or not. So what follows it is made to wait until it is over and due, and to read the default if it has no choice.
 */
export function withDefaults(
  { recipe, order, span }: { recipe: Recipe; order: readonly Step[]; span: Span },
  decisions: ReadonlyMap<string, DecisionSpec>,
  problems: Problems,
): Recipe {
  const fallbackOf = (step: string) => decisions.get(actionIn(step))?.fallback;
  const defaulted = new Set(
    recipe.steps.filter((step) => fallbackOf(step.name) !== undefined && !gathers(step)).map(({ name }) => name),
  );
  if (defaulted.size === 0) return recipe;
  const steps = new Map<string, Step>();
  let leaves = 0;

  function value(expression: Expression): Expression {
    if (expression.kind === "output" && defaulted.has(expression.step))
      return { kind: "call", name: "or", args: [expression, { kind: "literal", value: fallbackOf(expression.step)! }] };
    return expression.kind === "call" ? { ...expression, args: expression.args.map(value) } : expression;
  }
  const values = (named: Readonly<Record<string, Expression>>) =>
    Object.fromEntries(Object.entries(named).map(([name, expression]) => [name, value(expression)]));

  function later(condition: Condition, byMs: number): Condition {
    if (++leaves > MOST_LEAVES) return condition;
    if ("parts" in condition) return { ...condition, parts: condition.parts.map((part) => later(part, byMs)) };
    return { ...condition, delayMs: condition.delayMs + byMs };
  }

  function follow(condition: Condition): Condition {
    if ("parts" in condition) return { ...condition, parts: condition.parts.map(follow) };
    if (condition.kind !== "step" || !defaulted.has(condition.step)) return condition;
    const leaf = { ...condition, ...(condition.test && { test: value(condition.test) }) };
    if (leaf.on !== "success") return leaf;
    const { start, onlyIf } = steps.get(leaf.step) ?? {};
    // A decision whose guard was false is over too, and was never a question.
    const over: Condition = onlyIf
      ? { kind: "any", parts: [leaf, { ...leaf, on: "failure" }] }
      : { ...leaf, on: "stop" };
    return start ? { kind: "all", parts: [later(start, leaf.delayMs), over] } : over;
  }

  for (const step of order) {
    let { series } = step;
    if (series && "until" in series && series.until) series = { ...series, until: follow(series.until) };
    if (series?.kind === "each" && "list" in series.over)
      series = { ...series, over: { list: value(series.over.list) } };
    const { start, args } = step;
    steps.set(step.name, {
      ...step,
      ...(start && { start: follow(start) }),
      ...(args && { args: values(args) }),
      ...(series && { series }),
    });
  }
  const endings = (["succeedWhen", "achievedWhen", "unachievableWhen", "irrelevantWhen"] as const).flatMap((key) =>
    recipe[key] ? [[key, follow(recipe[key])] as const] : [],
  );
  if (leaves > MOST_LEAVES) {
    problems.error(
      span,
      "limit",
      "Too many decisions with defaults wait for each other.",
      "Move some to a recipe of their own.",
    );
    return recipe;
  }
  return {
    ...recipe,
    steps: recipe.steps.map((step) => steps.get(step.name) ?? step),
    ...Object.fromEntries(endings),
    ...(recipe.returns && { returns: values(recipe.returns) }),
  };
}

/** Its `choice` is then a list. */
function gathers({ series }: Step): boolean {
  if (!series) return false;
  return series.kind === "each" || (series.kind === "crew" && series.together) || gathers(series.item);
}
