/** This agent's copies of committed records: the team's, and those of the plans that it has a part in. */
import type { LedgerRecord, PlanRecord } from "../../protocol/records.js";
import { Signal, type Context } from "../context.js";
import type { Link } from "../link/link.js";
import { Roster } from "./roster.js";

export class Views {
  roster: Roster;
  readonly plans = new Map<string, PlanRecord>();
  readonly rosterChanged = new Signal();
  readonly planChanged = new Signal<[record: PlanRecord, before: PlanRecord | undefined]>();

  constructor(
    private readonly context: Context,
    link: Link,
  ) {
    this.roster = Roster.initial(context.mission, context.timing);
    for (const { record } of context.recall("view")) this.keep(record);
    link.on("view", ({ record }) => this.accept([record]));
  }

  /** Keeps them all before anybody hears of one, so that none is acted on without the others. */
  accept(records: readonly LedgerRecord[]): void {
    const news = records.flatMap((record) => {
      const before = record.kind === "plan" ? this.plans.get(record.id) : undefined;
      if (record.version <= (record.kind === "team" ? this.roster.version : (before?.version ?? 0))) return [];
      this.context.write({ kind: "view", record });
      this.keep(record);
      return [{ record, before }];
    });
    for (const { record, before } of news) {
      if (record.kind === "team") this.rosterChanged.emit();
      else this.planChanged.emit(record, before);
    }
  }

  private keep(record: LedgerRecord): void {
    if (record.kind === "team") this.roster = new Roster(this.context.mission, record);
    else this.plans.set(record.id, record);
  }
}
