/** Builds the parts that the mission's leader has for one term, and takes each change to those that it concerns. */
import type { LedgerRecord, Sighting } from "../../protocol/records.js";
import type { Beliefs } from "../beliefs/beliefs.js";
import type { Facts } from "../beliefs/facts.js";
import type { Commands } from "../commands.js";
import type { Leader } from "../consensus/consensus.js";
import type { Views } from "../consensus/views.js";
import type { LeaderLeases } from "../leases/leases.js";
import type { Rounds } from "../planning/rounds.js";
import { LockManager } from "./lock-manager.js";
import { MissionPlan } from "./mission-plan.js";
import { PlanStore } from "./plan-store.js";
import { Repair } from "./repair/repair.js";
import { Requests } from "./requests.js";
import { SeriesManager } from "./series-manager.js";
import { Sightings } from "./sightings.js";

export class Coordinator {
  private readonly store: PlanStore;
  readonly missionPlan: MissionPlan;
  readonly requests: Requests;
  readonly series: SeriesManager;
  readonly locks: LockManager;
  readonly sightings: Sightings;
  readonly repair: Repair;

  constructor(
    { leaderTerm, ledger, publisher }: Leader,
    { detector, leaseGranter }: LeaderLeases,
    commands: Commands,
    views: Views,
    beliefs: Beliefs,
    facts: Facts,
    rounds: Rounds,
    /** Whether any member has been told to begin the mission. */
    ordered: () => boolean,
  ) {
    const onWritten = (plan: string): void => this.onPlanWritten(plan);
    const store = (this.store = new PlanStore(leaderTerm.context, ledger, commands, onWritten));
    this.missionPlan = new MissionPlan(leaderTerm, publisher, commands, store, rounds, ordered, onWritten);
    this.requests = new Requests(leaderTerm, ledger, store);
    this.series = new SeriesManager(leaderTerm, ledger, store, (claim) => this.locks.file(claim));
    this.locks = new LockManager(leaderTerm, ledger, publisher, store, (step) => this.series.formCrew(step));
    this.sightings = new Sightings(leaderTerm, ledger, store, this.series);
    this.repair = new Repair(
      leaderTerm,
      ledger,
      publisher,
      detector,
      leaseGranter,
      commands,
      store,
      views,
      beliefs,
      facts,
      this.series,
    );
  }

  /** Carries on from the ledger as it stands, and from what this agent has seen itself. */
  begin(seen: Iterable<Sighting>): void {
    this.missionPlan.beginSoon();
    this.missionPlan.recordAnyAbort();
    this.series.begin();
    this.locks.reviewSoon();
    this.sightings.begin(seen);
    this.repair.begin();
  }

  onCommitted(records: readonly LedgerRecord[]): void {
    this.locks.onDelivery();
    this.sightings.onCommitted(records);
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

  onCommandsChanged(): void {
    this.missionPlan.recordAnyAbort();
    this.repair.reconsider();
  }

  onPlansDropped(ids: readonly string[]): void {
    this.store.reindex();
    this.series.onPlansDropped(ids);
    this.repair.inquiries.onPlansDropped();
  }

  private onPlanWritten(plan: string): void {
    this.locks.reviewSoon();
    this.repair.schedule([plan]);
  }
}
