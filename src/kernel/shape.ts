/** What the kernel needs to know of a recipe, worked out once and shared by every agent in the process. */
import { append, components, reachable } from "../language/graph.js";
import type { Condition, Mission, Recipe, Step } from "../language/model.js";
import { actionOf } from "../protocol/paths.js";
import type { Outcome } from "../protocol/trace.js";
import { invariant, obtain } from "./context.js";

export type Leaf = Exclude<Condition, { kind: "all" | "any" }>;

/** The name of the one-step recipe for a goal or reaction that a single agent can do. */
export const ALONE = "(alone)";

export function leavesOf(condition: Condition | undefined): Leaf[] {
  if (!condition) return [];
  return "parts" in condition ? condition.parts.flatMap(leavesOf) : [condition];
}

/** Steps and events have different names within a recipe, so one key serves for both. */
export const subjectOf = (leaf: Leaf): string =>
  leaf.kind === "step" ? leaf.step : leaf.kind === "event" ? leaf.event : "";

export function satisfies(outcome: Outcome, on: "success" | "failure" | "stop"): boolean {
  return on === "stop" || (on === "success" ? outcome === "success" : outcome === "failure" || outcome === "dropped");
}

export interface StepInfo extends Step {
  /** Its place in `SUBACTIONS`. */
  readonly index: number;
  /** Its place in an order in which every step comes after those that it waits for. */
  readonly rank: number;
  readonly role: number;
}

export class Shape {
  /** By rank. */
  readonly steps = new Map<string, StepInfo>();
  /** A step or event to the steps whose start conditions name it. */
  readonly dependents = new Map<string, StepInfo[]>();
  /** The steps and events that the success condition names. */
  readonly decisive: ReadonlySet<string>;
  /** The steps that success can depend on. */
  readonly needed: ReadonlySet<string>;
  private earlier: Uint8Array[] | undefined;

  constructor(readonly recipe: Recipe) {
    const roles = new Map(recipe.roles.flatMap(({ steps }, role) => steps.map((step) => [step, role] as const)));
    const written = new Map(recipe.steps.map((step, index) => [step.name, { ...step, index }]));
    const subjects = (name: string): string[] => [...new Set(leavesOf(written.get(name)?.start).map(subjectOf))];
    for (const name of components(written.keys(), subjects).flat()) {
      const step = written.get(name);
      if (!step) continue;
      const info = { ...step, rank: this.steps.size, role: roles.get(name) ?? 0 };
      this.steps.set(name, info);
      for (const subject of subjects(name)) append(this.dependents, subject, info);
    }
    this.decisive = new Set(leavesOf(recipe.succeedWhen).map(subjectOf));
    this.needed = reachable(this.decisive, subjects);
  }

  stepsOf(role: number): readonly string[] {
    return this.recipe.roles[role]?.steps ?? [];
  }

  /** Whether the two could be ready at the same time: neither always waits for the other. */
  concurrent(a: string, b: string): boolean {
    const [first = 0, second = 0] = [this.steps.get(a)?.rank, this.steps.get(b)?.rank];
    const low = Math.min(first, second);
    const bits = (this.earlier ??= this.precedence())[Math.max(first, second)];
    return first !== second && ((bits?.[low >> 3] ?? 0) & (1 << (low & 7))) === 0;
  }

  /** Whether the plan could yet succeed, given the outcomes that are certain. */
  canSucceed(certain: (step: string) => Outcome | undefined): boolean {
    const startable = new Set<string>();
    const canHold = (condition: Condition): boolean => {
      if ("parts" in condition) return condition.parts[condition.kind === "all" ? "every" : "some"](canHold);
      if (condition.kind !== "step") return true;
      const outcome = certain(condition.step);
      return outcome ? satisfies(outcome, condition.on) : condition.on !== "success" || startable.has(condition.step);
    };
    for (const { name, start } of this.steps.values()) if (!start || canHold(start)) startable.add(name);
    return canHold(this.recipe.succeedWhen);
  }

  /** For each step, a bit for each step that must be over before it starts. */
  private precedence(): Uint8Array[] {
    const masks: bigint[] = [];
    const maskOf = (condition: Condition): bigint => {
      if ("parts" in condition)
        return condition.parts.map(maskOf).reduce((a, b) => (condition.kind === "all" ? a | b : a & b));
      const rank = condition.kind === "step" ? this.steps.get(condition.step)?.rank : undefined;
      return rank === undefined ? 0n : (masks[rank] ?? 0n) | (1n << BigInt(rank));
    };
    for (const { start } of this.steps.values()) masks.push(start ? maskOf(start) : 0n);
    // Testing one bit of a bigint copies all of it.
    return masks.map((mask) => {
      const hex = mask.toString(16);
      return Uint8Array.from({ length: (hex.length + 1) >> 1 }, (_, byte) =>
        parseInt(hex.slice(Math.max(0, hex.length - 2 * byte - 2), hex.length - 2 * byte), 16),
      );
    });
  }
}

/** A mission's recipes, by the questions that the kernel asks of them. */
export class Cookbook {
  /** The events that some condition names. */
  readonly events = new Set<string>();
  private readonly shapes = new Map<string, Shape>();
  private readonly byAction = new Map<string, Recipe[]>();
  private readonly scopes = new Map<string, ReadonlySet<string>>();

  constructor(private readonly mission: Mission) {
    for (const recipe of mission.recipes.values()) {
      for (const action of recipe.achieves) append(this.byAction, action, recipe);
      for (const leaf of [recipe.succeedWhen, ...recipe.steps.map(({ start }) => start)].flatMap(leavesOf)) {
        if (leaf.kind === "event") this.events.add(leaf.event);
      }
    }
  }

  recipesFor(action: string): readonly Recipe[] {
    return this.byAction.get(action) ?? [];
  }

  /** The action, and every action that it can be elaborated into. */
  scope(action: string): ReadonlySet<string> {
    const stepsFor = (each: string): string[] =>
      this.recipesFor(each).flatMap(({ steps }) => steps.map(({ name }) => name));
    return obtain(this.scopes, action, () => reachable([action], stepsFor));
  }

  shape(plan: string, name: string): Shape {
    const action = actionOf(plan);
    return obtain(this.shapes, name === ALONE ? `${ALONE}${action}` : name, () => {
      const recipe = name === ALONE ? alone(action) : this.mission.recipes.get(name);
      invariant(recipe, `no recipe is named ${name}`);
      return new Shape(recipe);
    });
  }
}

const alone = (action: string): Recipe => ({
  name: ALONE,
  achieves: [action],
  steps: [{ name: action }],
  roles: [{ name: action, steps: [action] }],
  succeedWhen: { kind: "step", step: action, on: "success", delayMs: 0 },
});

const cookbooks = new WeakMap<Mission, Cookbook>();

export const cookbookOf = (mission: Mission): Cookbook => obtain(cookbooks, mission, () => new Cookbook(mission));
