/** How many questions it takes to find a case: in a real briefing, and in fixed orders. */
import { holds } from "../../src/briefing/conditions.js";
import { Conversation } from "../../src/briefing/conversation.js";
import { compileLibrary } from "../../src/briefing/library.js";
import type { Case, Library, Question } from "../../src/briefing/model.js";
import { rankQuestions } from "../../src/briefing/rank.js";
import { generate, type Shape } from "./generate.js";

type Situation = Map<string, string | number>;

/** The person types each answer. `narrowing` leaves out what is asked once only one case is left. */
export async function briefedOn(library: Library, situation: Situation) {
  const lines: string[] = [];
  let narrowing = 0;
  const standing = await new Conversation(library, {
    hear: async () => lines.at(-1),
    tell(remark) {
      if (remark.kind === "unclear" || remark.kind === "no-fit") throw new Error(remark.why);
      if (remark.kind !== "asked") return;
      if (remark.casesLeft > 1) narrowing++;
      lines.push(remark.question.name === "Confirmed" ? "yes" : `it is ${situation.get(remark.question.name)}`);
    },
  }).run();
  return { found: standing.kind === "settled" ? standing.cases[0].name : undefined, lines, narrowing };
}

/** Stops as soon as one case is left, and confirms nothing. */
function inOrder(order: Question[], cases: Case[], situation: Situation, skips = false): number {
  let asked = 0;
  for (const question of order) {
    if (cases.length <= 1) break;
    if (skips && !cases.some(({ when }) => when.has(question))) continue;
    cases = cases.filter(({ when }) => !when.has(question) || holds(when.get(question), situation.get(question.name)));
    asked++;
  }
  return asked;
}

/** Means over every case of a generated library. A fixed order is the better of two: most used first, and most telling first. */
export async function questionsAsked(seed: number, shape: Shape) {
  const { text, situationOf } = generate(seed, shape);
  const { library } = compileLibrary(["cases.yaml"], () => text);
  const cases = [...library.cases.values()];
  const trials = [];
  for (const { name } of cases) {
    const situation = situationOf(name);
    trials.push({ name, situation, ...(await briefedOn(library, situation)) });
  }
  const mean = (of: (trial) => number) => trials.reduce((sum, trial) => sum + of(trial), 0) / trials.length;
  const telling = rankQuestions(cases, () => true);
  const uses = new Map(telling.map((question) => [question, cases.filter(({ when }) => when.has(question)).length]));
  const orders = [telling, telling.toSorted((a, b) => uses.get(b) - uses.get(a))];
  const best = (skips: boolean) =>
    Math.min(...orders.map((order) => mean(({ situation }) => inOrder(order, cases, situation, skips))));
  return {
    right: trials.filter(({ name, found }) => name === found).length,
    briefing: mean(({ lines }) => lines.length),
    narrowing: mean(({ narrowing }) => narrowing),
    fixed: best(false),
    skipping: best(true),
  };
}
