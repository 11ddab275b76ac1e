/** Follows a failure back, through dropped steps and sub-plans, to the steps and agents at which it began. */
import { append } from "../language/graph.js";
import type { AgentName, Condition, Mission, Recipe } from "../language/model.js";
import { counted } from "../language/names.js";
import { actionOf, parentPath, stepPath } from "../protocol/paths.js";
import type { Outcome, TraceEvent } from "../protocol/trace.js";
import { clock } from "./narrate-phrases.js";

interface Fate {
  readonly result: Outcome | "unfilled";
  readonly agent: AgentName;
  readonly t: number;
  readonly because?: string;
}

const MOST_CAUSES = 10;

export class Causes {
  private readonly fates = new Map<string, Fate>();
  private readonly recipes = new Map<string, Recipe | undefined>();
  private readonly reactions = new Map<string, string[]>();
  private readonly inabilities = new Map<string, string>();
  private readonly starts = new Map<Recipe, Map<string, Condition | undefined>>();

  constructor(private readonly mission: Mission) {}

  note(event: TraceEvent): void {
    if (event.kind === "established") this.recipes.set(event.plan, this.mission.recipes.get(event.recipe));
    else if (event.kind === "reacted") append(this.reactions, event.during, event.plan);
    else if (event.kind === "unfilled") this.fates.set(event.step, { ...event, result: "unfilled" });
    else if (event.kind === "heard" && !this.fates.has(event.step)) {
      this.fates.set(event.step, { result: event.result, agent: event.from, t: event.t });
    } else if (event.kind === "ended" || event.kind === "concluded") {
      const { step, result, agent, because } = event;
      if (result === "unable")
        this.inabilities.set(step, `${agent} was unable to do it${because ? `: ${because}` : ""}`);
      else if (result !== "cancelled" && this.fates.get(step)?.result !== "unfilled") {
        this.fates.set(step, { ...event, result });
      }
    }
  }

  /** A sentence for each first cause, with what it led to. */
  ofFailure(goal: string): string[] {
    const ledTo = new Map<string, string | undefined>([[goal, undefined]]);
    const origins: string[] = [];
    for (const path of ledTo.keys()) {
      const causes = this.causesOf(path);
      if (causes.length === 0 && this.fates.has(path)) origins.push(path);
      for (const cause of causes) if (!ledTo.has(cause)) ledTo.set(cause, path);
    }
    origins.sort((a, b) => this.fates.get(a)!.t - this.fates.get(b)!.t);
    const lines = origins.slice(0, MOST_CAUSES).map((origin) => {
      const effects: string[] = [];
      for (let path = ledTo.get(origin); path !== undefined && path !== goal; path = ledTo.get(path)) {
        effects.push(`${actionOf(path)} ${this.fates.get(path)!.result === "failure" ? "failed" : "could not start"}`);
      }
      if (effects.length > 4) effects.splice(2, effects.length - 3, `${effects.length - 3} more steps fell`);
      return `${[this.describe(origin), ...effects].join(", so ")}.`;
    });
    const unlisted = origins.length - lines.length;
    return unlisted > 0 ? [...lines, `The timeline shows ${counted(unlisted, "more cause")}.`] : lines;
  }

  private causesOf(path: string): string[] {
    const { result = "failure" } = this.fates.get(path) ?? {};
    if (result === "dropped" || result === "unneeded") {
      const plan = parentPath(path)!;
      return this.falsified(plan, this.startOf(plan, actionOf(path)));
    }
    if (result !== "failure") return [];
    const reactions = (this.reactions.get(path) ?? []).filter((plan) => this.isFalse(plan, "success"));
    return reactions.length > 0 ? reactions : this.falsified(path, this.recipes.get(path)?.succeedWhen);
  }

  private startOf(plan: string, step: string): Condition | undefined {
    const recipe = this.recipes.get(plan);
    if (!recipe) return undefined;
    if (!this.starts.has(recipe))
      this.starts.set(recipe, new Map(recipe.steps.map(({ name, start }) => [name, start])));
    return this.starts.get(recipe)!.get(step);
  }

  /** The steps that make a condition false. None, if it is not false. */
  private falsified(plan: string, condition: Condition | undefined): string[] {
    if (condition?.kind === "step") {
      const path = stepPath(plan, condition.step);
      return this.isFalse(path, condition.on) ? [path] : [];
    }
    if (!condition || !("parts" in condition)) return [];
    const parts = condition.parts.map((part) => this.falsified(plan, part));
    return condition.kind === "any" && parts.some((steps) => steps.length === 0) ? [] : parts.flat();
  }

  private isFalse(path: string, on: "success" | "failure" | "stop"): boolean {
    const result = this.fates.get(path)?.result;
    if (result === undefined || on === "stop") return false;
    return on === "success" ? result !== "success" : result === "success" || result === "unneeded";
  }

  private describe(path: string): string {
    const { result, agent, t, because } = this.fates.get(path)!;
    const reasons = [result === "unfilled" && this.inabilities.get(path), because].filter(Boolean);
    const what = {
      success: `succeeded on ${agent}`,
      failure: `failed on ${agent}`,
      dropped: `was dropped by ${agent}`,
      unneeded: "was not needed",
      unfilled: "was left with nobody to do it",
    }[result];
    return `${actionOf(path)} ${what} at ${clock(t)}${reasons.length > 0 ? ` (${reasons.join("; ")})` : ""}`;
  }
}
