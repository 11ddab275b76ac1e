/** Sends each committed record to the agents that it concerns. */
import type { AgentName } from "../../language/model.js";
import type { LedgerRecord, PlanRecord } from "../../protocol/records.js";
import type { Ledger } from "./ledger.js";
import { REIGN, type Reign } from "./reign.js";
import type { Roster } from "./roster.js";

export const audienceOf = (plan: PlanRecord, roster: Roster): readonly AgentName[] =>
  plan.parent === undefined ? roster.members : plan.members.filter((agent) => roster.has(agent));

export class Publisher {
  /** A plan that went to the voters together with its proposal, and that nobody is told of until all accept. */
  private held: string | undefined;
  /** The version of that plan that was accepted. */
  private agreedVersion = 0;

  constructor(
    private readonly reign: Reign,
    private readonly ledger: Ledger,
  ) {
    reign.listen(ledger.committed, (records) => {
      // The first team record says no more than everybody assumes, and the welcome brings it.
      for (const record of records) if (record.version > 1 || record.kind === "plan") this.publish(record);
    });
  }

  withholds(plan: string): boolean {
    return this.held === plan;
  }

  withhold(plan: string): void {
    this.held = plan;
  }

  release(plan: string): void {
    if (this.held !== plan) return;
    this.held = undefined;
    this.agreedVersion = this.ledger.plans.get(plan)?.version ?? 0;
    const record = this.ledger.firm?.plans.get(plan);
    if (record) this.publish(record);
  }

  /** What an agent that has everything `through` a version lacks, and how far that will bring it. */
  catchUp(agent: AgentName, through: number): { records: LedgerRecord[]; through: number } {
    const { firm } = this.ledger;
    if (!firm) return { records: [], through };
    const news = [firm.roster.record, ...firm.plans.values()].filter((record) => record.version > through);
    const records = news.filter(
      (record) => record.kind === "team" || record.parent === undefined || record.members.includes(agent),
    );
    const secret = records.find((record) => this.secret(record));
    return {
      records: records.filter((record) => record !== secret),
      through: secret ? secret.version - 1 : firm.index,
    };
  }

  /** A draft that was vetoed stays secret for good, although the ledger may commit it before its replacement. */
  private secret(record: LedgerRecord): boolean {
    if (record.kind === "team") return false;
    return record.id === this.held || (record.parent === undefined && record.version < this.agreedVersion);
  }

  private publish(record: LedgerRecord): void {
    const roster = this.ledger.firm?.roster;
    if (!roster || this.secret(record)) return;
    const [to, key] = record.kind === "team" ? [roster.members, ""] : [audienceOf(record, roster), record.id];
    const message = { type: "view", record } as const;
    this.reign.outbox.tell(to, {
      topic: REIGN,
      slot: `view ${key}`,
      edition: record.version,
      message,
      purpose: "plan",
    });
  }
}
