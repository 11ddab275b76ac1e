/** How often the learner picks a simulated person's action on meetings that it has not seen. */
import { answerTree, learnRules, ruleFor } from "../../src/members/autonomy/rules.js";
import { classify, commonest } from "../../src/members/autonomy/tree.js";
import { simulatedPerson } from "./people.js";

/** As many as the Teamcore paper held out. */
const HELD_OUT = 22;

/** One person for each seed, with each number of rules in turn. All figures are shares of the held-out decisions. */
export function accuracy(seeds: number[], { rules, noise }: { rules: number[]; noise: number }, examples = 36) {
  const people = seeds.map((seed, index) => {
    const decide = simulatedPerson(seed, rules[index % rules.length], noise);
    const draw = (length: number) =>
      Array.from({ length }, decide).map((each) => ({ ...each, features: new Map(Object.entries(each.args)) }));
    const [lessons, trials] = [draw(examples), draw(HELD_OUT)];
    const [tree, book] = [answerTree(lessons), learnRules(lessons)];
    const usual = commonest(
      lessons.reduce((all, { answer }) => all.set(answer, (all.get(answer) ?? 0) + 1), new Map()),
    );
    const share = (test: (trial) => unknown) => trials.filter(test).length / HELD_OUT;
    return {
      learner: share(({ features, answer }) => classify(tree, features) === answer),
      majority: share(({ answer }) => answer === usual),
      /** What knowing the person's rules would score. */
      ceiling: share(({ answer, preferred }) => answer === preferred),
      preference: share(({ features, preferred }) => classify(tree, features) === preferred),
      asking: share(({ features, alone }) => (ruleFor(book, features) !== undefined) === alone),
    };
  });
  const mean = (of: (person) => number) => people.reduce((sum, person) => sum + of(person), 0) / people.length;
  const means: any = Object.fromEntries(Object.keys(people[0]).map((key) => [key, mean((person) => person[key])]));
  const standardError = Math.sqrt(mean(({ learner }) => (learner - means.learner) ** 2) / (people.length - 1));
  return { ...means, standardError, reaching: mean(({ learner }) => Number(learner >= 20 / HELD_OUT)) };
}
