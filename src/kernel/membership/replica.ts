/**
 * A voter's copy of the ledger. It is a Raft log kept only as its latest state: each record carries the index at
 * which it was written, and a new leader replaces its followers' copies whole, so that nothing needs truncating.
 */
import type { AgentName } from "../../language/model.js";
import type { MessageOf } from "../../protocol/messages.js";
import type { Council, LedgerRecord, PlanRecord } from "../../protocol/records.js";
import type { Context } from "../context.js";
import { Roster } from "./roster.js";

/** Far more entries than any run writes. */
const SALVAGE_LEAP = 2 ** 30;

export class Replica {
  /** The term of the leader that wrote this copy. */
  term = 0;
  index = 0;
  roster: Roster;
  readonly plans = new Map<string, PlanRecord>();

  constructor(
    private readonly context: Context,
    private readonly lost: ReadonlySet<AgentName>,
  ) {
    this.roster = Roster.initial(context.mission, context.timing);
    for (const { term, index, whole, records } of context.recall("ledger")) this.advance(term, index, whole, records);
  }

  /** The voters, less any that an operator has declared lost. */
  get councils(): readonly Council[] {
    const { councils } = this.roster.record;
    if (this.lost.size === 0) return councils;
    return councils.map(({ voters: all, anchor }) => {
      const voters = all.filter((voter) => !this.lost.has(voter));
      return { voters, anchor: this.lost.has(anchor) ? (voters[0] ?? anchor) : anchor };
    });
  }

  /**
   * For a leader that was elected only because voters were declared lost. They may have committed more than this copy
   * holds, so it takes in what this agent was told as a member, and outranks whatever any other member was told.
   */
  salvage(term: number, told: readonly LedgerRecord[]): void {
    for (const record of told) {
      const own = record.kind === "team" ? this.roster.record : this.plans.get(record.id);
      if (record.version > (own?.version ?? 0))
        this.keep(record.kind === "team" ? { ...record, councils: this.roster.record.councils } : record);
    }
    const version = this.index + SALVAGE_LEAP;
    this.write(
      term,
      version,
      true,
      this.all().map((record) => ({ ...record, version })),
    );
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
