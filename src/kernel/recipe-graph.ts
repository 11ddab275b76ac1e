/** What the kernel needs to know of a recipe, worked out once and shared by every agent in the process. */
import { referencesOf } from "../model/evaluate.js";
import { append, components, reachable } from "../model/graph.js";
import type { Condition, Recipe, Requirement, Step } from "../model/mission.js";
import type { Expression } from "../model/value.js";
import { digest } from "../protocol/digest.js";
import { actionOf } from "../protocol/paths.js";
import type { Outcome } from "../protocol/trace.js";
import { asCrew, listIn, untilOf } from "./clauses/series.js";
import { obtain } from "./context.js";

export type Leaf = Exclude<Condition, { kind: "all" | "any" }>;

export function leavesOf(condition: Condition | undefined): Leaf[] {
  if (!condition) return [];
  return "parts" in condition ? condition.parts.flatMap(leavesOf) : [condition];
}

/** Steps, events and facts have different names within a recipe, so one key serves for all. */
export function subjectOf(leaf: Leaf): string {
  return leaf.kind === "step"
    ? leaf.step
    : leaf.kind === "event"
      ? leaf.event
      : leaf.kind === "belief"
        ? leaf.fact
        : "";
}

export const isFailure = (outcome: Outcome | undefined): boolean => outcome === "failure" || outcome === "dropped";

export function satisfies(outcome: Outcome, on: "success" | "failure" | "stop"): boolean {
  return on === "stop" || (on === "success" ? outcome === "success" : isFailure(outcome));
}

/** The conditions that end a plan, which its leader follows. */
export function endingsOf({ succeedWhen, achievedWhen, unachievableWhen, irrelevantWhen }: Recipe): Condition[] {
  return [succeedWhen, achievedWhen, unachievableWhen, irrelevantWhen].filter((condition) => condition !== undefined);
}

/** The steps whose outputs are used in these leaves' tests or in these expressions. */
function outputsIn(leaves: readonly Leaf[], expressions: readonly Expression[]): Set<string> {
  const references = [...leaves.flatMap(({ test }) => test ?? []), ...expressions].flatMap(referencesOf);
  return new Set(references.flatMap((reference) => (reference.kind === "output" ? reference.step : [])));
}

const terms = new WeakMap<Requirement, number>();

/** How a requirement is named on the radio. */
export const termOf = (requirement: Requirement): number => obtain(terms, requirement, () => digest(requirement));

export interface StepInfo extends Step {
  readonly action: string;
  /** Its place in `SUBACTIONS`. */
  readonly index: number;
  /** Its place in an order in which every step comes after those that it waits for. */
  readonly rank: number;
  readonly role: string;
  /** The steps, events and facts that its holder must hear of. */
  readonly subjects: readonly string[];
  /** The digests of its requirements. */
  readonly terms: readonly number[] | undefined;
  /** The steps whose outputs its holder must have. */
  readonly inputs: ReadonlySet<string>;
}

export class RecipeGraph {
  /** By rank. */
  readonly steps = new Map<string, StepInfo>();
  readonly roles = new Map<string, StepInfo[]>();
  /** A step, event or fact to the steps that name it. */
  readonly dependents = new Map<string, StepInfo[]>();
  /** What the plan's leader must hear of, and the steps whose outputs it must have. */
  readonly decisive: ReadonlySet<string>;
  readonly returned: ReadonlySet<string>;
  /** The steps that the verdict can depend on. */
  readonly needed: ReadonlySet<string>;
  readonly cleanup: readonly StepInfo[];
  readonly transfers: readonly StepInfo[];
  /** Whether it waits for an event or a fact. Any member may come by those, and must then know whom to tell. */
  readonly awaitsNews: boolean;
  private earlier: Uint32Array[] | undefined;

  /** With `returnsAll`, the leader is given every step's outputs. */
  constructor(
    readonly recipe: Recipe,
    returnsAll = false,
  ) {
    const roles = new Map(recipe.roles.flatMap(({ name, steps }) => steps.map((step) => [step, name] as const)));
    const written = new Map(recipe.steps.map((step, index) => [step.name, { step, index }]));
    const awaited = (name: string): string[] => leavesOf(written.get(name)?.step.start).map(subjectOf);
    for (const name of components(written.keys(), awaited).flat()) {
      const { step, index = 0 } = written.get(name) ?? {};
      if (step) this.add(asCrew(step), index, roles.get(name) ?? name);
    }
    for (const { name, steps } of recipe.roles)
      this.roles.set(
        name,
        steps.flatMap((step) => this.steps.get(step) ?? []),
      );
    const leaves = endingsOf(recipe).flatMap(leavesOf);
    this.decisive = new Set(leaves.map(subjectOf));
    this.returned = returnsAll ? this.decisive : outputsIn(leaves, Object.values(recipe.returns ?? {}));
    this.needed = reachable(this.decisive, (name) => this.steps.get(name)?.subjects ?? []);
    this.awaitsNews = [...this.dependents.keys(), ...this.decisive].some(
      (name) => name !== "" && !this.steps.has(name),
    );
    this.cleanup = [...this.steps.values()].filter(({ cleanup }) => cleanup);
    this.transfers = [...this.steps.values()].filter(({ joins }) => joins);
  }

  stepsOf(role: string): readonly StepInfo[] {
    return this.roles.get(role) ?? [];
  }

  /** Whether the two could be ready at the same time: neither always waits for the other. */
  concurrent(a: StepInfo, b: StepInfo): boolean {
    return a !== b && a.cleanup === b.cleanup && !this.precedes(a, b) && !this.precedes(b, a);
  }

  /** Whether one agent with both roles could be needed for two steps at once. */
  clash(a: readonly StepInfo[], b: readonly StepInfo[]): boolean {
    for (const first of a) for (const second of b) if (this.concurrent(first, second)) return true;
    return false;
  }

  /** Whether `a` is always over before `b` starts. */
  precedes({ rank }: StepInfo, b: StepInfo): boolean {
    return rank < b.rank && (((this.earlier ??= this.precedence())[b.rank]?.[rank >> 5] ?? 0) & (1 << rank)) !== 0;
  }

  /** Whether the plan could yet succeed, given the outcomes that are certain. */
  canSucceed(certain: (step: string) => Outcome | undefined): boolean {
    const startable = new Set<string>();
    const canHold = (condition: Condition): boolean => {
      if ("parts" in condition) return condition.parts.filter(canHold).length >= quorumOf(condition);
      if (condition.kind !== "step") return true;
      const outcome = certain(condition.step);
      return outcome ? satisfies(outcome, condition.on) : condition.on !== "success" || startable.has(condition.step);
    };
    for (const { name, start } of this.steps.values()) if (!start || canHold(start)) startable.add(name);
    return canHold(this.recipe.succeedWhen);
  }

  private add(step: Step, index: number, role: string): void {
    const leaves = [...leavesOf(step.start), ...leavesOf(untilOf(step))];
    const claims = [...(step.onlyIf ?? []), ...(step.needs ?? [])];
    const subjects = [...new Set([...leaves.map(subjectOf), ...claims.map(({ fact }) => fact)])];
    const inputs = outputsIn(
      leaves,
      Object.values(step.args ?? {}).concat(listIn(step.series) ?? [], step.deadline ?? []),
    );
    const info = {
      index,
      ...step,
      action: actionOf(step.name),
      rank: this.steps.size,
      role,
      subjects,
      inputs,
      terms: step.requires?.map(termOf),
    };
    this.steps.set(step.name, info);
    for (const subject of subjects) append(this.dependents, subject, info);
  }

  /** For each step, a bit for each step that must be over before it starts. */
  private precedence(): Uint32Array[] {
    const masks: Uint32Array[] = [];
    const maskOf = (condition: Condition, words: number): Uint32Array => {
      if ("parts" in condition) {
        const all = condition.kind === "all";
        return (
          condition.parts.reduce<Uint32Array | undefined>((sum, part) => {
            const mask = maskOf(part, words);
            if (sum)
              for (let word = 0; word < words; word++)
                mask[word] = all ? mask[word]! | sum[word]! : mask[word]! & sum[word]!;
            return mask;
          }, undefined) ?? new Uint32Array()
        );
      }
      const mask = new Uint32Array(words);
      const rank = condition.kind === "step" ? this.steps.get(condition.step)?.rank : undefined;
      if (rank === undefined) return mask;
      mask.set(masks[rank] ?? []);
      mask[rank >> 5]! |= 1 << rank;
      return mask;
    };
    for (const { start, rank } of this.steps.values())
      masks.push(start ? maskOf(start, (rank >> 5) + 1) : new Uint32Array());
    return masks;
  }
}

/** How many of its parts must hold. */
export const quorumOf = ({ kind, parts, least }: Extract<Condition, { kind: "all" | "any" }>): number =>
  kind === "all" ? parts.length : (least ?? 1);
