/** The mission's leader writes members' requests into the ledger. Each may come many times, and counts once. */
import { actionOf, parentPath, stepPath } from "../../protocol/paths.js";
import type { PlanBook } from "../establish/plan-book.js";
import type { Office } from "../membership/membership.js";
import { mergeOrder } from "../membership/orders.js";

export function serveRequests({ reign, ledger, orders, publisher }: Office, book: PlanBook): void {
  const { mission, self } = reign.context;
  const abort = (): void => {
    if (!orders.aborted) return;
    book.close(book.get(mission.goal) ?? book.blank(mission.goal, self), "failure", "an operator aborted the mission");
    publisher.release(mission.goal);
  };
  reign.listen(orders.changed, abort);
  abort();

  reign.on("file", ({ orders: filed }) => {
    const { record } = ledger.roster;
    const known = new Map(record.orders.map((order) => [order.id, order]));
    const news = filed.flatMap((order) => mergeOrder(known.get(order.id), order) ?? []);
    for (const order of news) known.set(order.id, order);
    if (news.length > 0) ledger.put({ ...record, orders: [...known.values()] });
  });

  reign.on("enact", ({ draft }, { from }) => {
    if (book.get(draft.plan)?.recipe === undefined && book.leads(from, draft.plan, draft.tenure))
      book.enact(draft, from);
  });

  reign.on("conclude", ({ plan, tenure, outcome, because, atMs }, { from }) => {
    const record = book.open(plan);
    if (record && book.leads(from, plan, tenure)) book.close(record, outcome, because, atMs);
  });

  reign.on("deposit", ({ plan, fact: { step, outcome, atMs, tenure, by } }, { from }) => {
    const record = book.open(plan);
    if (!record || !book.holds(from, plan, step, tenure)) return;
    const launches = record.launches.filter((launch) => launch.step !== step);
    book.put({ ...record, launches, results: [...record.results, { step, outcome, atMs, by }] });
    const child = book.open(stepPath(plan, step));
    if (child) book.close(child, outcome, `${step} has ended`, atMs);
  });

  reign.on("launch", ({ plan, step, tenure, nonce }, { from }) => {
    const record = book.open(plan);
    if (!record || !book.holds(from, plan, step, tenure)) return;
    if (record.launches.some((launch) => launch.step === step && launch.nonce === nonce)) return;
    const others = record.launches.filter((launch) => launch.step !== step);
    book.put({ ...record, launches: [...others, { step, nonce, atMs: reign.context.nowMs }] });
  });

  reign.on("raise", ({ event, atMs }) => {
    const { record } = ledger.roster;
    if (!record.events.some((known) => known.event === event))
      ledger.put({ ...record, events: [...record.events, { event, atMs }] });
  });

  reign.on("alarm", ({ plan }, { from }) => {
    const known = book.get(plan);
    // Seeing the record is how a second perceiver learns that it can stop asking.
    if (known) return void (known.members.includes(from) || book.put({ ...known, members: [...known.members, from] }));
    const record = book.blank(plan, from);
    if (!book.open(record.parent)) return;
    book.put(record);
    const during = parentPath(plan) ?? "";
    const event = plan.slice(during.length + 1, plan.lastIndexOf("!"));
    ledger.announce({ kind: "reacted", action: actionOf(plan), plan, event, during });
  });
}
