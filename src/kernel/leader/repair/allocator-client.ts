/** Gets tours from the allocator that the mission names. The user's own answers as an input, so that replay holds. */
import type { LeaderTerm } from "../../consensus/leader-term.js";
import type { Input } from "../../io.js";
import type { Plan } from "../../plan.js";
import type { TourProblem, Tours } from "../../planning/tour-problem.js";
import { isComplete, planTours } from "../../planning/tours.js";

type Advice = Extract<Input, { kind: "advice" }>;

export const ADVICE_MS = 5000;

interface Consultation {
  readonly id: number;
  /** Which tasks and workers it is about. An answer is for those only. */
  readonly subject: string;
  readonly problem: TourProblem;
  tours?: Tours;
}

export class AllocatorClient {
  private readonly consultations = new Map<string, Consultation>();
  private lastId: number;

  constructor(
    private readonly leaderTerm: LeaderTerm,
    private readonly answered: (plan: string) => void,
  ) {
    this.lastId = leaderTerm.term * 2 ** 32;
  }

  /** Undefined until the answer has come. */
  tours({ id: plan }: Plan, problem: TourProblem): Tours | undefined {
    const { context } = this.leaderTerm;
    const { allocator = "optimal" } = context.mission;
    if (allocator !== "outside") return planTours(problem, allocator);
    const subject = [...problem.tasks, ...problem.workers].map(({ name }) => name).join();
    const known = this.consultations.get(plan);
    if (known?.subject === subject) {
      if (known.tours) this.consultations.delete(plan);
      return known.tours;
    }
    const id = ++this.lastId;
    this.consultations.set(plan, { id, subject, problem });
    context.emit({ kind: "consult", id, problem });
    this.leaderTerm
      .timer(() => this.hear({ kind: "advice", id, because: "it gave no answer in time" }))
      .set(context.nowMs + ADVICE_MS);
    return undefined;
  }

  hear({ id, tours, because = "its answer does not give each task to exactly one worker" }: Advice): void {
    const [plan, consultation] = [...this.consultations].find(([, each]) => each.id === id && !each.tours) ?? [];
    if (plan === undefined || !consultation) return;
    const good = tours !== undefined && isComplete(consultation.problem, tours);
    if (!good)
      this.leaderTerm.context.trace({
        kind: "refused",
        because: `the built-in allocator stood in for the mission's own: ${because}`,
      });
    consultation.tours = good ? tours : planTours(consultation.problem, "optimal");
    this.answered(plan);
  }
}
