/** What a line of free text says in answer to a library's questions. Whatever could mean two things is a doubt. */
import { append } from "../model/graph.js";
import { listOf } from "../model/names.js";
import { formatAnswer, isUnitless } from "./amounts.js";
import { amountsIn, lacksUnit, rivalryOf } from "./match-amounts.js";
import { longest, type Mention, Phrasebook, type Stance, stancesOf } from "./mentions.js";
import { type Answer, isYesOrNo, type Question } from "./model.js";
import type { Spoken } from "./numbers.js";
import { type Clause, clausesOf, FILLERS, NOT, phraseOf, phraseOfName, type Token, wordSet } from "./words.js";

export interface Doubt {
  readonly why: string;
  /** Whether what was said may be at odds with an earlier answer. */
  disputes(answer: Answer): boolean;
}

export interface Understood {
  readonly answers: ReadonlyMap<Question, Answer>;
  /** For each question that the line touched and did not settle. */
  readonly doubts: ReadonlyMap<Question, Doubt>;
  /** The line named its question, or began with "actually", so it may replace an earlier answer. */
  readonly corrects: boolean;
  /** Its numbers that are not clearly about any question. */
  readonly figures: readonly Spoken[];
}

/** With no answer, it is one of the question's `about` phrases. */
interface Meaning {
  readonly question: Question;
  readonly answer?: Answer;
}

interface Candidate extends Meaning {
  /** Why it cannot be taken, whatever else is said. */
  readonly fault?: string;
}

type Reading = Candidate & { readonly stance: Stance };

interface Heard {
  readonly readings: readonly Reading[];
  readonly figures: readonly Spoken[];
}

const YES = wordSet("yes y yeah yep yup true correct affirmative");
const NO = wordSet("no n not nope nah false wrong negative none");

export class Matcher {
  private readonly book = new Phrasebook<Meaning>();
  private readonly byName = new Map<string, Question[]>();

  constructor(private readonly questions: ReadonlyMap<string, Question>) {
    for (const question of questions.values()) {
      append(this.byName, phraseOfName(question.name).join(" "), question);
      for (const phrase of question.about) this.book.add(phrase, { question });
      if (question.kind === "amount") continue;
      for (const [answer, phrases] of question.answers)
        for (const phrase of phrases) this.book.add(phrase, { question, answer });
    }
  }

  /** `asked` need not be one of the library's. "Wind: 5m/s" answers that question alone, whatever was asked. */
  understand(line: string, asked?: Question): Understood {
    const [, head = "", rest = ""] = /^([^:=]+)[:=](.*)$/s.exec(line) ?? [];
    const alike = this.byName.get(phraseOfName(head).join(" "));
    const named = this.questions.get(head.trim()) ?? (alike?.length === 1 ? alike[0] : undefined);
    if (named) return this.answerTo(named, rest);
    const { readings, figures } = this.read(line, asked);
    return { ...conclude(readings), figures, corrects: /^\W*(?:no\W+|sorry\W+)?(?:actually|correction)\b/i.test(line) };
  }

  /** Gives an answer or a doubt, for this question only. */
  answerTo(question: Question, text: string): Understood {
    const readings = this.read(text, question).readings.filter((reading) => reading.question === question);
    const nothing: Reading = { question, stance: "doubted", fault: "That matches no answer." };
    return { ...conclude(readings.length > 0 ? readings : [nothing]), figures: [], corrects: true };
  }

  private read(line: string, asked: Question | undefined): Heard {
    // An answer's own name is one more phrase, and one that stands even if it holds a "no" or a "maybe".
    if (asked?.kind === "choice" && asked.answers.has(line.trim())) {
      return { readings: [{ question: asked, answer: line.trim(), stance: "affirmed" }], figures: [] };
    }
    const own = new Phrasebook<Meaning>();
    if (asked?.kind === "choice" && !isYesOrNo(asked)) {
      for (const [answer, phrases] of asked.answers) {
        const more = this.questions.get(asked.name) === asked ? [] : phrases;
        for (const phrase of [phraseOfName(answer), phraseOf(answer), ...more])
          own.add(phrase, { question: asked, answer });
      }
    }
    const clauses = clausesOf(line);
    const bare = clauses.map((clause) => asked && bareAnswer(clause, asked));
    // In "scouts, no" and "drones, 3", the end may belong to the start and not to what was asked.
    const lead = clauses.findIndex((clause, index) => bare[index] === undefined && gistOf(clause).length > 0);
    const mentions = clauses.map((clause) => [...this.book.mentionsIn(clause), ...own.mentionsIn(clause)]);
    const heard = clauses.map((clause, index): Heard => {
      const isFirst = lead < 0 || index <= lead;
      const answer = bare[index];
      if (answer === undefined) return readClause(clause, mentions[index]!, asked, isFirst);
      const stance = isFirst && !clause.isUnsure ? "affirmed" : "doubted";
      return { readings: [{ question: asked!, answer, stance }], figures: [] };
    });
    const each = heard.map(({ readings }) => readings);
    const figures = heard.flatMap((clause) => clause.figures);
    /** In "inspect, no wind", the denial has a subject of its own. */
    const changesSubject = (index: number) => {
      const subjects = mentions[index]!.flatMap(({ meaning }) => meaning.map(({ question }) => question));
      return subjects.length > 0 && !each[index - 1]!.some(({ question }) => subjects.includes(question));
    };
    /** Whether a clause may take back the one before it: "snow, I think not", "yes, but it is late". */
    const retracts = (index: number) => {
      const gist = clauses[index] ? gistOf(clauses[index]) : [];
      const wavers = gist.length <= 2 && gist.some(({ key, word }) => key === NOT || word === "maybe");
      if (bare[index] !== undefined) return wavers && bare[index - 1] === undefined;
      if (each[index]?.length !== 0) return false;
      return (wavers && !changesSubject(index)) || (clauses[index]!.objects && bare[index - 1] !== undefined);
    };
    const all = each.flatMap((readings, index) =>
      retracts(index + 1) ? readings.map((reading): Reading => ({ ...reading, stance: "doubted" })) : readings,
    );
    const readings = all.map((reading) => {
      const { question, answer, fault } = reading;
      return question.kind === "amount"
        ? { ...reading, fault: fault ?? rivalryOf(question, answer as number, figures) }
        : reading;
    });
    return { readings, figures };
  }
}

const gistOf = ({ tokens }: Clause): Token[] => tokens.filter(({ word }) => !FILLERS.has(word));

/** "Yes we do", "no" and "none" answer only what was asked. "No idea" does not. */
function bareAnswer(clause: Clause, asked: Question): Answer | undefined {
  const words = gistOf(clause).map(({ word }) => word);
  if (asked.kind === "amount") return asked.unit === "count" && words.join() === "none" ? 0 : undefined;
  if (!isYesOrNo(asked) || words.length === 0) return undefined;
  return words.every((word) => YES.has(word)) ? "yes" : words.every((word) => NO.has(word)) ? "no" : undefined;
}

function readClause(
  clause: Clause,
  mentions: readonly Mention<readonly Meaning[]>[],
  asked: Question | undefined,
  isFirst: boolean,
): Heard {
  const topics = new Map<Question, (readonly number[])[]>();
  for (const { meaning: meanings, at } of mentions) {
    for (const { question, answer } of meanings) if (answer === undefined) append(topics, question, at);
  }
  const isOnTopic = (question: Question) => question === asked || question.about.length === 0 || topics.has(question);
  const spots = new Map<string, Mention<Candidate[]>>();
  const propose = (at: readonly number[], candidates: readonly Candidate[]) => {
    if (candidates.length > 0)
      spots.set(at.join(), { at, meaning: [...(spots.get(at.join())?.meaning ?? []), ...candidates] });
  };
  for (const { meaning, at } of mentions)
    propose(
      at,
      meaning.filter(({ question, answer }) => answer !== undefined && isOnTopic(question)),
    );
  for (const amount of amountsIn(clause, topics, asked, isFirst)) propose([amount.index], [amount]);

  // Words that answer two questions go to the one that the clause is about, or else to the one that was asked.
  const weight = ({ question }: Candidate) => (topics.has(question) ? 2 : 0) + (question === asked ? 1 : 0);
  const kept = longest([...spots.values()]);
  const stances = stancesOf(clause, kept);
  const readings = kept.flatMap(({ meaning: candidates }, index): Reading[] => {
    const most = candidates.reduce((best, each) => Math.max(best, weight(each)), 0);
    const won = candidates.filter((each) => weight(each) === most);
    const names = [...new Set(won.map(({ question }) => question.name))];
    const rivalry = names.length > 1 ? `That could answer ${listOf(names, "or")}.` : undefined;
    return won.map(({ question, answer, fault }) => ({
      question,
      answer,
      stance: stances[index]!,
      fault: rivalry ?? fault,
    }));
  });

  // Later in a line, a number that is taken only for what was asked may as well go with what came before it.
  // So may one of several that its own question cannot take, as in "wind 5 m/s gusting 15 height 30 m".
  const isOnlyNumber = clause.tokens.filter(({ number }) => number).length === 1;
  const placed = kept.filter(({ meaning }) =>
    meaning.some(({ question, fault }) => (isFirst || topics.has(question)) && (isOnlyNumber || !fault)),
  );
  const explained = new Set([...mentions, ...placed].flatMap(({ at }) => at));
  const figures = clause.tokens.flatMap(({ number }, index) => (number && !explained.has(index) ? [number] : []));
  // "Gusts of 15 at times" is not passed over, though nothing in it can be taken.
  const bareFigure = figures.find(({ quantity }) => !quantity);
  for (const question of topics.keys()) {
    if (!bareFigure || question.kind !== "amount" || isUnitless(question)) continue;
    if (!readings.some((reading) => reading.question === question))
      readings.push({ question, answer: bareFigure.value, stance: "doubted", fault: lacksUnit(question) });
  }
  return { readings, figures };
}

function conclude(readings: readonly Reading[]): Pick<Understood, "answers" | "doubts"> {
  const byQuestion = new Map<Question, Reading[]>();
  for (const reading of readings) append(byQuestion, reading.question, reading);
  const [answers, doubts] = [new Map<Question, Answer>(), new Map<Question, Doubt>()];
  for (const [question, said] of byQuestion) {
    const taken = (stance: Stance) => said.filter((each) => each.stance === stance).map(({ answer }) => answer!);
    const denied = taken("denied");
    const opposites = isYesOrNo(question) ? denied.map((answer) => (answer === "yes" ? "no" : "yes")) : [];
    const [affirmed, all] = [new Set([...taken("affirmed"), ...opposites]), new Set(said.map(({ answer }) => answer!))];
    const [first] = affirmed;
    const fault = said.find((each) => each.fault)?.fault;
    const isSure = affirmed.size === 1 && !denied.includes(first!) && taken("doubted").length === 0;
    const shown = () =>
      listOf(
        [...(affirmed.size > 1 ? affirmed : all)].map((each) => formatAnswer(question, each)),
        "or",
      );
    const why = () => {
      if (denied.length === said.length && affirmed.size === 0) return `That says only that it is not ${shown()}.`;
      return all.size > 1 || affirmed.size > 1 ? `That could be ${shown()}.` : "That leaves it in doubt.";
    };
    const disputes = (earlier: Answer) =>
      said.some(({ answer, stance }) => (answer === earlier ? stance !== "affirmed" : stance !== "denied"));
    if (isSure && !fault) answers.set(question, first!);
    else doubts.set(question, { why: fault ?? why(), disputes });
  }
  return { answers, doubts };
}
