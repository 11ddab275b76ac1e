/**
 * Keeps teammates from starting a `TOGETHER` step without the trainee. The trainee's agent says that it is ready as soon
 * as the step is due, so it is the teammates' bodies that wait for the person.
 */
import type { Clock } from "../../agent/ports.js";
import { type Role, writtenName } from "../../analysis/coach/role.js";
import type { Goal } from "../../kernel/io.js";
import type { AgentName, Step } from "../../model/mission.js";
import { parentPath, stepPath } from "../../protocol/paths.js";
import type { TraceEvent } from "../../protocol/trace.js";
import type { SimulatedBody } from "../run.js";

/** By the innermost of its repetitions, whose instances are the goals. */
const isTogether = ({ series }: Step): boolean =>
  series !== undefined && (series.item.series ? isTogether(series.item) : series.kind === "crew" && series.together);

export class Crews {
  /** Each crew's plan, to the trainee's part in it, until they begin that. */
  private readonly awaited = new Map<string, string>();
  private readonly releases: (() => void)[] = [];

  constructor(
    private readonly role: Role,
    private readonly clock: Clock,
    private readonly released: (agent: AgentName, goal: Goal) => void,
  ) {}

  waits(step: string): boolean {
    return this.awaited.has(parentPath(step) ?? "");
  }

  notice(event: TraceEvent): void {
    if (event.kind === "allotted") for (const { step, to } of event.instances) this.assign(step, to);
    if (event.kind === "reassigned") this.assign(stepPath(event.plan, event.role), event.to[0]);
  }

  /** The trainee has begun this part, or no longer has it. */
  settle(step: string): void {
    const plan = parentPath(step) ?? "";
    if (this.awaited.get(plan) !== step) return;
    this.awaited.delete(plan);
    this.clock.at(this.clock.now(), () => this.releases.forEach((release) => release()));
  }

  /** A teammate's body. */
  patient(agent: AgentName, body: SimulatedBody): SimulatedBody {
    const unbegun = new Set<string>();
    let next: Goal | undefined;
    const release = () => {
      const goal = next;
      if (!goal || this.waits(goal.step)) return;
      forget(goal);
      this.released(agent, goal);
      body.start(goal);
    };
    const setAside = ({ id }: Goal) => void (next = next?.id === id ? undefined : next);
    const forget = (goal: Goal) => (setAside(goal), unbegun.delete(goal.id));
    const hold = (goal: Goal) => (unbegun.add(goal.id), (next = goal), release());
    this.releases.push(release);
    return {
      reports$: body.reports$,
      start: (goal) => (this.waits(goal.step) ? hold(goal) : body.start(goal)),
      suspend: (goal) => (unbegun.has(goal.id) ? setAside(goal) : body.suspend(goal)),
      resume: (goal) => (unbegun.has(goal.id) ? hold(goal) : body.resume(goal)),
      cancel: (goal) => void (forget(goal) || body.cancel(goal)),
      adopt: (goal) => (forget(goal), body.adopt(goal)),
      kill: () => (unbegun.clear(), (next = undefined), body.kill()),
      lease: (forMs) => body.lease(forMs),
      greet: () => body.greet?.(),
      land: () => body.land?.(),
      park: () => body.park?.(),
      stand: body.stand?.bind(body),
    };
  }

  private assign(step: string, holder: AgentName | undefined): void {
    const { trainee, assignments } = this.role;
    if (holder !== trainee) this.settle(step);
    else if (
      assignments.some((assignment) => assignment.step.name === writtenName(step) && isTogether(assignment.step))
    )
      this.awaited.set(parentPath(step)!, step);
  }
}
