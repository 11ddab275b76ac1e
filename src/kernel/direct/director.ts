/** Builds the parts that the mission's leader has for one term, and takes each change to those that it concerns. */
import type { LedgerRecord, Sighting } from "../../protocol/records.js";
import type { Beliefs } from "../beliefs/beliefs.js";
import type { Facts } from "../beliefs/facts.js";
import type { Views } from "../consensus/views.js";
import { MissionPlan } from "../establish/mission-plan.js";
import { PlanBook } from "../establish/plan-book.js";
import type { Rounds } from "../establish/rounds.js";
import { Repair } from "../repair/repair.js";
import type { LeaderState } from "../repair/survey.js";
import { Clerk } from "./clerk.js";
import { LockKeeper } from "./lock-keeper.js";
import { Registry } from "./registry.js";
import { SeriesBook } from "./series-book.js";

export class Director {
  private readonly book: PlanBook;
  readonly missionPlan: MissionPlan;
  readonly clerk: Clerk;
  readonly series: SeriesBook;
  readonly locks: LockKeeper;
  readonly registry: Registry;
  readonly repair: Repair;

  constructor(
    leaderState: LeaderState,
    views: Views,
    beliefs: Beliefs,
    facts: Facts,
    rounds: Rounds,
    /** Whether any member has been told to begin the mission. */
    ordered: () => boolean,
  ) {
    const { leaderTerm, ledger, publisher, orders } = leaderState;
    const onWritten = (plan: string): void => this.onPlanWritten(plan);
    const book = (this.book = new PlanBook(leaderTerm.context, ledger, orders, onWritten));
    this.missionPlan = new MissionPlan(leaderTerm, publisher, orders, book, rounds, ordered, onWritten);
    this.clerk = new Clerk(leaderTerm, ledger, book);
    this.series = new SeriesBook(leaderTerm, ledger, book, (claim) => this.locks.file(claim));
    this.locks = new LockKeeper(leaderTerm, ledger, publisher, book, (step) => this.series.formCrew(step));
    this.registry = new Registry(leaderTerm, ledger, book, this.series);
    this.repair = new Repair(leaderState, book, views, beliefs, facts, this.series);
  }

  /** Carries on from the ledger as it stands, and from what this agent has seen itself. */
  begin(seen: Iterable<Sighting>): void {
    this.missionPlan.beginSoon();
    this.missionPlan.recordAnyAbort();
    this.series.begin();
    this.locks.reviewSoon();
    this.registry.begin(seen);
    this.repair.begin();
  }

  onCommitted(records: readonly LedgerRecord[]): void {
    this.locks.onDelivery();
    this.registry.onCommitted(records);
    this.repair.onCommitted(records);
  }

  onMembersChanged(): void {
    this.locks.reviewSoon();
    this.repair.onMembersChanged();
  }

  onRosterChanged(): void {
    this.locks.reviewSoon();
    this.repair.onRosterChanged();
  }

  onProfileChanged(): void {
    this.missionPlan.beginSoon();
    this.repair.onProfileChanged();
  }

  onOrdersChanged(): void {
    this.missionPlan.recordAnyAbort();
    this.repair.reconsider();
  }

  onPlansDropped(ids: readonly string[]): void {
    this.book.reindex();
    this.series.onPlansDropped(ids);
    this.repair.inquiries.onPlansDropped();
  }

  private onPlanWritten(plan: string): void {
    this.locks.reviewSoon();
    this.repair.schedule([plan]);
  }
}
