/** The mission's leader writes members' requests into the ledger. Each may come many times, and counts once. */
import type { AgentName } from "../../model/mission.js";
import type { MessageOf } from "../../protocol/messages.js";
import { actionOf, stepPath } from "../../protocol/paths.js";
import { isLaunched } from "../clauses/autonomous.js";
import { mergeOrder } from "../commands.js";
import type { LeaderTerm } from "../consensus/leader-term.js";
import type { Ledger } from "../consensus/ledger.js";
import type { PlanStore } from "./plan-store.js";

export class Requests {
  constructor(
    private readonly leaderTerm: LeaderTerm,
    private readonly ledger: Ledger,
    private readonly store: PlanStore,
  ) {}

  handleFile({ orders: filed }: MessageOf<"file">): void {
    const { ledger } = this;
    const { record } = ledger.roster;
    const known = new Map(record.orders.map((order) => [order.id, order]));
    const news = filed.flatMap((order) => mergeOrder(known.get(order.id), order) ?? []);
    for (const order of news) known.set(order.id, order);
    if (news.length > 0) ledger.put({ ...record, orders: [...known.values()] });
  }

  handleClose(): void {
    const { ledger } = this;
    const { record } = ledger.roster;
    if (!record.closed && !record.recruits) ledger.put({ ...record, closed: true });
  }

  handleEnact({ draft }: MessageOf<"enact">, from: AgentName): void {
    const { store } = this;
    if (!store.leads(from, draft.plan, draft.tenure)) return;
    const known = store.get(draft.plan);
    // Its holder has forgotten a plan that ended long ago, without having been free to report it.
    if (known?.end) return void (known.version > this.ledger.commitIndex || store.put(known));
    if (known?.recipe === undefined) store.enact(draft, from);
  }

  handleConclude({ plan, tenure, end }: MessageOf<"conclude">, from: AgentName): void {
    const { store } = this;
    const record = store.open(plan);
    if (record && store.leads(from, plan, tenure)) store.close(record, end);
  }

  handleDeposit({ plan, finding: { tenure, ...result } }: MessageOf<"deposit">, from: AgentName): void {
    const { store } = this;
    const record = store.open(plan);
    const path = stepPath(plan, result.step);
    if (!record || !store.holds(from, path, tenure)) return;
    const launches = record.launches.filter(({ step }) => step !== result.step);
    store.put({ ...record, launches, results: [...record.results, result] });
    const child = store.open(path);
    if (child)
      store.close(child, { outcome: result.outcome, because: `${actionOf(path)} has ended`, atMs: result.atMs });
  }

  handleLaunch({ plan, step, tenure, nonce }: MessageOf<"launch">, from: AgentName): void {
    const { store } = this;
    const record = store.open(plan);
    if (!record || !store.holds(from, stepPath(plan, step), tenure) || isLaunched(record, step, nonce)) return;
    const others = record.launches.filter((launch) => launch.step !== step);
    store.put({ ...record, launches: [...others, { step, nonce, atMs: this.leaderTerm.context.nowMs }] });
  }
}
