/** Done stays done: a result known to an agent that stays on the deciding side is never redone or reversed. */
import { parentPath } from "../../protocol/paths.js";
import { append } from "../../model/graph.js";
import type { AgentName } from "../../model/mission.js";
import { lineage } from "../../protocol/paths.js";
import type { Outcome, TraceEvent } from "../../protocol/trace.js";
import { countsAs, outcomeIn } from "./history.js";
import { seconds, type Violation } from "./violation.js";

interface Knowledge {
  readonly agent: AgentName;
  readonly outcome: Outcome;
  readonly t: number;
  /** Its place in the trace. */
  readonly index: number;
}

class DecidingSide {
  private readonly out = new Set<AgentName>();
  private readonly lastGivenUp = new Map<AgentName, number>();
  private readonly recipes = new Map<string, { readonly name: string; readonly changed: number }>();
  private readonly known = new Map<string, Knowledge[]>();

  follow(event: TraceEvent, index: number): void {
    if (event.kind === "joined") this.out.delete(event.member);
    if (event.kind === "given-up") {
      this.out.add(event.member);
      this.lastGivenUp.set(event.member, index);
    }
    if (event.kind === "established") {
      const before = this.recipes.get(event.plan);
      if (before?.name !== event.recipe)
        this.recipes.set(event.plan, { name: event.recipe, changed: before ? index : -1 });
    }
  }

  has(agent: AgentName): boolean {
    return !this.out.has(agent);
  }

  learn(step: string, knowledge: Knowledge): void {
    append(this.known, step, knowledge);
  }

  /** Somebody who has been on the deciding side ever since it learned how this step ended. */
  witness(step: string): Knowledge | undefined {
    const known = this.known.get(step) ?? [];
    // A step of another recipe is another step, even under the same name.
    const changed = Math.max(
      ...lineage(step).map((plan) => (plan === step ? -1 : (this.recipes.get(plan)?.changed ?? -1))),
    );
    for (let last = known.at(-1); last; known.pop(), last = known.at(-1)) {
      if (last.index > Math.max(changed, this.lastGivenUp.get(last.agent) ?? -1)) return last;
    }
    return undefined;
  }
}

export function* doneStaysDone(trace: readonly TraceEvent[]): Iterable<Violation> {
  const side = new DecidingSide();
  for (const [index, event] of trace.entries()) {
    const { agent, t } = event;
    const broken = (what: string, witness: Knowledge): Violation => ({
      promise: "done stays done",
      t,
      message: `${agent} ${what}, although ${witness.agent}, on the deciding side, has known since ${seconds(witness.t)} that it ended as ${witness.outcome}`,
    });
    side.follow(event, index);
    if (event.kind === "started" || event.kind === "resumed") {
      const witness = side.witness(event.step);
      if (witness) yield broken(`${event.kind} ${event.step}`, witness);
    }
    const learned = outcomeIn(event);
    // The goal's outcome is only a leader's proposal until it is committed, and from then on it is promise 4's.
    if (!learned || !side.has(agent) || parentPath(learned.step) === undefined) continue;
    const witness = side.witness(learned.step);
    if (witness && countsAs(witness.outcome) !== countsAs(learned.outcome)) {
      yield broken(`took ${learned.step} for ${learned.outcome}`, witness);
    } else side.learn(learned.step, { agent, outcome: learned.outcome, t, index });
  }
}
