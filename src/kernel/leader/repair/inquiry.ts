/**
 * The leader asks every member of a plan what it knows of the fenced roles, so that no known result is lost. For a
 * series it also asks those who could take an instance where they are.
 */
import type { AgentName } from "../../../model/mission.js";
import type { MessageOf } from "../../../protocol/messages.js";
import { LEADER_TOPIC, type LeaderTerm } from "../../consensus/leader-term.js";
import type { Ledger } from "../../consensus/ledger.js";
import { audienceOf } from "../../consensus/publisher.js";
import { CLOCK_MARGIN, deleteWhere } from "../../context.js";
import type { Plan } from "../../plan.js";

export type InquiryReply = MessageOf<"testimony"> & { readonly heardMs: number };

const slotsOf = (plan: string): [members: string, outsiders: string] => [`inquiry ${plan}`, `tender ${plan}`];

export class Inquiries {
  private readonly inquiries = new Map<
    string,
    { readonly version: number; readonly replies: Map<AgentName, InquiryReply> }
  >();

  constructor(
    private readonly leaderTerm: LeaderTerm,
    private readonly ledger: Ledger,
    private readonly complete: (plan: string) => void,
  ) {}

  handleReply(reply: MessageOf<"testimony">, from: AgentName): void {
    const { leaderTerm } = this;
    const { plan, version } = reply;
    const inquiry = this.inquiries.get(plan);
    if (inquiry?.version !== version || inquiry.replies.has(from)) return;
    inquiry.replies.set(from, { ...reply, heardMs: leaderTerm.context.nowMs });
    for (const slot of slotsOf(plan)) leaderTerm.outbox.answered(LEADER_TOPIC, slot, from);
    if (!slotsOf(plan).some((slot) => leaderTerm.outbox.pending(LEADER_TOPIC, slot))) this.complete(plan);
  }

  onPlansDropped(): void {
    deleteWhere(this.inquiries, (id) => !this.ledger.plans.has(id));
  }

  /** From the plan's latest inquiry. */
  replies(plan: string): ReadonlyMap<AgentName, InquiryReply> {
    return this.inquiries.get(plan)?.replies ?? new Map();
  }

  /** When the roles can be given out: all have replied and fenced vehicles have stopped. Infinity until known. */
  pursue({ id, record }: Plan, bidders: readonly AgentName[]): number {
    const { leaderTerm, ledger } = this;
    const fenced = record.roles.filter(({ state }) => state === "fenced");
    const open = record.roles.filter(({ state }) => state === "fenced" || state === "vacant");
    const version = open.reduce((latest, { moved }) => Math.max(latest, moved?.version ?? 0), 0);
    if (fenced.length > 0 && version > ledger.commitIndex) return Infinity;
    if (this.inquiries.get(id)?.version !== version) this.inquiries.set(id, { version, replies: new Map() });
    const replies = this.replies(id);
    const members = new Set(fenced.length > 0 ? audienceOf(record, ledger.roster) : []);
    const silent = [[...members], bidders.filter((agent) => !members.has(agent))].map((agents) =>
      agents.filter((agent) => !replies.has(agent)),
    );
    slotsOf(id).forEach((slot, index) => {
      const message = { type: "inquiry", plan: id, version, member: index === 0 } as const;
      leaderTerm.outbox.tell(silent[index] ?? [], { topic: LEADER_TOPIC, slot, edition: version, message });
    });
    if (silent.some(({ length }) => length > 0)) return Infinity;
    const lastWorkMs = fenced.map(({ holder, moved }) => replies.get(holder ?? "")?.heardMs ?? moved?.atMs ?? 0);
    return lastWorkMs.reduce((a, b) => Math.max(a, b), -Infinity) + leaderTerm.context.timing.stoppingMs * CLOCK_MARGIN;
  }

  forget(plan: string): void {
    for (const slot of slotsOf(plan)) this.leaderTerm.outbox.withdraw(LEADER_TOPIC, slot);
    this.inquiries.delete(plan);
  }
}
