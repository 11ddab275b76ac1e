/** The steps and plans of a mission under way, and how they end. */
import type { Recipe, Step } from "../../../src/model/mission.js";

/** A step, the plan that performs it, or both. */
export class Node {
  performer?: string;
  /** Its holder and sub-team. */
  team: string[] = [];
  recipe?: Recipe;
  /** A plan's steps, instances and reactions, by name. */
  readonly children = new Map<string, Node>();
  unfilled = false;
  /** For a reaction, what it was fired during. */
  host?: Node;
  /** Work at a higher level suspends it. Zero outside reactions. */
  level = 0;
  /** What an instance has besides its plan's parameters. */
  bound: object = {};
  args?: any;
  outputs?: any;
  /** When its start condition came to hold. */
  dueMs?: number;
  /** What its `onlyIf`, and that of a recipe for it, came to. */
  allowed?: boolean;
  guardHeld?: boolean;
  /** Whether what it `makes` is believed yet. */
  told = false;
  /** When it joined its robot's queue. For a plan, its whistle. */
  readyMs?: number;
  /** When a series stopped taking sightings. */
  untilMs?: number;
  startedMs?: number;
  workedMs = 0;
  /** What its vehicle will report. */
  result?: string;
  /** The outcome that it will have once it has cleaned up. */
  winding?: string;
  windingMs?: number;
  outcome?: string;
  endedMs?: number;

  constructor(
    readonly path: string,
    readonly step: Step,
    readonly parent: Node | undefined,
    /** Its place in SUBACTIONS, at each level. */
    public rank: number[],
  ) {}

  get underWay(): boolean {
    return this.readyMs !== undefined && !this.winding && !this.outcome;
  }

  get lacksCritical(): boolean {
    return [...this.children.values()].some(({ step, team }) => step.critical && team.length === 0);
  }

  get priority(): number {
    return this.step.priority ?? this.parent?.priority ?? 0;
  }

  /** Itself and the plans around it. */
  get lineage(): Node[] {
    return [this, ...(this.parent?.lineage ?? [])];
  }

  /** Whether its plan has come to the part that this step belongs to. */
  get hasTurn(): boolean {
    const { parent } = this;
    if (!parent || !this.step.cleanup) return parent?.underWay ?? false;
    return !!parent.winding && [...parent.children.values()].every((other) => other.step.cleanup || other.outcome);
  }

  end(outcome: string, nowMs: number) {
    if (this.outcome || this.winding) return;
    [this.winding, this.windingMs] = [outcome, nowMs];
    for (const child of this.children.values()) {
      if (!child.step.cleanup || this.readyMs === undefined) child.end("cancelled", nowMs);
    }
    this.close(nowMs);
  }

  close(nowMs: number) {
    if (!this.winding || this.outcome || [...this.children.values()].some((child) => !child.outcome)) return;
    [this.outcome, this.endedMs] = [this.winding, nowMs];
    this.parent?.close(nowMs);
  }
}
