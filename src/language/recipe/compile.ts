/** Statements to recipes: looks up every name, and keeps the places that later checks point at. */
import { didYouMean, type Problems } from "../diagnostics.js";
import { LIMITS } from "../limits.js";
import type { Condition, Recipe, Role, Step } from "../model.js";
import { quote } from "../names.js";
import { place, type Source, type Span, type Word } from "../source.js";
import { DURATION_MS, readAmount } from "../units.js";
import { checkLogic, orderSteps } from "./logic.js";
import { parseRecipes } from "./parser.js";
import type { Expression, Statement } from "./syntax.js";

/** A recipe with the places of its parts. */
export interface WrittenRecipe {
  readonly recipe: Recipe;
  /** False when it has an error, and `recipe` is only what could be made of it. */
  readonly sound: boolean;
  /** Each step after those that it waits for. */
  readonly order: readonly Step[];
  readonly span: Span;
  readonly succeedSpan: Span;
  readonly stepSpans: ReadonlyMap<string, Span>;
  readonly startSpans: ReadonlyMap<string, Span>;
  readonly roleSpans: ReadonlyMap<string, Span>;
  /** The names in its conditions that are not its steps. */
  readonly events: readonly Word[];
}

const OUTCOMES = new Map<string, "success" | "failure" | "stop">([
  ["SUCCESS", "success"],
  // The spelling of the MIST thesis's grammar.
  ["SUSSCESS", "success"],
  ["FAILURE", "failure"],
  ["STOP", "stop"],
]);
const AT_ONCE: Condition = { kind: "whistle", delayMs: 0 };

export function compileRecipes(source: Source, problems: Problems): WrittenRecipe[] {
  const groups: Statement[][] = [];
  for (const statement of parseRecipes(source, problems)) {
    const kind = kindOf(statement);
    const group = groups.at(-1);
    // A line that is beyond reading may have been the head of the recipe whose steps follow.
    if (kind === "subactions" && group && group.length > 1 && !kindOf(group.at(-1)!)) {
      groups.push([group.pop()!, statement]);
    } else if (group && kind !== "recipe") group.push(statement);
    else groups.push([statement]);
  }
  return groups.flatMap((statements) => {
    const first = statements[0]!;
    if (kindOf(first) === "recipe") return [new RecipeCompiler(statements, problems).compile()];
    if (first.kind !== "broken") {
      const advice = 'Start the recipe with a line such as "MyRecipe => MyAction".';
      problems.error(first.head.span, "syntax", "This line belongs to no recipe.", advice);
    }
    return [];
  });
}

function kindOf(statement: Statement) {
  return statement.kind === "broken" ? statement.meant : statement.kind;
}

class RecipeCompiler {
  private readonly head: Word;
  private readonly stepSpans = new Map<string, Span>();
  private readonly startSpans = new Map<string, Span>();
  private readonly roleSpans = new Map<string, Span>();
  private readonly starts = new Map<string, Condition>();
  private readonly roleOf = new Map<string, Word>();
  private readonly autonomousMs = new Map<string, number>();
  private readonly events: Word[] = [];
  /** Without the list of steps, every name would look unknown. */
  private knowsSteps = false;

  constructor(
    private readonly statements: readonly Statement[],
    private readonly problems: Problems,
  ) {
    this.head = statements[0]!.head;
  }

  compile(): WrittenRecipe {
    const { head, statements, problems, stepSpans, startSpans, roleSpans, events } = this;
    const errorsBefore = problems.errorCount;
    const subactions = this.only("subactions", "SUBACTIONS: FirstStep, SecondStep");
    if (subactions?.kind === "subactions") this.declare(subactions.head, subactions.names);
    const success = this.only("succeed-when", "SUCCEED_WHEN: LastStep");
    const succeedWhen = success?.kind === "succeed-when" ? this.condition(success.condition) : AT_ONCE;
    for (const statement of statements) {
      if (statement.kind === "role") this.role(statement.head, statement.names);
      if (statement.kind === "start") this.start(statement.head, statement.condition);
      if (statement.kind === "autonomous") for (const { step, within } of statement.steps) this.autonomy(step, within);
    }

    const steps = [...stepSpans.keys()].map((name): Step => {
      const [start, autonomousMs] = [this.starts.get(name), this.autonomousMs.get(name)];
      return { name, ...(start && { start }), ...(autonomousMs !== undefined && { autonomousMs }) };
    });
    const achieves = statements[0]!.kind === "recipe" ? [...new Set(statements[0]!.names.map(({ text }) => text))] : [];
    const recipe = { name: head.text, achieves, steps, roles: this.roles(), succeedWhen };
    const order = orderSteps(steps, startSpans, problems);
    const succeedSpan = (success?.head ?? head).span;
    const written = { recipe, order, span: head.span, succeedSpan, stepSpans, startSpans, roleSpans, events };
    checkLogic(written, problems);
    const sound = problems.errorCount === errorsBefore && statements.every(({ kind }) => kind !== "broken");
    return { ...written, sound };
  }

  private only(kind: "subactions" | "succeed-when", example: string): Statement | undefined {
    const [first, ...again] = this.statements.filter((statement) => kindOf(statement) === kind);
    const keyword = example.split(":")[0]!;
    const recipe = `Recipe ${quote(this.head.text)}`;
    for (const { head } of again) {
      this.problems.error(head.span, "duplicate", `${recipe} already has ${keyword}, at ${place(first!.head.span)}.`);
    }
    if (!first && this.statements.every(kindOf)) {
      this.problems.error(this.head.span, "missing-line", `${recipe} has no ${keyword} line.`, `Add "${example}".`);
    }
    return first;
  }

  private declare(keyword: Word, names: readonly Word[]): void {
    if (names.length > LIMITS.stepsInRecipe) {
      this.problems.error(keyword.span, "limit", `A recipe has at most ${LIMITS.stepsInRecipe} steps.`);
      return;
    }
    this.knowsSteps = true;
    for (const { text, span } of names) {
      if (!this.stepSpans.has(text)) this.stepSpans.set(text, span);
      else this.problems.error(span, "duplicate", `${quote(text)} is listed twice.`, "Give each step its own name.");
    }
  }

  private isStep({ text, span }: Word): boolean {
    if (this.stepSpans.has(text)) return true;
    if (this.knowsSteps) {
      const advice = didYouMean(text, this.stepSpans.keys(), "Add it to SUBACTIONS.");
      this.problems.error(span, "unknown-step", `${quote(text)} is not a step of ${quote(this.head.text)}.`, advice);
    }
    return false;
  }

  private role(role: Word, steps: readonly Word[]): void {
    const earlier = this.roleSpans.get(role.text);
    if (earlier) {
      const message = `Role ${quote(role.text)} is already defined, at ${place(earlier)}.`;
      this.problems.error(role.span, "duplicate", message, "List all its steps on one line.");
    } else this.roleSpans.set(role.text, role.span);
    for (const step of steps.filter((word) => this.isStep(word))) {
      const other = this.roleOf.get(step.text);
      if (!other) this.roleOf.set(step.text, role);
      else this.problems.error(step.span, "duplicate", `${quote(step.text)} is already in role ${quote(other.text)}.`);
    }
  }

  private roles(): Role[] {
    const roles = new Map<string, { name: string; steps: string[] }>();
    for (const step of this.stepSpans.keys()) {
      const name = this.roleOf.get(step)?.text ?? step;
      const namesake = this.roleOf.has(step) ? undefined : this.roleSpans.get(step);
      if (namesake) {
        const message = `Role ${quote(step)} has the name of a step that is not in it.`;
        this.problems.error(namesake, "duplicate", message, "Add the step to the role, or rename the role.");
      }
      if (!roles.has(name)) roles.set(name, { name, steps: [] });
      roles.get(name)!.steps.push(step);
    }
    return [...roles.values()];
  }

  private start(step: Word, expression: Expression): void {
    const condition = this.condition(expression);
    if (!this.isStep(step)) return;
    const earlier = this.startSpans.get(step.text);
    if (earlier) {
      const message = `${quote(step.text)} already has a start condition, at ${place(earlier)}.`;
      this.problems.error(step.span, "duplicate", message, 'Join the two with "*" (and) or "+" (or).');
      return;
    }
    this.starts.set(step.text, condition);
    this.startSpans.set(step.text, step.span);
  }

  private autonomy(step: Word, within: Word): void {
    const ms = this.duration(within);
    if (ms === 0) this.problems.error(within.span, "bad-value", "A deadline must be more than 0.");
    if (!this.isStep(step)) return;
    if (!this.autonomousMs.has(step.text)) this.autonomousMs.set(step.text, ms ?? 0);
    else this.problems.error(step.span, "duplicate", `${quote(step.text)} is already autonomous.`);
  }

  private condition(expression: Expression): Condition {
    if (expression.kind !== "leaf") {
      return { kind: expression.kind, parts: expression.parts.map((part) => this.condition(part)) };
    }
    const { name, delay } = expression;
    const delayMs = (delay && this.duration(delay)) ?? 0;
    if (!name) return { kind: "whistle", delayMs };
    const on = expression.on ? this.outcome(expression.on) : "success";
    if (this.stepSpans.has(name.text)) return { kind: "step", step: name.text, on, delayMs };
    if (this.knowsSteps && on === "failure") {
      const message = `${quote(name.text)} is not a step of ${quote(this.head.text)}, and an event cannot fail.`;
      const advice = didYouMean(name.text, this.stepSpans.keys(), 'Add it to SUBACTIONS, or remove "@FAILURE".');
      this.problems.error(name.span, "event-failure", message, advice);
    } else if (this.knowsSteps) this.events.push(name);
    return { kind: "event", event: name.text, delayMs };
  }

  private outcome({ text, span }: Word) {
    const outcome = OUTCOMES.get(text.toUpperCase());
    if (outcome) return outcome;
    const advice = didYouMean(text, ["SUCCESS", "FAILURE", "STOP"]);
    this.problems.error(span, "syntax", `Expected SUCCESS, FAILURE or STOP, not ${quote(text)}.`, advice);
    return "stop";
  }

  private duration({ text, span }: Word): number | undefined {
    const ms = readAmount(text, DURATION_MS);
    if (typeof ms === "number") return ms;
    this.problems.error(span, "bad-value", ms.fault);
    return undefined;
  }
}
