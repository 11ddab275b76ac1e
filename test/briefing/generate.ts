/** Seeded libraries of cases, and a simulated person who has one of their cases in mind. */
import { stringify } from "yaml";
import { RandomSource } from "../../src/sim/stress/random.js";

export interface Shape {
  cases: number;
  /** A quarter as many as there are cases, by default. */
  questions?: number;
  /** Every case answers every question, so that no question matters more after one answer than after another. */
  table?: boolean;
}

const COLOURS = ["red", "green", "blue", "white"];
const BAND_M = 10;

/**
 * The library grows as people's do: a case, drawn at random, is split by a question that it does not yet depend on,
 * also drawn at random. Each case then gets up to two more conditions that were not needed to tell it from the others.
 * A question has two to four answers, and one in five is an amount in bands. Both lists are shuffled.
 */
export function generate(seed: number, { cases: count, questions: pool = Math.ceil(count / 4), table }: Shape) {
  const dice = new RandomSource(seed);
  const questions = Array.from({ length: pool }, (_, index) => ({
    name: `Q${index}`,
    outcomes: dice.int(2, 4),
    isAmount: dice.chance(0.2),
  }));
  type Question = (typeof questions)[number];
  const draw = (some: Question[]) => some.map((question) => [question, dice.int(0, question.outcomes - 1)] as const);
  const unused = (when: Map<Question, number>) => questions.filter((question) => !when.has(question));

  const grown = table ? Array.from({ length: count }, () => new Map(draw(questions))) : [new Map<Question, number>()];
  while (grown.length < count) {
    const index = dice.int(0, grown.length - 1);
    const [when, question] = [grown[index], dice.pick(unused(grown[index]))];
    if (!question) continue;
    const outcomes = Math.min(question.outcomes, count - grown.length + 1);
    grown.splice(
      index,
      1,
      ...Array.from({ length: outcomes }, (_, outcome) => new Map([...when, [question, outcome]])),
    );
  }
  const cases = dice.some(grown, count).map((when, index) => {
    const all = [...when, ...draw(dice.some(unused(when), dice.int(0, 2)))];
    return { name: `Case${index}`, when: new Map(dice.some(all, all.length)) };
  });

  const condition = ({ isAmount }: Question, outcome: number) =>
    isAmount ? { min: outcome * BAND_M, below: (outcome + 1) * BAND_M } : COLOURS[outcome];
  const text = stringify({
    format: 1,
    questions: Object.fromEntries(
      questions.map(({ name, outcomes, isAmount }) => {
        const answers = Object.fromEntries(COLOURS.slice(0, outcomes).map((colour) => [colour, [colour]]));
        return [name, { ask: `What of ${name}?`, about: [name], ...(isAmount ? { unit: "m" } : { answers }) }];
      }),
    ),
    cases: Object.fromEntries(
      cases.map(({ name, when }) => [
        name,
        {
          when: Object.fromEntries(
            [...when].map(([question, outcome]) => [question.name, condition(question, outcome)]),
          ),
          mission: { goal: `Do${name}`, agents: { rover: { can: [`Do${name}`] } } },
        },
      ]),
    ),
  });

  /** The true answer to every question. Those on which the case does not depend are drawn at random. */
  const situationOf = (name: string): Map<string, string | number> => {
    const { when } = cases.find((each) => each.name === name);
    return new Map(
      [...when, ...draw(unused(when))].map(([{ name, isAmount }, outcome]) => [
        name,
        isAmount ? outcome * BAND_M + dice.int(0, BAND_M - 1) : COLOURS[outcome],
      ]),
    );
  };
  return { text, situationOf };
}
