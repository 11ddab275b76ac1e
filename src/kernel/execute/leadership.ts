/** This agent's duties as the leader of a plan: establishing it, blowing its whistle, and asking for it to be ended. */
import type { MessageOf } from "../../protocol/messages.js";
import { actionOf, isReaction, lineage, parentPath } from "../../protocol/paths.js";
import type { PlanRecord } from "../../protocol/records.js";
import type { Verdict } from "../../protocol/trace.js";
import type { Beliefs, Group } from "../beliefs/beliefs.js";
import { Signal, type Context } from "../context.js";
import type { Rounds } from "../establish/rounds.js";
import type { Outbox } from "../link/outbox.js";
import type { Orders } from "../membership/orders.js";
import type { Views } from "../membership/views.js";
import { cookbookOf } from "../shape.js";
import type { Duty } from "./intention.js";
import type { Knowledge } from "./knowledge.js";

export class Leadership {
  /** No recipe is known for this joint step. */
  readonly hopeless = new Signal<[step: string]>();
  /** Sub-plans whose steps have an outcome, until they are seen to be closed. */
  private readonly closing = new Map<string, MessageOf<"conclude">>();

  constructor(
    private readonly context: Context,
    private readonly outbox: Outbox,
    private readonly views: Views,
    private readonly beliefs: Beliefs,
    private readonly knowledge: Knowledge,
    private readonly rounds: Rounds,
    private readonly orders: Orders,
  ) {
    orders.changed.listen(() => this.startMission(views.plans.get(context.mission.goal)));
  }

  /** Establishes a joint step's plan ahead of need, unless it lies within itself, which could go on for ever. */
  prepare(duty: Duty): void {
    const recursive = lineage(duty.intention.plan.id).some((path) => actionOf(path) === duty.step.name);
    if (!recursive) this.establish(duty);
  }

  /** The joint step's start condition holds. */
  launch(duty: Duty): void {
    const record = this.views.plans.get(duty.path);
    if (record) this.whistle(record);
    else this.establish(duty);
  }

  relinquish(step: string): void {
    this.rounds.drop(step);
  }

  close(request: MessageOf<"conclude">): void {
    this.rounds.drop(request.plan);
    this.closing.set(request.plan, request);
    this.pursueClosing(request.plan);
  }

  /** The verdict of a plan that is nobody's step: the mission's, or a reaction's. */
  pronounce(plan: string, result: Verdict, because: string): void {
    this.context.trace({ kind: "concluded", action: actionOf(plan), step: plan, result, because });
    const message = { type: "conclude", plan, tenure: 0, outcome: result, because, atMs: this.context.nowMs } as const;
    this.outbox.ask({ topic: plan, slot: "verdict", message, purpose: "plan" });
  }

  /** Does what the plan's record, as it now stands, asks of this agent. */
  preside(record: PlanRecord): void {
    const { id, leader, recipe, end, parent } = record;
    const leading = leader === this.context.self && !end;
    this.pursueClosing(id);
    if (parent !== undefined && (recipe !== undefined || !leading)) this.rounds.drop(id);
    if (parent === undefined) this.startMission(record);
    if (!leading) return;
    if (recipe === undefined) {
      return this.rounds.begin(id, {
        tenure: 0,
        ask: this.likely(actionOf(id)),
        agreed: (draft) =>
          draft ? this.rounds.submit(draft) : this.pronounce(id, "failure", "nobody knows a recipe for it"),
      });
    }
    if (isReaction(id)) this.whistle(record);
    this.repeatWhistle(record);
  }

  private establish({ path, role }: Duty): void {
    if (this.views.plans.has(path)) return;
    this.rounds.begin(path, {
      tenure: role.tenure,
      ask: role.team,
      agreed: (draft) => (draft ? this.rounds.submit(draft) : this.context.soon(() => this.hopeless.emit(path))),
    });
  }

  /** Where a person gives the start, that is the whistle for whoever hears it, which saves a leg. */
  private startMission(record: PlanRecord | undefined): void {
    if (record && this.orders.started) this.whistle(record, this.context.attended);
  }

  private whistle(record: PlanRecord, anybody = false): void {
    const { id, leader, end } = record;
    if ((leader !== this.context.self && !anybody) || end || this.knowledge.whistles.has(id)) return;
    this.context.trace({ kind: "whistle", action: actionOf(id), plan: id });
    this.knowledge.whistle(id, this.context.nowMs);
    this.repeatWhistle(record);
  }

  private repeatWhistle(record: PlanRecord | undefined): void {
    const atMs = record && this.knowledge.whistles.get(record.id);
    if (!record || atMs === undefined || record.leader !== this.context.self || record.end) return;
    const message = { type: "whistle", plan: record.id, atMs } as const;
    // Those who are away are told when they are back.
    this.outbox.tell(record.parent === undefined ? this.views.roster.everyone : record.members, {
      topic: record.id,
      slot: "whistle",
      message,
      purpose: "plan",
    });
  }

  private pursueClosing(plan: string): void {
    const [request, record] = [this.closing.get(plan), this.views.plans.get(plan)];
    if (!request || !record) return;
    const post = { topic: parentPath(plan) ?? "", slot: `close ${plan}`, edition: request.tenure };
    if (!record.end && record.leader === this.context.self)
      return this.outbox.ask({ ...post, message: request, purpose: "plan" });
    this.outbox.withdraw(post.topic, post.slot);
    if (record.end) this.closing.delete(plan);
  }

  /** A believed group that is all here, or else everybody who is believed able to help. */
  private likely(action: string): Group {
    const { roster } = this.views;
    const singles = [...this.beliefs.able(action)];
    const group = this.beliefs.groupsFor(action).find((agents) => agents.every((agent) => roster.has(agent)));
    if (group && singles.length === 0) return group;
    return [
      ...new Set([...cookbookOf(this.context.mission).scope(action)].flatMap((each) => [...this.beliefs.able(each)])),
    ];
  }
}
