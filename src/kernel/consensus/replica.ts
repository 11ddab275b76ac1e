/**
 * A voter's copy of the ledger. It is a Raft log kept only as its latest state: each record carries the index at
 * which it was written, and a new leader replaces its followers' copies whole, so that nothing needs truncating.
 */
import type { AgentName } from "../../model/mission.js";
import { restore } from "../../protocol/deltas.js";
import type { MessageOf } from "../../protocol/messages.js";
import { instanceOf, isReaction, isRecurrent, lineage, parentPath } from "../../protocol/paths.js";
import { keyOf, type LedgerRecord } from "../../protocol/records.js";
import type { Context } from "../context.js";
import type { Timer } from "../timers.js";
import { hasQuorum } from "./quorum.js";
import { REMEMBERED_MS, ReplicatedState } from "./replicated-state.js";

export class Replica extends ReplicatedState {
  /** The term of the leader that wrote this copy. */
  term = 0;
  index = 0;
  private readonly timer: Timer;

  constructor(
    context: Context,
    private readonly lost: ReadonlySet<AgentName>,
    /** These plans ended long ago, and nothing can depend on them any more. */
    private readonly onDropped: (plans: readonly string[]) => void,
  ) {
    super(context);
    this.timer = context.timers.create(() => this.prune());
    for (const { term, index, whole, records } of context.recall("ledger")) {
      this.advance(term, index, whole, []);
      for (const record of records) this.recall(record);
    }
  }

  /** Whether those who agree may commit. It takes a quorum of each configuration, or all of its voters that are left. */
  mayCommit(agrees: (voter: AgentName) => boolean): boolean {
    const { councils } = this.roster.record;
    if (this.lost.size === 0) return hasQuorum(councils, agrees);
    return councils.every(
      (config) => hasQuorum([config], agrees) || config.voters.every((voter) => agrees(voter) || this.lost.has(voter)),
    );
  }

  /** Whether a candidate with such a copy has everything that this one could have seen committed. */
  coveredBy(term: number, index: number): boolean {
    return term > this.term || (term === this.term && index >= this.index);
  }

  append({ term, base, index, records }: MessageOf<"append">): void {
    const whole = base === 0;
    const follows = term === this.term ? index > this.index && base <= this.index : whole;
    if (!follows) return;
    const changes = whole ? records : records.filter(({ version }) => version > this.index);
    const latest = new Map<string, LedgerRecord>();
    for (const change of changes) {
      const record = restore(change, latest.get(keyOf(change)) ?? (whole ? undefined : this.copyOf(change)));
      // By R2 this copy has every base, so only a faulty sender gets here.
      if (!record) return;
      latest.set(keyOf(change), record);
    }
    this.write(term, index, whole, [...latest.values()], changes);
  }

  /** `changes` leads from the copy as it was last written to `records`, and is what the journal gets. */
  write(term: number, index: number, whole: boolean, records: LedgerRecord[], changes = records): void {
    this.context.write({ kind: "ledger", term, index, whole, records: changes });
    this.advance(term, index, whole, records);
  }

  override keep(record: LedgerRecord): void {
    super.keep(record);
    if (record.kind === "plan" && isRecurrent(record.id)) this.timer.by(this.context.nowMs + 2 * REMEMBERED_MS);
  }

  private advance(term: number, index: number, whole: boolean, records: readonly LedgerRecord[]): void {
    this.term = term;
    this.index = index;
    if (whole) this.clear();
    for (const record of records) this.keep(record);
  }

  private prune(): void {
    const spent = (path: string): boolean => {
      const instance = instanceOf(path);
      return (
        instance !== undefined &&
        (isReaction(path) || instance <= (this.plans.get(parentPath(path) ?? "")?.series?.retired ?? 0))
      );
    };
    const old = [...this.plans.values()].filter(({ end }) => end && end.atMs + REMEMBERED_MS < this.context.nowMs);
    const paths = old.map(({ id }) => id).filter((id) => lineage(id).some(spent));
    if (paths.length === 0) return;
    this.context.write({ kind: "forgot", paths, steps: [], as: "voter" });
    for (const id of paths) this.plans.delete(id);
    this.onDropped(paths);
  }
}
