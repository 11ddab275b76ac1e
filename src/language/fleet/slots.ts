/** Notes where a line of a script takes the step's arguments, and checks them against the steps that give them. */
import { didYouMean } from "../diagnostics.js";
import type { Mission, Step } from "../model.js";
import { quote } from "../names.js";
import type { Expression } from "../value.js";
import { misfit } from "./arguments.js";
import type { Slot } from "./model.js";
import type { Spot } from "./site.js";

/** The arguments of each step that performs an action. */
export type Uses = readonly Readonly<Record<string, Expression>>[];

/** Leaves out the goal and the reactions' actions, whose arguments do not come from steps. */
export function usesByAction({ recipes, goal, reactions }: Mission): Map<string, Uses> {
  const uses = new Map<string, Uses[number][]>();
  const note = ({ name, args = {}, series }: Step): void => {
    if (series) return note(series.item);
    const action = name.split("#")[0]!;
    if (!uses.get(action)?.push(args)) uses.set(action, [args]);
  };
  for (const { steps } of recipes.values()) steps.forEach(note);
  for (const action of [goal, ...reactions.map((reaction) => reaction.do)]) uses.delete(action);
  return uses;
}

/** The name in `$name`. */
export const argumentIn = (written: unknown): string | undefined =>
  typeof written === "string" && /^\$[^$]/.test(written) ? written.slice(1) : undefined;

export class Slots {
  readonly all: Slot[] = [];

  constructor(private readonly uses: Uses = []) {}

  /** `others` are the other things that the name might have been meant for. */
  add(slot: Slot, spot: Spot, others: Iterable<string> = []): void {
    const checked = this.all.some(({ arg }) => arg === slot.arg);
    this.all.push(slot);
    if (checked) return;
    for (const args of this.uses) {
      const given = Object.hasOwn(args, slot.arg) ? args[slot.arg] : undefined;
      if (!given) {
        const advice = didYouMean(slot.arg, [...Object.keys(args), ...others], "Pass it in the recipe.");
        return spot.error("unknown-argument", `A step of this action has no argument ${quote(slot.arg)}.`, advice);
      }
      const needed = given.kind === "literal" && misfit(slot, given.value);
      if (needed)
        return spot.error("bad-argument", `This needs ${needed}, and a step gives ${quote(slot.arg)} something else.`);
    }
  }
}
