/**
 * Answers that a learned rule gave for a person. The rule was held only against the vehicles that its proxy knew of, and
 * a recruit may be a drone. So the answer counts once the ledger has closed the team to recruits. The ledger puts the
 * two in order: if a recruit came first, the answer is dropped, and the step begins again to ask the person.
 */
import type { Views } from "../consensus/views.js";
import type { Context } from "../context.js";
import type { Report } from "../io.js";
import type { Outbox } from "../transport/outbox.js";
import type { Goals } from "./goals.js";

type Result = Extract<Report, { kind: "result" }>;

const CLOSING = "/closing";

export class RuleAnswers {
  private readonly held: Result[] = [];

  constructor(
    private readonly context: Context,
    private readonly outbox: Outbox,
    private readonly views: Views,
    private readonly goals: Goals,
  ) {}

  onRosterChanged(): void {
    if (this.held.length > 0) this.context.soon(this.review);
  }

  hold(answer: Result): void {
    this.held.push(answer);
    this.review();
  }

  private readonly review = (): void => {
    const { views, outbox, goals } = this;
    const { closed, recruits } = views.roster.record;
    if (!closed && !recruits) return outbox.ask({ topic: CLOSING, slot: "", edition: 0, message: { type: "close" } });
    outbox.withdraw(CLOSING);
    const because = "a recruit joined as a rule answered, so the person is asked";
    for (const answer of this.held.splice(0))
      goals.hear(closed ? answer : { kind: "result", goal: answer.goal, result: "gone", because });
  };
}
