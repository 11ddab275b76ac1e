/** Another rover as the schedule has it. */
import type { Flat } from "../../geometry/barriers.js";
import type { Obstacle } from "../../geometry/route.js";
import { atHeight, type Spacing } from "../../geometry/shapes.js";
import { clashS, type Passage, passageOf } from "./encounters.js";
import { cutShort, type Demand, type Itinerary, type Move, movesOf } from "./itinerary.js";

/** A demanded way is this much wider than the separation, since plans keep a little more than that. */
const DEMANDED_M = 0.06;
/** A rover is bound to this much of its itinerary, since it may have claimed it. */
const BOUND_S = 3;

export class Participant {
  /** What it has yet to do, as far as is known. */
  readonly passages: readonly Passage[];

  constructor(
    readonly name: string,
    readonly itinerary: Itinerary,
    readonly passedS: number,
    readonly spacing: Spacing,
    private readonly z: number,
  ) {
    this.passages = this.passagesAt(spacing.acrossM);
  }

  /** The same rover, when it is about to plan again. */
  replanning(nowS: number): Participant {
    const { name, itinerary, passedS, spacing, z } = this;
    const untilS = Math.max(nowS, passedS) + BOUND_S;
    const waypoints = cutShort(itinerary.waypoints, untilS);
    return new Participant(name, { ...itinerary, waypoints, untilS }, passedS, spacing, z);
  }

  passagesAt(apartM: number): Passage[] {
    return movesOf(this.itinerary, this.passedS).map((move) => passageOf(move, this.name, apartM));
  }

  /** When the first of the moves begins that brings their rover within `gapS` of this one. */
  crossedAtS(moves: readonly Move[], gapS: number): number | undefined {
    return moves.find((move) => this.passages.some((it) => clashS(move, it, gapS)))?.fromS;
  }

  /** Where it stays at the end. */
  get rest(): Obstacle {
    return this.along(this.itinerary.waypoints.slice(-1));
  }

  get demands(): (Demand & Obstacle)[] {
    const acrossM = this.spacing.acrossM + DEMANDED_M;
    return (this.itinerary.demands ?? []).map((demand) => ({ ...demand, ...this.along(demand.way), acrossM }));
  }

  private along(line: readonly Flat[]): Obstacle {
    return { name: this.name, line: line.map((it) => atHeight(it, this.z)), ...this.spacing };
  }
}
