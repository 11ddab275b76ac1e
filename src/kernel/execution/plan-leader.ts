/** What this agent does as the leader of a plan: establishing it, blowing its whistle, and asking for it to be ended. */
import type { Values } from "../../model/value.js";
import type { MessageOf } from "../../protocol/messages.js";
import { actionOf, isReaction, parentPath, recursionsOf } from "../../protocol/paths.js";
import type { End, PlanRecord } from "../../protocol/records.js";
import type { Beliefs, Group } from "../beliefs/beliefs.js";
import { listIn } from "../clauses/series.js";
import type { Commands } from "../commands.js";
import type { Views } from "../consensus/views.js";
import { type Context, deleteWhere } from "../context.js";
import type { Forgotten } from "../journal.js";
import { concluded, type Conclusion, planOf } from "../plan.js";
import { noRecipeFor, type Rounds } from "../planning/rounds.js";
import { recipeIndexOf } from "../recipe-index.js";
import type { Outbox } from "../transport/outbox.js";
import type { Duty } from "./intention.js";
import type { Knowledge } from "./knowledge.js";
import type { Verdicts } from "./verdicts.js";

export class PlanLeader {
  /** Sub-plans whose steps have an outcome, until they are seen to be closing. */
  private readonly closing = new Map<string, MessageOf<"conclude">>();

  constructor(
    private readonly context: Context,
    private readonly outbox: Outbox,
    private readonly views: Views,
    private readonly commands: Commands,
    private readonly beliefs: Beliefs,
    private readonly rounds: Rounds,
    private readonly knowledge: Knowledge,
    private readonly verdicts: Verdicts,
    /** No recipe is known for this joint step. */
    private readonly onNoRecipe: (step: string) => void,
  ) {}

  onCommandsChanged(): void {
    const { context, views } = this;
    this.startMission(views.plans.get(context.mission.goal));
  }

  onRosterChanged(): void {
    const { context, views } = this;
    const record = views.roster.record.recruits && views.plans.get(context.mission.goal);
    if (record) this.repeatWhistle(record);
  }

  onForgetting(gone: Forgotten): void {
    deleteWhere(this.closing, gone.plan);
  }

  /** Establishes a joint step's plan ahead of need, unless that could go on for ever or its recipe depends on facts. */
  prepare(duty: Duty): void {
    const guarded = recipeIndexOf(this.context.mission)
      .recipesFor(duty.step.action)
      .some(({ onlyIf }) => onlyIf);
    // There may be very many instances, each about to be due anyway, and an urgent plan holds its members from the first.
    if (!guarded && !duty.role.instance && !duty.step.urgency && recursionsOf(duty.path) === 0) this.ready(duty);
  }

  /** Whether the joint step has its plan. If not, one is on its way. */
  ready(duty: Duty): boolean {
    const { views, rounds, knowledge, context } = this;
    const { path, role, step, standing, intention } = duty;
    if (step.series || views.plans.has(path)) return true;
    rounds.begin(path, {
      token: role.tenure,
      ask: role.team,
      terms: standing.terms,
      args: knowledge.values(intention.plan, step.args, role.instance?.bound),
      agreed: (draft) => (draft ? rounds.submit(draft) : context.soon(() => this.onNoRecipe(path))),
    });
    return false;
  }

  /** The joint step is due. */
  launch(duty: Duty): void {
    const { context, views, outbox, knowledge } = this;
    const { path, step, role, args = {}, until, intention } = duty;
    const record = views.plans.get(path);
    if (record?.series && !record.series.sealed && until?.value !== undefined) this.verdicts.extend(path, 0, true);
    if (record && (record.args || !planOf(context.mission, record)?.graph.cleanup.length))
      return this.whistle(record, duty.args);
    const { series } = step;
    const written = listIn(series);
    const over = written && knowledge.value(intention.plan, written, role.instance?.bound);
    const list =
      series?.kind === "each" && over !== undefined
        ? [over].flat().map((value) => ({ bound: { [series.variable]: value } }))
        : undefined;
    const message = { type: "open", plan: path, tenure: role.tenure, args, list } as const;
    outbox.ask({ topic: intention.plan.id, slot: `open ${path}`, edition: role.tenure, message });
  }

  relinquish(step: string): void {
    this.rounds.drop(step);
  }

  close({ path: plan, role, intention }: Duty, end: End): void {
    this.rounds.drop(plan);
    this.outbox.withdraw(intention.plan.id, `open ${plan}`);
    this.closing.set(plan, { type: "conclude", plan, tenure: role.tenure, end });
    this.pursueClosing(plan);
  }

  /** The outcome of a plan that is nobody's step: the mission's, or a reaction's. */
  requestVerdict(plan: string, conclusion: Conclusion): void {
    const { context, outbox } = this;
    // A mission that has become irrelevant has not been achieved.
    const outcome = conclusion.outcome === "unneeded" && !isReaction(plan) ? "failure" : conclusion.outcome;
    const end = { ...conclusion, outcome, atMs: context.nowMs } as const;
    context.trace(concluded(plan, end));
    const message = { type: "conclude", plan, tenure: 0, end } as const;
    outbox.ask({ topic: plan, slot: "verdict", message });
  }

  /** Does what the plan's record, as it now stands, asks of this agent. */
  reconcile(record: PlanRecord): void {
    const { context, rounds, outbox } = this;
    const { id, leader, recipe, series, end, parent, args } = record;
    const leading = leader === context.self && !end;
    this.pursueClosing(id);
    if (parent === undefined) this.startMission(record);
    else if (recipe !== undefined || !leading) rounds.drop(id);
    if (args || end) outbox.withdraw(parentPath(id) ?? "", `open ${id}`);
    if (!leading) return;
    if (recipe === undefined && !series) {
      return rounds.begin(id, {
        token: 0,
        ask: this.likely(actionOf(id)),
        args,
        agreed: (draft) =>
          draft ? rounds.submit(draft) : this.requestVerdict(id, { outcome: "failure", because: noRecipeFor(id) }),
      });
    }
    if (args) this.whistle(record, args);
    this.repeatWhistle(record);
  }

  /** Where a person gives the start, that is the whistle for whoever hears it, which saves a leg. */
  private startMission(record: PlanRecord | undefined): void {
    const { context, commands } = this;
    if (record && commands.started) this.whistle(record, undefined, context.attended);
  }

  private whistle(record: PlanRecord, given: Values | undefined, anybody = false): void {
    const { context, knowledge } = this;
    const { id, leader, end } = record;
    if ((leader !== context.self && !anybody) || end || knowledge.whistles.has(id)) return;
    const args = given && Object.keys(given).length > 0 ? given : undefined;
    context.trace({ kind: "whistle", action: actionOf(id), plan: id, ...(args && { args }) });
    knowledge.whistle(id, { atMs: context.nowMs, args });
    this.repeatWhistle(record);
  }

  private repeatWhistle({ id, leader, end, parent, members }: PlanRecord): void {
    const { context, knowledge, outbox, views } = this;
    const whistle = knowledge.whistles.get(id);
    if (!whistle || leader !== context.self || end) return;
    // Those who are away are told when they are back.
    const to = parent === undefined ? views.roster.everyone : members;
    outbox.tell(to, { topic: id, slot: "whistle", message: { type: "whistle", plan: id, ...whistle } });
  }

  private pursueClosing(plan: string): void {
    const { context, views, outbox } = this;
    const [request, record] = [this.closing.get(plan), views.plans.get(plan)];
    if (!request || !record) return;
    const post = { topic: parentPath(plan) ?? "", slot: `close ${plan}`, edition: request.tenure };
    const open = !record.end && !record.ending;
    if (open && record.leader === context.self) return outbox.ask({ ...post, message: request });
    outbox.withdraw(post.topic, post.slot);
    if (!open) this.closing.delete(plan);
  }

  /** A believed group that is all here, or else everybody who is believed able to help. */
  private likely(action: string): Group {
    const { context, beliefs, views } = this;
    const singles = [...beliefs.able(action)];
    const group = beliefs.groupsFor(action).find((agents) => agents.every((agent) => views.roster.has(agent)));
    if (group && singles.length === 0) return group;
    return [...new Set([...recipeIndexOf(context.mission).scope(action)].flatMap((each) => [...beliefs.able(each)]))];
  }
}
