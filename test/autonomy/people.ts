/**
 * Simulated people who are late for meetings. Each keeps a short list of rules over eleven attributes of a meeting, of
 * the kinds that the Teamcore paper names, and now and then answers against them. Nothing here knows of the learner.
 */
import { randomSource } from "../../src/kernel/random.js";

export const OPTIONS = ["wait", "delay", "cancel"];

const from = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, i) => first + i);

/** Each is drawn evenly from its values, and apart from the others. */
export const ATTRIBUTES: Record<string, readonly (number | string | boolean)[]> = {
  minutes: [5, 10, 15, 20, 30, 45, 60],
  attendees: from(2, 12),
  hour: from(8, 18),
  length: [30, 60, 90, 120],
  delays: [0, 1, 2],
  senior: ["student", "staff", "professor", "visitor"],
  role: ["listener", "organiser", "speaker"],
  venue: ["office", "building", "away"],
  whereabouts: ["desk", "campus", "travelling"],
  reserved: [false, true],
  weekly: [false, true],
};

/** The person always knows where they are. Their proxy does not. */
const UNSEEN_WHEREABOUTS = 0.2;
/** A rule decides this share of the meetings that reach it, so that none is idle and no answer is nearly always right. */
const [LEAST_SHARE, MOST_SHARE] = [0.25, 0.6];

/** The population on which the target is judged: equal numbers with one, two and three rules, and 5% noise. */
export const STANDARD = { rules: [1, 2, 3], noise: 0.05 };

/** Every test that a person's rule can make. */
export const TESTS = Object.entries(ATTRIBUTES).flatMap(([name, values]) => {
  const tests: ((value) => boolean)[] =
    typeof values[0] === "number"
      ? values.flatMap((limit) => [(value) => value <= limit, (value) => value > limit])
      : values.map((wanted) => (value) => value === wanted);
  const fair = tests.filter((test) => {
    const share = values.filter(test).length / values.length;
    return share >= LEAST_SHARE && share <= MOST_SHARE;
  });
  return fair.map((holds) => ({ name, holds }));
});

/** `noise` is the chance that an answer is one of the other options, and also that the wish to be asked is reversed. */
export function simulatedPerson(seed: number, rules: number, noise: number) {
  const random = randomSource(seed);
  const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)];
  const other = (option?: string) => pick(OPTIONS.filter((each) => each !== option));
  const testOf = (name: string) => pick(TESTS.filter((test) => test.name === name));

  const list = [];
  while (list.length < rules) {
    const unused = Object.keys(ATTRIBUTES).filter((name) => list.every((rule) => rule.name !== name));
    list.push({ ...testOf(pick(unused)), answer: other(list.at(-1)?.answer) });
  }
  const otherwise = other(list.at(-1).answer);
  const wary = testOf(pick(Object.keys(ATTRIBUTES)));

  return function decide() {
    const meeting = Object.fromEntries(Object.entries(ATTRIBUTES).map(([name, values]) => [name, pick(values)]));
    const preferred: string = list.find(({ name, holds }) => holds(meeting[name]))?.answer ?? otherwise;
    const answer = random() < noise ? other(preferred) : preferred;
    const alone = wary.holds(meeting[wary.name]) === random() < noise;
    if (random() < UNSEEN_WHEREABOUTS) delete meeting.whereabouts;
    return { args: meeting, preferred, answer, alone };
  };
}
