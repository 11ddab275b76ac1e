/** A library of cases, compiled. */
import type { Source } from "../language/source.js";
import type { Places } from "../language/yaml/document.js";

/** The name of an answer, or an amount in SI units. */
export type Answer = string | number;

/** Words in the form in which they are compared. Their order means nothing. */
export type Phrase = readonly string[];

export type PolledSource =
  | { readonly team: "ready" | "battery"; readonly of?: readonly string[] }
  | {
      readonly member: string;
      readonly action: string;
      readonly args: Readonly<Record<string, string | number | boolean>>;
      readonly gives: string;
    };

interface Asking {
  readonly name: string;
  readonly ask: string;
  readonly about: readonly Phrase[];
  readonly source?: PolledSource;
}

export interface Choice extends Asking {
  readonly kind: "choice";
  readonly answers: ReadonlyMap<string, readonly Phrase[]>;
  /** `ask` itself lists the answers. */
  readonly isListed?: boolean;
}

export interface Amount extends Asking {
  readonly kind: "amount";
  readonly unit: string;
  readonly accepts: Range;
}

export type Question = Choice | Amount;

export interface Range {
  readonly min?: number;
  readonly max?: number;
  readonly above?: number;
  readonly below?: number;
}

/** The answers to a choice that will do, or the range of an amount. */
export type Condition = ReadonlySet<string> | Range;

/** Keys of a mission file, as they were written. */
export type Fragment = Readonly<Record<string, unknown>>;

export interface Case {
  readonly name: string;
  readonly title?: string;
  readonly part: string;
  readonly when: ReadonlyMap<Question, Condition>;
  /** The questions whose answers its mission quotes, as `$Height`. */
  readonly quotes: readonly Question[];
  readonly needs: readonly string[];
  readonly after: readonly string[];
  readonly from?: string;
  readonly fragment: Fragment;
  readonly source: Source;
  /** Of its own keys. */
  readonly at: Places["at"];
}

export interface Library {
  readonly questions: ReadonlyMap<string, Question>;
  readonly cases: ReadonlyMap<string, Case>;
  /** The cases of one part are alternatives. */
  readonly parts: ReadonlyMap<string, readonly Case[]>;
}

/** The name of a library in its folder. */
export const CASES = "cases.yaml";

/** The part with which every mission begins. */
export const MAIN = "main";

export const isYesOrNo = (question: Question): boolean =>
  question.kind === "choice" &&
  question.answers.size === 2 &&
  question.answers.has("yes") &&
  question.answers.has("no");
