/** One recipe's statements to a recipe: looks up every name, and keeps the places that later checks point at. */
import { referencesOf } from "../../model/evaluate.js";
import { LIMITS } from "../../model/limits.js";
import type { Condition, Recipe, Role, Step } from "../../model/mission.js";
import { quote } from "../../model/names.js";
import { didYouMean, type Problems } from "../diagnostics.js";
import { place, type Span, type Word } from "../source.js";
import { periodMsOf } from "./amounts.js";
import { compileCondition, conjunction } from "./conditions.js";
import { type FactUse, RecipeContext, type Vocabulary } from "./context.js";
import { withDefaults } from "./decisions.js";
import { NO_FIELDS, type Signature } from "./fields.js";
import { checkCleanup, checkLogic, orderSteps, stepLeaves } from "./logic.js";
import { nestOf } from "./series.js";
import { SECTIONS } from "./statements.js";
import { bindValues, compileStep } from "./steps.js";
import { type Body, type Clause, kindOf, type Statement } from "./syntax.js";

/** A recipe with the places of its parts. Steps go by their compiled names. */
export interface WrittenRecipe {
  readonly recipe: Recipe;
  /** False when it has an error, and `recipe` is only what could be made of it. */
  readonly sound: boolean;
  /** Each step after those that it waits for. */
  readonly order: readonly Step[];
  readonly span: Span;
  readonly succeedSpan: Span;
  readonly stepSpans: ReadonlyMap<string, Span>;
  /** Of the line that has most to do with when each step starts. */
  readonly startSpans: ReadonlyMap<string, Span>;
  readonly roleSpans: ReadonlyMap<string, Span>;
  /** What it calls its steps. */
  readonly labels: readonly string[];
  /** The names that it takes for events. */
  readonly events: readonly Word[];
  readonly facts: readonly FactUse[];
}

const AT_ONCE: Condition = { kind: "whistle", delayMs: 0 };
const REQUIRED: Partial<Record<Body["kind"], string>> = {
  subactions: "FirstStep, SecondStep",
  "succeed-when": "LastStep",
};
const ENDINGS = {
  "achieved-when": "achievedWhen",
  "unachievable-when": "unachievableWhen",
  "irrelevant-when": "irrelevantWhen",
} as const;

/** The first statement is the recipe's head. */
export function compileRecipe(
  statements: readonly Statement[],
  vocabulary: Vocabulary,
  problems: Problems,
): WrittenRecipe {
  return new RecipeCompiler(statements, vocabulary, problems).compile();
}

class RecipeCompiler {
  private readonly head: Word;
  private readonly achieves: string[];
  private readonly signature: Signature | undefined;
  private readonly context: RecipeContext;
  private readonly startSpans = new Map<string, Span>();
  private readonly roleSpans = new Map<string, Span>();
  private readonly starts = new Map<string, Condition | undefined>();
  private readonly roleOf = new Map<string, string>();
  private readonly roleClauses = new Map<string, readonly Clause[]>();
  private readonly autonomousMs = new Map<string, number | undefined>();

  constructor(
    private readonly statements: readonly Statement[],
    vocabulary: Vocabulary,
    private readonly problems: Problems,
  ) {
    const first = statements[0]!;
    this.head = first.head;
    this.achieves = first.kind === "recipe" ? [...new Set(first.actions.map(({ name }) => name.text))] : [];
    this.signature = vocabulary.signatures.actions.get(this.achieves[0] ?? "");
    // A line that could not be read may have held a step's arguments.
    const complete = vocabulary.complete && statements.every(({ kind }) => kind !== "broken");
    this.context = new RecipeContext(
      this.head.text,
      this.signature?.takes ?? NO_FIELDS,
      { ...vocabulary, complete },
      problems,
    );
    for (const action of this.achieves.filter((achieved) => vocabulary.signatures.decisions.has(achieved)))
      problems.error(
        this.head.span,
        "signature-conflict",
        `${quote(action)} is a decision, which no recipe can answer.`,
      );
    if (this.achieves.length > 1 && this.achieves.some((action) => vocabulary.signatures.actions.has(action))) {
      problems.error(
        this.head.span,
        "signature-conflict",
        "A recipe for an action with values achieves only that action.",
      );
    }
  }

  compile(): WrittenRecipe {
    const { head, statements, problems, context, achieves, startSpans, roleSpans } = this;
    const errorsBefore = problems.errorCount;
    this.declare(this.only("subactions"));
    for (const statement of statements) {
      if (statement.kind === "role") this.role(statement.head, statement.names);
      if (statement.kind === "step") this.describe(statement);
      if (statement.kind === "autonomous") for (const { name, within } of statement.steps) this.autonomy(name, within);
    }
    for (const statement of statements) {
      if (statement.kind === "role-terms") this.describeRole(statement);
      if (statement.kind === "start") this.start(statement.head, compileCondition(statement.condition, context));
    }
    for (const statement of statements) if (statement.kind === "stages") this.stage(statement.stages);

    const steps = [...context.steps.values()].map((draft) => {
      const { name } = draft;
      const role = this.roleOf.get(name);
      if (!startSpans.has(name)) startSpans.set(name, (draft.termsAt ?? draft.label).span);
      const inherited = this.roleClauses.get(role ?? "") ?? [];
      const within = role === undefined ? achieves : [role, ...achieves];
      return compileStep(
        draft,
        { start: this.starts.get(name), autonomousMs: this.autonomousMs.get(name), inherited, within },
        context,
      );
    });
    const success = this.only("succeed-when");
    const succeedWhen = success && "condition" in success ? compileCondition(success.condition, context) : AT_ONCE;
    const recipe = {
      name: head.text,
      achieves,
      steps,
      roles: this.roles(steps),
      succeedWhen,
      ...this.extras(succeedWhen),
    };

    const written = {
      recipe,
      order: orderSteps(steps, startSpans, problems),
      span: head.span,
      succeedSpan: (success?.head ?? head).span,
      stepSpans: new Map([...context.steps.values()].map(({ name, label }) => [name, label.span])),
      startSpans,
      roleSpans,
      labels: [...context.steps.keys()],
      events: context.events,
      facts: context.facts,
    };
    checkCleanup(written, problems);
    checkLogic(written, problems);
    const defaulted = withDefaults(written, context.vocabulary.signatures.decisions, problems);
    const sound = problems.errorCount === errorsBefore && statements.every(({ kind }) => kind !== "broken");
    return { ...written, recipe: defaulted, sound };
  }

  private only(kind: Body["kind"]): Statement | undefined {
    const [first, ...again] = this.statements.filter((statement) => kindOf(statement) === kind);
    const keyword = [...SECTIONS].find(([, section]) => section === kind)![0];
    const recipe = `Recipe ${quote(this.head.text)}`;
    for (const { head } of again) {
      this.problems.error(head.span, "duplicate", `${recipe} already has ${keyword}, at ${place(first!.head.span)}.`);
    }
    if (!first && REQUIRED[kind] && this.statements.every(kindOf)) {
      this.problems.error(
        this.head.span,
        "missing-line",
        `${recipe} has no ${keyword} line.`,
        `Add "${keyword}: ${REQUIRED[kind]}".`,
      );
    }
    return first;
  }

  private declare(statement: Statement | undefined): void {
    if (statement?.kind !== "subactions") return;
    if (statement.steps.length > LIMITS.stepsInRecipe) {
      return this.problems.error(statement.head.span, "limit", `A recipe has at most ${LIMITS.stepsInRecipe} steps.`);
    }
    const { steps } = this.context;
    this.context.knowsSteps = true;
    for (const { label, action, args } of statement.steps) {
      const name = label.text === action.text ? action.text : `${action.text}#${label.text}`;
      if (!steps.has(label.text)) steps.set(label.text, { label, action: action.text, name, args, clauses: [] });
      else
        this.problems.error(
          label.span,
          "duplicate",
          `${quote(label.text)} is listed twice.`,
          `Give each step its own name, as in "Again = ${action.text}".`,
        );
    }
  }

  private describe({ name, args, clauses }: Extract<Body, { clauses: unknown }>): void {
    const draft = this.context.step(name);
    if (draft?.termsAt) {
      this.problems.error(
        name.span,
        "duplicate",
        `${quote(name.text)} already has a STEP line, at ${place(draft.termsAt.span)}.`,
      );
    } else if (draft) {
      if (args && draft.args)
        this.problems.error(name.span, "duplicate", `${quote(name.text)} already has its arguments, in SUBACTIONS.`);
      Object.assign(draft, { termsAt: name, clauses, args: args ?? draft.args });
    }
  }

  private role(role: Word, steps: readonly Word[]): void {
    const earlier = this.roleSpans.get(role.text);
    if (earlier) {
      const message = `Role ${quote(role.text)} is already defined, at ${place(earlier)}.`;
      this.problems.error(role.span, "duplicate", message, "List all its steps on one line.");
    } else this.roleSpans.set(role.text, role.span);
    for (const step of steps) {
      const name = this.context.step(step)?.name;
      const other = this.roleOf.get(name ?? "");
      if (other) this.problems.error(step.span, "duplicate", `${quote(step.text)} is already in role ${quote(other)}.`);
      else if (name) this.roleOf.set(name, role.text);
    }
  }

  private describeRole({ name, args, clauses }: Extract<Body, { clauses: unknown }>): void {
    const { problems, roleSpans, roleClauses } = this;
    if (!roleSpans.has(name.text) && this.context.vocabulary.complete) {
      const advice = didYouMean(name.text, roleSpans.keys(), `Give it steps: "${name.text} :: FirstStep, SecondStep".`);
      problems.error(
        name.span,
        "unknown-role",
        `${quote(name.text)} is not a role of ${quote(this.head.text)}.`,
        advice,
      );
    }
    const misplaced = args
      ? name
      : clauses.find(({ kind }) => kind !== "from" && kind !== "with" && kind !== "critical")?.word;
    if (misplaced)
      problems.error(
        misplaced.span,
        "syntax",
        "A role takes only FROM, WITH and CRITICAL.",
        "The rest goes in a STEP line.",
      );
    roleClauses.set(name.text, [...(roleClauses.get(name.text) ?? []), ...clauses]);
  }

  private roles(steps: readonly Step[]): Role[] {
    const roles = new Map<string, { name: string; steps: string[] }>();
    for (const { name: step } of steps) {
      const name = this.roleOf.get(step) ?? step;
      const namesake = this.roleOf.has(step) ? undefined : this.roleSpans.get(step);
      if (namesake) {
        const message = `Role ${quote(step)} has the name of a step that is not in it.`;
        this.problems.error(namesake, "duplicate", message, "Add the step to the role, or rename the role.");
      }
      if (!roles.has(name)) roles.set(name, { name, steps: [] });
      roles.get(name)!.steps.push(step);
    }
    for (const step of steps.filter(({ series }) => series)) {
      const role = roles.get(this.roleOf.get(step.name) ?? step.name)!;
      if (
        role.steps.length === 1 ||
        !nestOf(step).some(({ series }) => series?.kind === "crew" || series?.kind === "each")
      )
        continue;
      const message = `Role ${quote(role.name)} gives its steps to one agent, but ${quote(step.name)} is shared out among several.`;
      this.problems.warning(
        this.roleSpans.get(role.name)!,
        "ambiguous-responsibility",
        message,
        "The role's holder need not be among them. Take the step out of the role.",
      );
    }
    return [...roles.values()];
  }

  private start(step: Word, condition: Condition): void {
    const name = this.context.step(step)?.name;
    const earlier = this.startSpans.get(name ?? "");
    if (earlier) {
      const message = `${quote(step.text)} already has a start condition, at ${place(earlier)}.`;
      this.problems.error(step.span, "duplicate", message, 'Join the two with "*" (and) or "+" (or).');
    } else if (name) {
      this.starts.set(name, condition);
      this.startSpans.set(name, step.span);
    }
  }

  /** Each step of a stage also waits for the success of every step of the stage before. */
  private stage(stages: readonly (readonly Word[])[]): void {
    let before: Condition[] = [];
    for (const stage of stages) {
      if (stage.length * before.length > LIMITS.stageWaits) {
        return this.problems.error(
          stage[0]!.span,
          "limit",
          `Two stages in a row make at most ${LIMITS.stageWaits} pairs of steps.`,
        );
      }
      before = stage.flatMap((word): Condition[] => {
        const step = this.context.step(word)?.name;
        if (!step) return [];
        this.starts.set(step, conjunction(this.starts.get(step), before));
        if (!this.startSpans.has(step)) this.startSpans.set(step, word.span);
        return [{ kind: "step", step, on: "success", delayMs: 0 }];
      });
    }
  }

  private autonomy(step: Word, within: Word): void {
    const ms = periodMsOf(within, this.problems);
    const name = this.context.step(step)?.name;
    if (this.autonomousMs.has(name ?? ""))
      this.problems.error(step.span, "duplicate", `${quote(step.text)} is already autonomous.`);
    else if (name) this.autonomousMs.set(name, ms);
  }

  /** The lines that a recipe need not have. */
  private extras(succeedWhen: Condition): Partial<Recipe> {
    const { context, problems } = this;
    const endings = Object.entries(ENDINGS).flatMap(([kind, key]) => {
      const statement = this.only(kind as keyof typeof ENDINGS);
      return statement && "condition" in statement
        ? [[key, compileCondition(statement.condition, context)] as const]
        : [];
    });
    const guard = this.only("only-if");
    const line = this.only("returns");
    const binding = { owner: this.achieves[0] ?? "", verb: "gives", at: line?.head ?? this.head } as const;
    const returns = bindValues(
      line?.kind === "returns" ? line.values : [],
      this.signature?.gives ?? NO_FIELDS,
      binding,
      context.scope,
      context,
    );
    const decisive = new Set(stepLeaves(succeedWhen).map(({ step }) => step));
    for (const reference of Object.values(returns ?? {}).flatMap(referencesOf)) {
      if (reference.kind === "parameter" || (reference.kind === "output" && decisive.has(reference.step))) continue;
      const owner = reference.kind === "output" ? reference.step : reference.event;
      const message = `RETURNS can use only parameters and the steps in SUCCEED_WHEN, and ${quote(owner)} is neither.`;
      problems.error(binding.at.span, "unknown-value", message);
    }
    return {
      ...Object.fromEntries(endings),
      ...(guard?.kind === "only-if" && { onlyIf: context.claims(guard.claims, "asks") }),
      ...(returns && { returns }),
    };
  }
}
