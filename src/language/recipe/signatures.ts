/** What each action takes and gives, and what each event carries. One declaration holds for the whole mission. */
import { LIMITS } from "../../model/limits.js";
import type { DecisionSpec } from "../../model/mission.js";
import { listOf, quote } from "../../model/names.js";
import { ANY, listType, MEASURES, type Type, typeName, TYPES } from "../../model/types.js";
import type { Expression } from "../../model/value.js";
import { didYouMean, type Problems } from "../diagnostics.js";
import { place } from "../source.js";
import { amountOf } from "./amounts.js";
import { compileDecision } from "./decisions.js";
import { type Fields, type Signature, typesOf } from "./fields.js";
import type { Formulas } from "./formulas.js";
import { Specialisms } from "./specialisms.js";
import type { Declaration, Field, Statement } from "./syntax.js";

export interface Signatures {
  readonly actions: ReadonlyMap<string, Signature>;
  readonly events: ReadonlyMap<string, Signature>;
  readonly sameWithinM: ReadonlyMap<string, number>;
  readonly specialisms: Specialisms;
  readonly decisions: ReadonlyMap<string, DecisionSpec>;
}
const NAMED_TYPES = new Map<string, Type>(Object.entries(TYPES));

export function compileSignatures(
  statements: readonly Statement[],
  formulas: Formulas,
  problems: Problems,
): Signatures {
  const actions = new Map<string, Signature>();
  const events = new Map<string, Signature>();
  const sameWithinM = new Map<string, number>();
  const decisions = new Map<string, DecisionSpec>();

  function typeOf({ type: { text, span }, lists }: Field): Type {
    const lower = text.toLowerCase();
    let type =
      NAMED_TYPES.get(lower) ??
      (lists > 0 ? (NAMED_TYPES.get(lower.replace(/e?s$/, "")) ?? NAMED_TYPES.get(lower.slice(0, -1))) : undefined);
    if (!type || lists > LIMITS.nesting) {
      const all = `There are ${listOf([...NAMED_TYPES.keys(), "list of any of these"], "and", Infinity)}.`;
      problems.error(span, "wrong-type", `${quote(text)} is not a type.`, didYouMean(text, NAMED_TYPES.keys(), all));
      return ANY;
    }
    for (let level = 0; level < lists; level++) type = listType(type);
    return type;
  }

  function fieldsOf(written: readonly Field[] = [], mayDefault = false): Fields {
    const fields = new Map<string, { type: Type; fallback?: Expression }>();
    for (const field of written) {
      const { name, fallback } = field;
      const type = typeOf(field);
      if (fields.has(name.text)) problems.error(name.span, "duplicate", `${quote(name.text)} is declared twice.`);
      if (fallback && !mayDefault) {
        problems.error(
          fallback.word.span,
          "bad-value",
          "Only a parameter has a default.",
          'Write "ELSE" where the value is used.',
        );
      }
      const what = `The default of ${quote(name.text)}`;
      fields.set(name.text, {
        type,
        fallback: fallback && formulas.compile(fallback, { values: new Map() }, type, what).expression,
      });
    }
    return fields;
  }

  function declare(table: Map<string, Signature>, { name, takes, gives }: Declaration): void {
    const signature = { takes: fieldsOf(takes, table === actions), gives: fieldsOf(gives), span: name.span };
    const earlier = table.get(name.text);
    if (!earlier) table.set(name.text, signature);
    else if (spelling(earlier) !== spelling(signature)) {
      const message = `${quote(name.text)} is declared with other values, at ${place(earlier.span)}.`;
      problems.error(name.span, "signature-conflict", message, "Declare them once, or the same in both places.");
    }
  }

  for (const statement of statements) {
    if (statement.kind === "action" || statement.kind === "recipe") {
      for (const action of statement.actions) if (action.takes ?? action.gives) declare(actions, action);
    } else if (statement.kind === "decision") {
      const { name, takes, options } = statement.decision;
      const choice = { name: { ...name, text: "choice" }, type: { ...name, text: "text" }, lists: 0 };
      declare(actions, { name, takes, gives: options && [choice] });
      const [decision, earlier] = [compileDecision(statement.decision, problems), decisions.get(name.text)];
      if (earlier && JSON.stringify({ ...earlier, takes: undefined }) !== JSON.stringify(decision))
        problems.error(name.span, "signature-conflict", `${quote(name.text)} is already declared as another decision.`);
      decisions.set(name.text, { ...decision, takes: typesOf(actions.get(name.text)!.takes) });
    } else if (statement.kind === "event") {
      declare(events, statement.event);
      const metres = statement.sameWithin && amountOf(statement.sameWithin, MEASURES.length, problems);
      if (metres !== undefined) sameWithinM.set(statement.event.name.text, metres);
    }
  }
  const declarations = statements.flatMap((statement) => ("actions" in statement ? statement.actions : []));
  for (const { name, general } of declarations) {
    if (general && [name, general].some(({ text }) => decisions.has(text)))
      problems.error(
        general.span,
        "bad-value",
        "Nothing can stand in for a decision, nor a decision for anything else.",
      );
  }
  return { actions, events, sameWithinM, decisions, specialisms: new Specialisms(declarations, actions, problems) };
}

function spelling({ takes, gives }: Signature): string {
  return JSON.stringify(
    [takes, gives].map((fields) => [...fields].map(([name, { type, fallback }]) => [name, typeName(type), fallback])),
  );
}
