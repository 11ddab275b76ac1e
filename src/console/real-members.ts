/** Real programs and people in the embedded world, where every vehicle is simulated. */
import { merge, type Observable, Subject, Subscription } from "rxjs";
import type { Body, Clock } from "../agent/ports.js";
import { TrackedBody } from "../agent/tracked-body.js";
import type { Report } from "../kernel/io.js";
import type { PersonBody } from "../members/person.js";
import type { AgentName } from "../model/mission.js";
import type { TraceEvent } from "../protocol/trace.js";
import type { SimulatedBody } from "../sim/run.js";

/** Their leases are in real time, and the simulation's clock stands still whenever this process falls behind. */
const LAG_MS = 5000;

export interface RealMember {
  readonly body: Body & { readonly monitors$: Observable<Report> } & Partial<Pick<PersonBody, "conclude" | "reset">>;
  /** Sees its agent's trace. */
  note(event: TraceEvent): void;
}

/** They outlive a run. */
export class RealMembers {
  private run = new Subscription();

  constructor(private readonly members: ReadonlyMap<AgentName, RealMember>) {}

  /** Its body for one run, on that run's clock. Nothing for an agent that is simulated. */
  body(agent: AgentName, clock: Clock): SimulatedBody | undefined {
    const member = this.members.get(agent);
    if (!member) return undefined;
    const [body, reports$] = [new TrackedBody(member.body), new Subject<Report>()];
    const pass = (report: Report) => clock.at(clock.now(), () => reports$.next(report));
    let incarnation: Subscription | undefined;
    const kill = () => (incarnation?.unsubscribe(), void body.release());
    this.run.add(kill);
    return {
      reports$,
      start: (goal) => body.start(goal),
      suspend: (goal) => body.suspend(goal),
      resume: (goal) => body.resume(goal),
      cancel: (goal) => body.cancel(goal),
      // A new incarnation asks before it is greeted, and so before anything listens.
      adopt: (goal) => void clock.at(clock.now(), () => body.adopt(goal)),
      lease: (forMs) => body.lease(forMs + LAG_MS),
      stand: body.stand,
      kill,
      greet: () => {
        incarnation?.unsubscribe();
        incarnation = merge(body.reports$, member.body.monitors$).subscribe(pass);
      },
    };
  }

  note(event: TraceEvent): void {
    this.members.get(event.agent)?.note(event);
  }

  beginRun(): void {
    for (const { body } of this.members.values()) body.reset?.();
  }

  /** Tells the people whose agents have learned no verdict. */
  conclude(isAborted: boolean): void {
    for (const { body } of this.members.values()) body.conclude?.(isAborted ? "aborted" : "undecided");
  }

  endRun(): void {
    this.run.unsubscribe();
    this.run = new Subscription();
  }
}
