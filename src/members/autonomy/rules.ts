/** A person's rules for one decision: how they come from the two trees, and what they say to a case. */
import { COMPARE } from "../../model/comparison.js";
import { commonest, type Feature, type Features, learnTree, type Tree, weightOf } from "./tree.js";

/** As they are stored and shown, each with its sign. The longest are first, as a reader must try them. */
export const RELATIONS = {
  "is at most": "<=",
  "is at least": ">=",
  "is over": ">",
  "is under": "<",
  "is not": "!=",
  is: "==",
} as const;
export type Relation = keyof typeof RELATIONS;

export interface Clause {
  readonly parameter: string;
  readonly relation: Relation;
  readonly value: Feature;
}

/** Without an `answer`, it says to ask the person. */
export interface Rule {
  readonly answer?: string;
  readonly clauses: readonly Clause[];
  /** It has no test, and takes what the rules above it leave. */
  readonly otherwise?: boolean;
}

/** Whether it has the person asked whatever other rules fit. */
export const overrides = ({ answer, otherwise }: Rule): boolean => answer === undefined && !otherwise;

export interface LearnedRule extends Rule {
  /** How many of the person's answers it covers, and how many of those it agrees with. */
  readonly covers: number;
  readonly agrees: number;
}

/** One answer that a person gave. `alone` says that they would have let their proxy give it. */
export interface Lesson {
  readonly features: Features;
  readonly answer: string;
  readonly alone: boolean;
}

export const answerTree = (lessons: readonly Lesson[]): Tree =>
  learnTree(lessons.map(({ features, answer }) => ({ features, label: answer })));

export function learnRules(lessons: readonly Lesson[]): LearnedRule[] {
  // A tie goes to the first label in the alphabet, and in doubt the person is asked.
  const autonomy = learnTree(lessons.map(({ features, alone }) => ({ features, label: alone ? "leave" : "ask" })));
  const asking = leavesOf(autonomy, []).filter(({ answer }) => answer === "ask");
  return [...asking.map((rule) => ({ ...rule, answer: undefined })), ...leavesOf(answerTree(lessons), [])];
}

function leavesOf({ tally, split }: Tree, clauses: readonly Clause[]): LearnedRule[] {
  if (!split) {
    const answer = commonest(tally);
    if (answer === undefined) return [];
    return [{ answer, clauses, covers: Math.round(weightOf(tally)), agrees: Math.round(tally.get(answer)!) }];
  }
  const { feature: parameter, value } = split.test;
  const yes: Clause = { parameter, value, relation: typeof value === "number" ? "is at most" : "is" };
  const no: Clause =
    typeof value === "boolean"
      ? { ...yes, value: !value }
      : { ...yes, relation: typeof value === "number" ? "is over" : "is not" };
  return [...leavesOf(split.yes, narrowed(clauses, yes)), ...leavesOf(split.no, narrowed(clauses, no))];
}

/** Leaves out what the new clause implies. A test further down a tree is always the tighter. */
function narrowed(clauses: readonly Clause[], clause: Clause): Clause[] {
  const implied = ({ parameter, relation }: Clause) =>
    parameter === clause.parameter &&
    (clause.relation === "is" || (relation === clause.relation && relation !== "is not"));
  return [...clauses.filter((each) => !implied(each)), clause];
}

/**
 * The rule that answers for the person: the first that fits, unless one overrides it. Where an unknown value
 * leaves either in doubt, there is none.
 */
export function ruleFor(rules: readonly Rule[], features: Features): Rule | undefined {
  const possible = rules.filter(({ clauses }) => clauses.every((clause) => holds(clause, features) !== false));
  if (possible.some(overrides)) return undefined;
  return possible[0]?.clauses.every((clause) => holds(clause, features)) ? possible[0] : undefined;
}

function holds({ parameter, relation, value }: Clause, features: Features): boolean | undefined {
  const actual = features.get(parameter);
  return actual === undefined ? undefined : COMPARE[RELATIONS[relation]](actual, value);
}
