/** The plans in the ledger, as the mission's leader writes them: how one begins and how one ends. */
import { append } from "../../language/graph.js";
import type { AgentName } from "../../language/model.js";
import type { Draft } from "../../protocol/messages.js";
import { actionOf, isReaction, parentPath } from "../../protocol/paths.js";
import type { Casting, PlanRecord, RoleRecord } from "../../protocol/records.js";
import { Signal } from "../context.js";
import type { Office } from "../membership/membership.js";
import { crewOf, planOf, type Plan } from "../plan.js";

type End = NonNullable<PlanRecord["end"]>;

export class PlanBook {
  readonly written = new Signal<[id: string]>();
  private readonly children = new Map<string, string[]>();

  constructor(private readonly office: Office) {
    for (const { id, parent } of office.ledger.plans.values())
      if (parent !== undefined) append(this.children, parent, id);
  }

  get(id: string | undefined): PlanRecord | undefined {
    return id === undefined ? undefined : this.office.ledger.plans.get(id);
  }

  /** Undefined once it, or the mission, has ended. */
  open(id: string | undefined): PlanRecord | undefined {
    const record = this.get(id);
    return record?.end || this.get(this.office.reign.context.mission.goal)?.end ? undefined : record;
  }

  plan(id: string | undefined): Plan | undefined {
    return planOf(this.office.reign.context.mission, this.open(id));
  }

  childrenOf(id: string): PlanRecord[] {
    return (this.children.get(id) ?? []).flatMap((child) => this.get(child) ?? []);
  }

  /** Whether `agent` holds the step under that tenure. Anything asked under an older one is ignored. */
  holds(agent: AgentName, plan: string | undefined, step: string, tenure: number): boolean {
    const open = this.plan(plan);
    const role = open?.roleOf(step);
    return role?.state === "held" && role.holder === agent && role.tenure === tenure && !open?.results.has(step);
  }

  /** Whether `agent` speaks for the plan: as its leader, or as the holder of the step that it performs. */
  leads(agent: AgentName, id: string, tenure: number): boolean {
    const parent = parentPath(id);
    if (parent === undefined) return agent === this.office.reign.context.self;
    return isReaction(id) ? this.open(id)?.leader === agent : this.holds(agent, parent, actionOf(id), tenure);
  }

  put(record: PlanRecord): PlanRecord {
    if (record.parent !== undefined && !this.get(record.id)) append(this.children, record.parent, record.id);
    const named = [record.leader, ...record.members, ...record.roles.flatMap(crewOf)];
    const written = this.office.ledger.put({
      ...record,
      members: record.parent === undefined ? [] : [...new Set(named)],
    });
    this.written.emit(record.id);
    return written;
  }

  /** A plan with no recipe yet. */
  blank(id: string, leader: AgentName): PlanRecord {
    const within = parentPath(id);
    // A reaction during a basic step has no plan of that step to belong to.
    const parent = this.get(within) ?? this.get(within && parentPath(within));
    const shape = planOf(this.office.reign.context.mission, parent)?.shape;
    const step = isReaction(id) ? undefined : shape?.steps.get(actionOf(id));
    return {
      ...{
        kind: "plan",
        version: 0,
        id,
        parent: parent?.id,
        leader,
        members: [],
        order: parent ? [...parent.order, step?.index ?? 0] : [],
      },
      needed: !parent || !step || (parent.needed && shape?.needed.has(step.name) === true),
      ...{ roles: [], results: [], launches: [], doomed: [], abandoned: [] },
    };
  }

  enact({ plan, recipe, roles }: Draft, leader: AgentName): void {
    this.put({
      ...(this.get(plan) ?? this.blank(plan, leader)),
      recipe,
      roles: roles.map((casting) => this.role(casting)),
    });
  }

  /** A role as it is first given out, or first found to have no taker. */
  role(casting: Casting): RoleRecord {
    const { version } = this.office.ledger;
    if (casting.holder !== undefined) return { ...casting, state: "held", tenure: version };
    const moved = {
      version,
      atMs: this.office.reign.context.nowMs,
      unable: [],
      because: "nobody has offered to do it",
    };
    return { ...casting, state: "vacant", tenure: version, moved };
  }

  /** Ends a plan, and cancels all within it. */
  close(record: PlanRecord, outcome: End["outcome"], because: string, atMs = this.office.reign.context.nowMs): void {
    if (this.get(record.id)?.end) return;
    this.put({ ...record, end: { outcome, because, atMs } });
    // The mission's own end reaches everybody, and says it for all.
    if (record.parent === undefined) return;
    // A reaction belongs to the parent if it was fired when this step was still a basic one.
    const reactions = this.childrenOf(record.parent).filter(({ id }) => id.startsWith(`${record.id}/`));
    for (const child of [...this.childrenOf(record.id), ...reactions])
      this.close(child, "cancelled", `${actionOf(record.id)} has ended`);
    if (isReaction(record.id) && outcome === "failure") this.doom(record);
  }

  /** If a reaction fails, so does what it was fired during. A step's outcome is still for its holder to report. */
  private doom(reaction: PlanRecord): void {
    const during = parentPath(reaction.id) ?? "";
    const own = this.open(during);
    if (own && (own.parent === undefined || isReaction(during))) {
      return this.close(own, "failure", `its reaction ${actionOf(reaction.id)} failed`);
    }
    for (const record of [own, this.open(parentPath(during))])
      if (record) this.put({ ...record, doomed: [...record.doomed, during] });
  }
}
