/** Notes where a line of a script takes the step's arguments, and checks them against the action's declaration. */
import type { Slot } from "../../model/fleet.js";
import { quote } from "../../model/names.js";
import { aType, fits, listType, type Type, TYPES } from "../../model/types.js";
import { didYouMean } from "../diagnostics.js";
import type { Fields } from "../recipe/fields.js";
import type { Spot } from "./site.js";

const WANTED = {
  place: TYPES.place,
  part: TYPES.place,
  path: listType(TYPES.place),
  sweep: TYPES.area,
  height: TYPES.length,
  speed: TYPES.speed,
  time: TYPES.duration,
};

const isPlain = (type: Type): boolean =>
  type.kind === "list" ? isPlain(type.of) : type.kind !== "place" && type.kind !== "area";

/** The name in `$name`. */
export const argumentIn = (written: unknown): string | undefined =>
  typeof written === "string" && /^\$[^$]/.test(written) ? written.slice(1) : undefined;

export class Slots {
  readonly all: Slot[] = [];

  /** Nothing is checked for an action that the mission never performs. */
  constructor(private readonly takes?: Fields) {}

  /** `others` are the other things that the name might have been meant for. */
  add(slot: Slot, spot: Spot, others: Iterable<string> = []): undefined {
    const { arg, as } = slot;
    const checked = this.all.some((earlier) => earlier.arg === arg);
    this.all.push(slot);
    if (checked || !this.takes) return;
    const type = this.takes.get(arg)?.type;
    if (!type) {
      const advice = didYouMean(arg, [...this.takes.keys(), ...others], "Declare it with ACTION in the recipe.");
      return spot.error("unknown-argument", `This action has no argument ${quote(arg)}.`, advice);
    }
    if (as === "field" ? isPlain(type) : fits(type, WANTED[as])) return;
    const needed = as === "field" ? `a number or text, or a part such as $${arg}.pose` : aType(WANTED[as]);
    return spot.error("bad-argument", `This needs ${needed}, and ${quote(arg)} is ${aType(type)}.`);
  }
}
