/** The leader asks every member of a plan what it knows of the fenced roles, so that no known result is lost. */
import type { AgentName } from "../../language/model.js";
import type { MessageOf } from "../../protocol/messages.js";
import { CLOCK_MARGIN } from "../context.js";
import type { Office } from "../membership/membership.js";
import { audienceOf } from "../membership/publisher.js";
import { REIGN } from "../membership/reign.js";
import type { Plan } from "../plan.js";

export type Testimony = MessageOf<"testimony"> & { readonly heardMs: number };

export class Inquiries {
  private readonly inquiries = new Map<
    string,
    { readonly version: number; readonly testimonies: Map<AgentName, Testimony> }
  >();

  constructor(
    private readonly office: Office,
    complete: (plan: string) => void,
  ) {
    const { reign } = office;
    reign.on("testimony", (testimony, { from }) => {
      const { plan, version } = testimony;
      const inquiry = this.inquiries.get(plan);
      if (inquiry?.version !== version || inquiry.testimonies.has(from)) return;
      inquiry.testimonies.set(from, { ...testimony, heardMs: reign.context.nowMs });
      reign.outbox.answered(REIGN, `inquiry ${plan}`, from);
      if (reign.outbox.awaited(REIGN, `inquiry ${plan}`).every((agent) => !office.ledger.roster.has(agent)))
        complete(plan);
    });
  }

  /** From the plan's latest inquiry. */
  testimonies(plan: string): ReadonlyMap<AgentName, Testimony> {
    return this.inquiries.get(plan)?.testimonies ?? new Map();
  }

  /** When the fenced roles can be given out: all have testified and their vehicles have stopped. Infinity until known. */
  pursue({ id, record }: Plan): number {
    const { reign, ledger } = this.office;
    const fenced = record.roles.filter(({ state }) => state === "fenced");
    const version = fenced.reduce((latest, { moved }) => Math.max(latest, moved?.version ?? 0), 0);
    if (version > (ledger.firm?.index ?? 0)) return Infinity;
    if (this.inquiries.get(id)?.version !== version) this.inquiries.set(id, { version, testimonies: new Map() });
    const testimonies = this.testimonies(id);
    const silent = audienceOf(record, ledger.roster).filter((agent) => !testimonies.has(agent));
    const post = { topic: REIGN, slot: `inquiry ${id}`, edition: version, purpose: "plan" } as const;
    reign.outbox.tell(silent, { ...post, message: { type: "inquiry", plan: id, version } });
    if (silent.length > 0) return Infinity;
    const lastWorkMs = fenced.map(({ holder, moved }) => testimonies.get(holder ?? "")?.heardMs ?? moved?.atMs ?? 0);
    return lastWorkMs.reduce((a, b) => Math.max(a, b)) + reign.context.timing.stoppingMs * CLOCK_MARGIN;
  }

  adjourn(plan: string): void {
    this.office.reign.outbox.withdraw(REIGN, `inquiry ${plan}`);
  }

  forget(plan: string): void {
    this.adjourn(plan);
    this.inquiries.delete(plan);
  }
}
