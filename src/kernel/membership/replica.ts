/**
 * A voter's copy of the ledger. It is a Raft log kept only as its latest state: each record carries the index at
 * which it was written, and a new leader replaces its followers' copies whole, so that nothing needs truncating.
 */
import type { MessageOf } from "../../protocol/messages.js";
import type { LedgerRecord, PlanRecord } from "../../protocol/records.js";
import type { Context } from "../context.js";
import { Roster } from "./roster.js";

export class Replica {
  /** The term of the leader that wrote this copy. */
  term = 0;
  index = 0;
  roster: Roster;
  readonly plans = new Map<string, PlanRecord>();

  constructor(private readonly context: Context) {
    this.roster = Roster.initial(context.mission, context.timing);
    for (const { term, index, whole, records } of context.recall("ledger")) this.advance(term, index, whole, records);
  }

  all(): LedgerRecord[] {
    return [this.roster.record, ...this.plans.values()];
  }

  /** Whether a candidate with such a copy has everything that this one could have seen committed. */
  coveredBy(term: number, index: number): boolean {
    return term > this.term || (term === this.term && index >= this.index);
  }

  append({ term, base, index, records }: MessageOf<"append">): void {
    const whole = base === 0;
    const follows = term === this.term ? index > this.index && base <= this.index : whole;
    if (follows) this.write(term, index, whole, records);
  }

  write(term: number, index: number, whole: boolean, records: LedgerRecord[]): void {
    this.context.write({ kind: "ledger", term, index, whole, records });
    this.advance(term, index, whole, records);
  }

  keep(record: LedgerRecord): void {
    if (record.kind === "plan") this.plans.set(record.id, record);
    else if (record !== this.roster.record) this.roster = new Roster(this.context.mission, record);
  }

  private advance(term: number, index: number, whole: boolean, records: readonly LedgerRecord[]): void {
    this.term = term;
    this.index = index;
    if (whole) this.plans.clear();
    for (const record of records) this.keep(record);
  }
}
