/** What an agent tells its vehicle as a step starts: how far others got, the time left, and the charge that its role takes. */
import { stepPath } from "../../protocol/paths.js";
import type { Abilities } from "../beliefs/abilities.js";
import type { Commands } from "../commands.js";
import type { Context } from "../context.js";
import type { Briefing, Goals } from "./goals.js";
import type { Duty } from "./intention.js";
import type { Knowledge } from "./knowledge.js";
import type { Relief } from "./relief.js";

export class Briefer {
  constructor(
    private readonly context: Context,
    private readonly commands: Commands,
    private readonly abilities: Abilities,
    private readonly knowledge: Knowledge,
    private readonly goals: Goals,
    private readonly relief: Relief,
  ) {}

  brief(duty: Duty): Briefing {
    const { covered } = duty;
    const needsS = this.needsS(duty, covered?.doneM ?? 0);
    const leftMs = this.leftMs(duty);
    return {
      ...(covered && { covered }),
      ...(needsS !== undefined && { needsS }),
      ...(leftMs !== undefined && { leftMs }),
    };
  }

  private leftMs({ deadline }: Duty): number | undefined {
    const { context, commands } = this;
    if (!deadline || !context.isPerson(context.self)) return undefined;
    return deadline.fromMs + deadline.afterMs + commands.pausedMsSince(deadline.fromMs) - context.nowMs;
  }

  /** A role is judged once, as it begins, so that a rover does not turn away with a load on board. */
  private needsS(duty: Duty, coveredM: number): number | undefined {
    const { goals, knowledge } = this;
    const { travel, self } = this.context;
    const { plan, duties } = duty.intention;
    if (!travel.recharges(self) || goals.attempts.has(duty.path) || this.relief.post) return undefined;
    const steps = plan.graph.stepsOf(duty.role.name);
    if (steps.some(({ name }) => goals.performed.has(stepPath(plan.id, name)))) return undefined;
    const later = steps.flatMap(({ name }) => duties.get(name) ?? []).filter((other) => other !== duty && !other.joint);
    const work = [duty, ...later].map(({ step, args }) => ({
      action: step.action,
      args: args ?? knowledge.values(plan, step.args, duty.role.instance?.bound),
    }));
    return travel.effort(self, this.abilities.whereabouts.at, work, coveredM)?.needsS;
  }
}
