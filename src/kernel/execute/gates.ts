/** What a step that is due may still have to wait for, at the moment of starting. */
import { deleteWhere, Signal } from "../context.js";
import { Claims } from "./claims.js";
import type { Faculties } from "./faculties.js";
import type { Duty } from "./intention.js";
import type { Intentions } from "./intentions.js";
import { Rendezvous } from "./rendezvous.js";

/** `asking`: the answer is on its way, so the body is kept free. `shut`: the body may do something else meanwhile. */
export type Passage = "open" | "asking" | "shut";

export class Gates {
  /** A gate may have opened. */
  readonly changed = new Signal();
  readonly claims: Claims;
  readonly rendezvous: Rendezvous;
  private readonly launching = new Map<string, number>();

  constructor(
    private readonly faculties: Faculties,
    intentions: Intentions,
  ) {
    const { facts, views } = faculties;
    const change = (): void => this.changed.emit();
    this.claims = new Claims(faculties, intentions, change);
    this.rendezvous = new Rendezvous(faculties, intentions, change);
    facts.changed.listen(change);
    intentions.discharged.listen(({ path }) => facts.release(path));
    views.forgetting.listen((gone) => deleteWhere(this.launching, gone.step));
  }

  pass(duty: Duty): Passage {
    const { facts, goals } = this.faculties;
    const { path, step, intention } = duty;
    if (step.needs && !goals.attempts.has(path) && facts.judge(step.needs, path, intention.plan.record) !== true) {
      this.claims.forgo(path);
      return facts.awaits(step.needs) ? "asking" : "shut";
    }
    let passage = duty.uses.length > 0 ? this.claims.pass(duty) : "open";
    if (passage === "open") passage = this.launch(duty);
    if (passage === "open") passage = this.rendezvous.pass(duty);
    if (passage === "open" && (step.needs || step.onlyIf)) facts.release(path);
    return passage;
  }

  /** An autonomous step starts only soon after the ledger has noted it, so that the team knows how long to wait. */
  private launch({ path, step, role, joint, intention: { plan } }: Duty): Passage {
    const { context, views, goals, outbox } = this.faculties;
    if (step.autonomousMs === undefined || joint || goals.attempts.has(path)) return "open";
    const { nowMs } = context;
    if (nowMs >= (this.launching.get(path) ?? -Infinity) + views.roster.record.leaseMs) this.launching.set(path, nowMs);
    const nonce = this.launching.get(path) ?? nowMs;
    if (plan.record.launches.some((launch) => launch.step === step.name && launch.nonce === nonce)) return "open";
    const message = { type: "launch", plan: plan.id, step: step.name, tenure: role.tenure, nonce } as const;
    outbox.ask({ topic: plan.id, slot: `launch ${step.name}`, edition: nonce, message, purpose: "plan" });
    return "asking";
  }
}
