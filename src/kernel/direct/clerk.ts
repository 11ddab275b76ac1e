/** The mission's leader writes members' requests into the ledger. Each may come many times, and counts once. */
import { actionOf, stepPath } from "../../protocol/paths.js";
import type { PlanBook } from "../establish/plan-book.js";
import type { LeaderState } from "../membership.js";
import { mergeOrder } from "../orders.js";

export function serveRequests({ leaderTerm, ledger, orders, publisher }: LeaderState, book: PlanBook): void {
  const { mission, self } = leaderTerm.context;
  const abort = (): void => {
    if (!orders.aborted) return;
    const end = {
      outcome: "failure",
      because: "an operator aborted the mission",
      atMs: leaderTerm.context.nowMs,
    } as const;
    book.finish(book.get(mission.goal) ?? book.blank(mission.goal, self), end);
    publisher.release(mission.goal);
  };
  leaderTerm.listen(orders.changed, abort);
  abort();

  leaderTerm.on("file", ({ orders: filed }) => {
    const { record } = ledger.roster;
    const known = new Map(record.orders.map((order) => [order.id, order]));
    const news = filed.flatMap((order) => mergeOrder(known.get(order.id), order) ?? []);
    for (const order of news) known.set(order.id, order);
    if (news.length > 0) ledger.put({ ...record, orders: [...known.values()] });
  });

  leaderTerm.on("close", () => {
    const { record } = ledger.roster;
    if (!record.closed && !record.recruits) ledger.put({ ...record, closed: true });
  });

  leaderTerm.on("enact", ({ draft }, { from }) => {
    if (!book.leads(from, draft.plan, draft.tenure)) return;
    const known = book.get(draft.plan);
    // Its holder has forgotten a plan that ended long ago, without having been free to report it.
    if (known?.end) return void (known.version > ledger.commitIndex || book.put(known));
    if (known?.recipe === undefined) book.enact(draft, from);
  });

  leaderTerm.on("conclude", ({ plan, tenure, end }, { from }) => {
    const record = book.open(plan);
    if (record && book.leads(from, plan, tenure)) book.close(record, end);
  });

  leaderTerm.on("deposit", ({ plan, finding: { tenure, ...result } }, { from }) => {
    const record = book.open(plan);
    const path = stepPath(plan, result.step);
    if (!record || !book.holds(from, path, tenure)) return;
    const launches = record.launches.filter(({ step }) => step !== result.step);
    book.put({ ...record, launches, results: [...record.results, result] });
    const child = book.open(path);
    if (child)
      book.close(child, { outcome: result.outcome, because: `${actionOf(path)} has ended`, atMs: result.atMs });
  });

  leaderTerm.on("launch", ({ plan, step, tenure, nonce }, { from }) => {
    const record = book.open(plan);
    if (!record || !book.holds(from, stepPath(plan, step), tenure)) return;
    if (record.launches.some((launch) => launch.step === step && launch.nonce === nonce)) return;
    const others = record.launches.filter((launch) => launch.step !== step);
    book.put({ ...record, launches: [...others, { step, nonce, atMs: leaderTerm.context.nowMs }] });
  });
}
