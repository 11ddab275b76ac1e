/** What the parts of one recipe are compiled against: the mission's declarations, and the recipe's own names. */
import type { Claim } from "../../model/mission.js";
import { quote } from "../../model/names.js";
import { listType } from "../../model/types.js";
import type { Expression } from "../../model/value.js";
import { didYouMean, type Problems } from "../diagnostics.js";
import type { Organisation } from "../mission/organisation.js";
import type { Word } from "../source.js";
import { type Fields, NO_FIELDS, reportNoField } from "./fields.js";
import { type Formulas, type Scope, type Typed, UNKNOWN } from "./formulas.js";
import type { Signatures } from "./signatures.js";
import type { Argument, Clause, WrittenClaim } from "./syntax.js";

export interface Vocabulary {
  readonly signatures: Signatures;
  readonly facts: ReadonlySet<string>;
  readonly resources: ReadonlyMap<string, number>;
  readonly organisation: Organisation;
  readonly formulas: Formulas;
  /** False when an error may have hidden a declaration, so that nothing should be reported as undeclared. */
  readonly complete: boolean;
}

/** All that a recipe's lines say of one step. */
export interface Draft {
  /** What the recipe calls it. */
  readonly label: Word;
  readonly action: string;
  /** As compiled. */
  readonly name: string;
  args?: readonly Argument[];
  /** The name in its STEP line. */
  termsAt?: Word;
  clauses: readonly Clause[];
}

export interface FactUse extends WrittenClaim {
  /** A step `needs` it to be so, a guard `asks` whether it is, and a condition `awaits` it. */
  readonly use: "needs" | "asks" | "awaits" | "makes";
}

export class RecipeContext {
  /** By label. */
  readonly steps = new Map<string, Draft>();
  /** The names that are taken for events. */
  readonly events: Word[] = [];
  readonly facts: FactUse[] = [];
  /** Without the list of steps, every name would look unknown. */
  knowsSteps = false;
  /** The parameters, and the values of every step and event. */
  readonly scope: Scope;

  constructor(
    readonly name: string,
    parameters: Fields,
    readonly vocabulary: Vocabulary,
    readonly problems: Problems,
  ) {
    this.scope = {
      values: new Map(
        [...parameters].map(([name, { type }]) => [name, { expression: { kind: "parameter", name }, type }]),
      ),
      field: (owner, field) => this.field(owner, field),
      advice: 'A parameter is declared in the first line of the recipe, as in "MyRecipe => MyAction(height: length)".',
    };
  }

  /** Reports it if there is none. */
  step({ text, span }: Word): Draft | undefined {
    const step = this.steps.get(text);
    if (step || !this.knowsSteps) return step;
    const advice = didYouMean(text, this.steps.keys(), "Add it to SUBACTIONS.");
    this.problems.error(span, "unknown-step", `${quote(text)} is not a step of ${quote(this.name)}.`, advice);
    return undefined;
  }

  claims(written: readonly WrittenClaim[], use: FactUse["use"]): Claim[] {
    const said = new Map<string, boolean>();
    for (const { fact, is } of written) {
      if (said.get(fact.text) === !is)
        this.problems.error(fact.span, "bad-value", `${quote(fact.text)} cannot be both true and false.`);
      said.set(fact.text, is);
      this.facts.push({ fact, is, use });
    }
    return [...said].map(([fact, is]) => ({ fact, is }));
  }

  /** The outputs of a step, or the payload of an event. */
  valuesOf(owner: string): Map<string, Typed> {
    const { actions, events } = this.vocabulary.signatures;
    const step = this.steps.get(owner);
    const fields = (step ? actions.get(step.action)?.gives : events.get(owner)?.takes) ?? NO_FIELDS;
    const values = new Map<string, Typed>();
    const gatherings = step ? this.gatherings(step) : 0;
    for (const [name, field] of fields) {
      let { type } = field;
      for (let level = 0; level < gatherings; level++) type = listType(type);
      const value: Expression = step
        ? { kind: "output", step: step.name, name }
        : { kind: "payload", event: owner, name };
      values.set(name, {
        type,
        expression: gatherings > 0 ? { kind: "call", name: "gathered", args: [value] } : value,
      });
    }
    return values;
  }

  /** How many of a step's layers give their instances' outputs as a list. */
  private gatherings({ action, clauses }: Draft): number {
    const isJoint =
      this.vocabulary.organisation.jointSize(action) !== undefined && !clauses.some(({ kind }) => kind === "crew");
    return (
      Number(isJoint) +
      clauses.filter((clause) => clause.kind === "each" || (clause.kind === "crew" && clause.together)).length
    );
  }

  private field(owner: Word, field: Word): Typed {
    const step = this.steps.get(owner.text);
    const value = this.valuesOf(owner.text).get(field.text);
    if (value && !step) this.events.push(owner);
    if (value || !this.knowsSteps || !this.vocabulary.complete) return value ?? UNKNOWN;
    const { actions, events } = this.vocabulary.signatures;
    const fields = step ? (actions.get(step.action)?.gives ?? NO_FIELDS) : events.get(owner.text)?.takes;
    if (!fields) {
      const advice = didYouMean(
        owner.text,
        [...this.steps.keys(), ...events.keys()],
        `Declare an event with "EVENT ${owner.text}(${field.text}: TYPE)".`,
      );
      this.problems.error(
        owner.span,
        "unknown-value",
        `${quote(owner.text)} is neither a step nor a declared event.`,
        advice,
      );
    } else reportNoField(field, step?.action ?? owner.text, step ? "gives" : "carries", fields, this.problems);
    return UNKNOWN;
  }
}
