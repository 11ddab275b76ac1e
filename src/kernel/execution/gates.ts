/** What a step that is due may still have to wait for, at the moment of starting. */
import type { Facts } from "../beliefs/facts.js";
import { isLaunched, launchNonce } from "../clauses/autonomous.js";
import type { Views } from "../consensus/views.js";
import { deleteWhere, type Context } from "../context.js";
import type { Forgotten } from "../journal.js";
import type { Outbox } from "../transport/outbox.js";
import type { Goals } from "./goals.js";
import type { Duty, GateState } from "./intention.js";
import type { LockClient } from "./lock-client.js";
import type { Rendezvous } from "./rendezvous.js";

export class Gates {
  private readonly launching = new Map<string, number>();

  constructor(
    private readonly context: Context,
    private readonly outbox: Outbox,
    private readonly views: Views,
    private readonly facts: Facts,
    private readonly goals: Goals,
    readonly locks: LockClient,
    readonly rendezvous: Rendezvous,
  ) {}

  onForgetting(gone: Forgotten): void {
    deleteWhere(this.launching, gone.step);
  }

  pass(duty: Duty): GateState {
    const { facts, goals } = this;
    const { path, step, intention } = duty;
    if (step.needs && !goals.attempts.has(path) && facts.judge(step.needs, path, intention.plan.record) !== true) {
      this.locks.release(path);
      return facts.awaits(step.needs) ? "asking" : "shut";
    }
    let state = duty.uses.length > 0 ? this.locks.pass(duty) : "open";
    if (state === "open") state = this.launch(duty);
    if (state === "open") state = this.rendezvous.pass(duty);
    if (state === "open" && (step.needs || step.onlyIf)) facts.release(path);
    return state;
  }

  /** Has the ledger note the start of an autonomous step. */
  private launch({ path, step, role, joint, intention: { plan } }: Duty): GateState {
    const { context, views, goals, outbox } = this;
    if (step.autonomousMs === undefined || joint || goals.attempts.has(path)) return "open";
    const nonce = launchNonce(this.launching.get(path), context.nowMs, views.roster.record.leaseMs);
    this.launching.set(path, nonce);
    if (isLaunched(plan.record, step.name, nonce)) return "open";
    const message = { type: "launch", plan: plan.id, step: step.name, tenure: role.tenure, nonce } as const;
    outbox.ask({ topic: plan.id, slot: `launch ${step.name}`, edition: nonce, message });
    return "asking";
  }
}
