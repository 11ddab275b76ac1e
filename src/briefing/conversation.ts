/** A briefing from its first question to its cases: agents are asked what they can answer, and a person the rest. */
import { lineFault } from "../language/lines.js";
import { quote } from "../model/names.js";
import { formatAnswer } from "./amounts.js";
import { Briefing, type Standing } from "./briefing.js";
import { rivalryOf } from "./match-amounts.js";
import { Matcher, type Understood } from "./match.js";
import type { Answer, PolledSource, Library, Question } from "./model.js";
import { sourceName, readReply } from "./polled-sources.js";

export type Remark =
  | { readonly kind: "asked"; readonly question: Question; readonly casesLeft: number }
  /** `by` is absent for the person. */
  | { readonly kind: "answered"; readonly question: Question; readonly answer: Answer; readonly by?: string }
  | { readonly kind: "unclear"; readonly question?: Question; readonly why: string }
  | { readonly kind: "unavailable"; readonly question: Question; readonly by: string; readonly why: string }
  | { readonly kind: "passed-over"; readonly text: string }
  | { readonly kind: "help"; readonly text: string }
  | { readonly kind: "no-fit"; readonly why: string };

export interface Parties {
  /** The person's next line, or nothing at the end. */
  hear(): Promise<string | undefined>;
  tell(remark: Remark): void;
  /** Gives an agent's reply as it came, or rejects with the reason that there is none. */
  consult?(source: PolledSource, question: Question): Promise<unknown>;
}

const said = (words: string) => new RegExp(String.raw`^\W*(?:${words})\W*$`, "i");
const SKIP = said("skip|unknown|no idea|(?:i )?(?:do not|don\\W?t) know");
const HELP = said(String.raw`help|\?`);
const QUIT = said("quit|exit|q");
const HOW_TO_ANSWER =
  'Answer in your own words. "Question: answer" changes an answer, "skip" goes on without one, and "quit" or Ctrl-D ends with no mission.';
const END_OF_TALK = said("that(?: is|\\W?s) all");

export class Conversation {
  readonly briefing: Briefing;
  private readonly matcher: Matcher;
  private readonly consulted = new Set<Question>();
  /** Those that the last line left unclear. They come before any other. */
  private doubted: Question[] = [];
  /** What the last line answered. The next may go on with it: "wind 5 m/s", then "rising to 15". */
  private lastAnswers: Understood["answers"] = new Map();
  private hasQuit = false;

  constructor(
    library: Library,
    private readonly parties: Parties,
    /** While it listens, it asks only about what it has half heard. */
    private isListening = false,
  ) {
    this.briefing = new Briefing(library);
    this.matcher = new Matcher(library.questions);
  }

  /** Ends when the cases are settled, or else when the person's lines do. */
  async run(): Promise<Standing> {
    for (;;) {
      const standing = this.briefing.standing();
      if (standing.kind === "settled" && !this.isListening) return standing;
      const ranked = standing.kind === "open" ? standing.ranked : [];
      const back = this.doubted.find((question) => this.isListening || ranked.includes(question));
      if (!back && (await this.consultOne(ranked))) continue;

      const question = back ?? (standing.kind === "open" && !this.isListening ? standing.question : undefined);
      if (question)
        this.parties.tell({
          kind: "asked",
          question,
          casesLeft: standing.kind === "open" ? standing.candidates.length : 0,
        });
      else if (standing.kind === "no-fit" && !this.isListening) this.parties.tell(standing);
      let line = await this.parties.hear();
      while (line?.trim() === "") line = await this.parties.hear();
      if (line === undefined && !this.isListening) return standing;
      this.doubted = [];
      if (line === undefined || (this.isListening && END_OF_TALK.test(line))) this.isListening = false;
      else this.take(line, question);
      if (this.hasQuit) return standing;
    }
  }

  private take(line: string, asked: Question | undefined): void {
    const { briefing, parties } = this;
    const fault = lineFault(line);
    if (fault) return parties.tell({ kind: "unclear", why: fault });
    const understood = this.matcher.understand(line, asked);
    const { answers, doubts, corrects } = understood;
    this.weighFigures(understood, asked);
    if (asked && !answers.has(asked) && SKIP.test(line)) return briefing.skip(asked);
    if (answers.size + doubts.size + this.doubted.length === 0) {
      if (!this.isListening) {
        if (asked) this.doubted.push(asked);
        if (HELP.test(line)) return parties.tell({ kind: "help", text: HOW_TO_ANSWER });
        this.hasQuit = QUIT.test(line);
        if (this.hasQuit) return;
      }
      return parties.tell(
        this.isListening
          ? { kind: "passed-over", text: line }
          : { kind: "unclear", why: `${quote(line.trim())} matches no answer. Type "help" for what you can say.` },
      );
    }
    for (const [question, answer] of answers) {
      const earlier = briefing.answers.get(question);
      if (earlier === undefined || earlier === answer || corrects) this.note(question, answer);
      else
        this.reopen(
          question,
          `That says ${formatAnswer(question, answer)}, and it was ${formatAnswer(question, earlier)} before.`,
        );
    }
    for (const [question, { why, disputes }] of doubts) {
      const earlier = briefing.answers.get(question);
      if (earlier === undefined || corrects || disputes(earlier)) this.reopen(question, why);
    }
  }

  private weighFigures({ answers, doubts, figures }: Understood, asked: Question | undefined): void {
    // A bare number is a try at the amount that was asked for.
    const loose = figures.filter(({ quantity }) => quantity ?? asked?.kind !== "amount");
    for (const [question, answer] of this.lastAnswers) {
      if (question.kind !== "amount" || answers.has(question) || doubts.has(question)) continue;
      const why = this.briefing.answers.has(question) && rivalryOf(question, answer as number, loose);
      if (why) this.reopen(question, why);
    }
    this.lastAnswers = answers;
  }

  private note(question: Question, answer: Answer, by?: string): void {
    this.briefing.answer(question, answer);
    this.parties.tell({ kind: "answered", question, answer, by });
  }

  private reopen(question: Question, why: string): void {
    this.briefing.forget(question);
    this.doubted.push(question);
    this.parties.tell({ kind: "unclear", question, why });
  }

  /** An agent's answer costs the person nothing, so any that helps comes first. Each is asked once. */
  private async consultOne(ranked: readonly Question[]): Promise<boolean> {
    const question = ranked.find((each) => each.source && !this.consulted.has(each));
    if (!question || !this.parties.consult) return false;
    this.consulted.add(question);
    const by = sourceName(question.source!);
    const answer = await this.parties.consult(question.source!, question).then(
      (reply) => readReply(reply, question, this.matcher),
      (error: Error) => ({ why: error.message }),
    );
    if (typeof answer === "object") this.parties.tell({ kind: "unavailable", question, by, why: answer.why });
    else this.note(question, answer, by);
    return true;
  }
}
