/** What each execution of a scripted action comes to. */
import { randomSource } from "../kernel/random.js";
import type { AgentName } from "../model/mission.js";
import type { ActionScript } from "../model/scenario.js";
import { digest } from "../protocol/digest.js";

export class Scripts {
  private readonly executions = new Map<string, number>();

  constructor(
    private readonly actions: ReadonlyMap<string, ActionScript>,
    private readonly seed: number,
  ) {}

  /** The nth execution of an action draws the same under one seed whatever else happens, so that runs can be paired. */
  draw(agent: AgentName, action: string): ActionScript | undefined {
    const shared = this.actions.get(action);
    const script = shared?.by?.get(agent) ?? shared;
    if (!script?.first && !script?.varies) return script;
    const nth = this.executions.get(action) ?? 0;
    this.executions.set(action, nth + 1);
    const takesMs = durationMs(script, randomSource(digest([this.seed, action, nth])));
    return { ...script, takesMs, result: script.first?.[nth] ?? script.result };
  }
}

function durationMs({ takesMs, varies }: ActionScript, random: () => number): number {
  if (!varies || takesMs === 0) return takesMs;
  const { shape, spreadMs } = varies;
  if (shape === "uniform") return Math.max(0, takesMs + spreadMs * (2 * random() - 1));
  if (shape === "exponential") return -takesMs * Math.log(1 - random());
  const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  if (shape === "normal") return Math.max(0, takesMs + spreadMs * normal);
  const variance = Math.log(1 + (spreadMs / takesMs) ** 2);
  return takesMs * Math.exp(Math.sqrt(variance) * normal - variance / 2);
}
