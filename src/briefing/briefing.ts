/** What is known in one briefing, and what follows from it: the next question, the mission's cases, or a dead end. */
import { listOf } from "../model/names.js";
import { describeCondition, holds, isExceptionTo, isRange } from "./conditions.js";
import { type Answer, type Case, type Choice, type Library, MAIN, type Question } from "./model.js";
import { rankQuestions } from "./rank.js";
import { phraseOf } from "./words.js";

export interface Open {
  readonly kind: "open";
  readonly question: Question;
  /** The library's questions that would help now, the best first. */
  readonly ranked: readonly Question[];
  /** The cases of the open part that may still be right. */
  readonly candidates: readonly Case[];
}

export type Standing =
  | Open
  | { readonly kind: "settled"; readonly cases: readonly Case[] }
  | { readonly kind: "no-fit"; readonly why: string };

const titled = ({ name, title }: Case): string => (title === undefined ? name : `${name} (${title})`);

export class Briefing {
  private readonly known = new Map<Question, Answer>();
  private readonly skipped = new Set<Question>();
  private readonly picked = new Set<Case>();
  /** Whether the person agreed to a case's remaining conditions all at once. */
  private readonly agreed = new Map<Case, boolean>();
  /** What to do with the answer to a question that is about cases, and not of the library. */
  private readonly followUps = new WeakMap<Question, (answer: Answer) => void>();

  constructor(private readonly library: Library) {}

  get answers(): ReadonlyMap<Question, Answer> {
    return this.known;
  }

  answer(question: Question, answer: Answer): void {
    const followUp = this.followUps.get(question);
    if (followUp) return followUp(answer);
    if (this.known.get(question) !== answer) this.forget(question);
    this.known.set(question, answer);
  }

  forget(question: Question): void {
    if (!this.known.delete(question)) return;
    this.skipped.delete(question);
    this.picked.clear();
    this.agreed.clear();
  }

  /** It is asked again only if the mission quotes its answer. */
  skip(question: Question): void {
    this.skipped.add(question);
  }

  /** Parts are settled one by one, from the main one through those that each case needs. */
  standing(): Standing {
    const cases: Case[] = [];
    const parts = new Set([MAIN]);
    for (const part of parts) {
      const outcome = this.settle(this.library.parts.get(part)!);
      if ("kind" in outcome) return outcome;
      cases.push(outcome);
      for (const needed of outcome.needs) parts.add(needed);
    }
    return { kind: "settled", cases };
  }

  private settle(cases: readonly Case[]): Case | Standing {
    const candidates = this.candidatesAmong(cases);
    const [only] = candidates;
    if (!only) return this.deadEnd(cases);
    const ranked = rankQuestions(candidates, (question) => !this.known.has(question) && !this.skipped.has(question));
    const open = (question: Question, more: readonly Question[] = []): Open => ({
      kind: "open",
      question,
      ranked: [...more, ...ranked],
      candidates,
    });
    if (candidates.length > 1) return open(ranked[0] ?? this.pickAmong(candidates));

    const quoted = only.quotes.filter((question) => !this.known.has(question));
    if (quoted[0]) return open(quoted[0], quoted);
    // That the others are ruled out does not make the last one right.
    const assumed = this.unconfirmed(only);
    if (assumed.length === 0 || this.agreed.get(only)) return only;
    if (ranked[0] && (assumed.length === 1 || this.agreed.has(only))) return open(ranked[0]);
    if (!this.agreed.has(only)) return open(this.confirm(only, assumed));
    return { kind: "no-fit", why: `Only ${only.name} is left, and it needs that ${this.describe(only, assumed)}.` };
  }

  /** Those that no answer rules out, less any to which an exception surely applies. */
  private candidatesAmong(cases: readonly Case[]): Case[] {
    const possible = cases.filter((each) => this.broken(each).length === 0);
    const picked = possible.find((each) => this.picked.has(each));
    if (picked) return [picked];
    const sure = possible.filter((each) => this.unconfirmed(each).length === 0);
    const distinct = [...new Map(sure.map((each) => [this.describe(each, [...each.when.keys()]), each])).values()];
    return possible.filter((general) => !distinct.some((special) => isExceptionTo(special, general)));
  }

  private broken({ when }: Case): Question[] {
    const broken: Question[] = [];
    for (const [question, condition] of when) {
      const answer = this.known.get(question);
      if (answer !== undefined && !holds(condition, answer)) broken.push(question);
    }
    return broken;
  }

  private unconfirmed({ when }: Case): Question[] {
    return [...when.keys()].filter((question) => !this.known.has(question));
  }

  private describe({ when }: Case, questions: readonly Question[]): string {
    return listOf(
      questions.map((question) => describeCondition(question, when.get(question)!)),
      "and",
      Infinity,
    );
  }

  private deadEnd(cases: readonly Case[]): Standing {
    const nearest = cases.reduce((best, each) => (this.broken(each).length < this.broken(best).length ? each : best));
    const part = nearest.part === MAIN ? "" : ` for the part ${nearest.part}`;
    const why = `No case fits${part}. The nearest is ${nearest.name}, which needs that ${this.describe(nearest, this.broken(nearest))}.`;
    return { kind: "no-fit", why };
  }

  private pickAmong(candidates: readonly Case[]): Choice {
    const listed = candidates.map((each, index) => `${index + 1}: ${titled(each)}`);
    const answers = new Map(candidates.map(({ name }, index) => [name, [phraseOf(String(index + 1))]]));
    const ask = `No question tells these apart. Which is it, ${listOf(listed, "or", 20)}?`;
    return this.aside("Case", ask, answers, (name) => this.picked.add(this.library.cases.get(name as string)!));
  }

  private confirm(only: Case, assumed: readonly Question[]): Choice {
    const ask = `That leaves ${titled(only)}. Is it so that ${this.describe(only, assumed)}?`;
    return this.aside(
      "Confirmed",
      ask,
      new Map([
        ["yes", []],
        ["no", []],
      ]),
      (answer) => {
        this.agreed.set(only, answer === "yes");
        for (const question of answer === "yes" ? assumed : []) {
          const condition = only.when.get(question)!;
          if (!isRange(condition) && condition.size === 1 && !this.known.has(question))
            this.known.set(question, [...condition][0]!);
        }
      },
    );
  }

  private aside(name: string, ask: string, answers: Choice["answers"], followUp: (answer: Answer) => void): Choice {
    const question: Choice = { kind: "choice", name, ask, about: [], answers, isListed: !answers.has("yes") };
    this.followUps.set(question, followUp);
    return question;
  }
}
