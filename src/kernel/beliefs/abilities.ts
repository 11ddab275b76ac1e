/** What this agent can do, which is for it alone to say. */
import type { Profile } from "../../protocol/messages.js";
import { obtain, Signal, type Context } from "../context.js";
import type { Whereabouts } from "../io.js";

const lacking = new WeakMap<ReadonlySet<string>, string[]>();

export class Abilities {
  readonly changed = new Signal();
  whereabouts: Whereabouts = {};
  /** Why the vehicle can do nothing, while that is so. */
  private unfit: string | undefined;
  /** Actions that the vehicle has refused or been unable to finish, and why. */
  private readonly lost = new Map<string, string>();

  constructor(private readonly context: Context) {}

  /** Undefined if it can do the action. */
  obstacle(action: string): string | undefined {
    return this.context.spec.can.has(action) ? (this.unfit ?? this.lost.get(action)) : `it cannot do ${action}`;
  }

  lose(action: string, because: string): void {
    this.lost.set(action, because);
    this.changed.emit();
  }

  setFitness(fit: boolean, because = "its vehicle is unable to work"): void {
    if (fit ? this.unfit === undefined && this.lost.size === 0 : this.unfit !== undefined) return;
    this.unfit = fit ? undefined : because;
    if (fit) this.lost.clear();
    this.changed.emit();
  }

  profile(scope?: ReadonlySet<string>): Profile {
    const { spec, mission } = this.context;
    return {
      can: [...spec.can].filter(([action]) => (scope?.has(action) ?? true) && this.obstacle(action) === undefined),
      lacks: obtain(lacking, spec.library, () => [...mission.recipes.keys()].filter((name) => !spec.library.has(name))),
    };
  }
}
