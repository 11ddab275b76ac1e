/** A rover's own itinerary, and how far along it the rover has claimed. */
import { covering, type Obstacle } from "../../geometry/route.js";
import { atHeight, groundDistanceM } from "../../geometry/shapes.js";
import type { Point } from "../../model/fleet.js";
import { along, type Itinerary, type Move, type Waypoint } from "./itinerary.js";

export const EXACT_M = 1e-6;
/** A rover at rest that is this far behind its itinerary books another. */
export const LATE_S = 7;

export class Booking {
  /** Whether every neighbour has heard of it, or could be done without. */
  agreed = false;
  /** Whether its witnesses stand ready, so that a claim needs only them and those who are near. */
  witnessed = false;
  /** How far along each waypoint is. */
  readonly marksM: number[] = [];

  constructor(
    public itinerary: Itinerary,
    public claimedM: number,
    private readonly z: number,
  ) {
    const { waypoints } = itinerary;
    for (const [i, it] of waypoints.entries())
      this.marksM.push(i && this.marksM[i - 1]! + groundDistanceM(waypoints[i - 1]!, it));
  }

  /** The index of the last waypoint that is not beyond `atM`. */
  legAt(atM: number): number {
    return Math.max(
      0,
      this.marksM.findLastIndex((markM) => markM <= atM + EXACT_M),
    );
  }

  /** When it is due to come to `atM`. */
  dueS(atM: number): number {
    const i = this.legAt(atM);
    return atM - this.marksM[i]! > EXACT_M ? this.leavesS(atM) : this.itinerary.waypoints[i]!.arriveS;
  }

  /** When it is due to go on from `atM`. */
  leavesS(atM: number): number {
    const i = this.legAt(atM);
    const [at, next] = [this.itinerary.waypoints[i]!, this.itinerary.waypoints[i + 1]];
    return next ? at.leaveS + this.share(i, atM) * (next.arriveS - at.leaveS) : at.arriveS;
  }

  /** How far it is due to have got at `atS`. */
  dueM(atS: number): number {
    const { waypoints } = this.itinerary;
    const i = waypoints.findLastIndex(({ arriveS }, i) => i === 0 || arriveS <= atS);
    const [at, next] = [waypoints[i]!, waypoints[i + 1]];
    if (!next || atS <= at.leaveS) return this.marksM[i]!;
    return this.marksM[i]! + ((atS - at.leaveS) / (next.arriveS - at.leaveS)) * groundDistanceM(at, next);
  }

  pointAt(atM: number): Point {
    const i = this.legAt(atM);
    const [at, next] = [this.itinerary.waypoints[i]!, this.itinerary.waypoints[i + 1]];
    return atHeight(next && atM - this.marksM[i]! > EXACT_M ? along(at, next, this.share(i, atM)) : at, this.z);
  }

  /** The drives between two distances, each with the distance at which it begins. */
  drives(fromM: number, toM: number): (Move & { readonly b: Point; readonly fromM: number })[] {
    if (toM - fromM <= EXACT_M) return [];
    const cutsM = [fromM, ...this.marksM.filter((it) => it > fromM + EXACT_M && it < toM - EXACT_M), toM];
    return cutsM.slice(1).map((endM, i) => {
      const fromM = cutsM[i]!;
      return { a: this.pointAt(fromM), b: this.pointAt(endM), fromS: this.leavesS(fromM), toS: this.dueS(endM), fromM };
    });
  }

  /** The waypoints from the end of the claim on. */
  unclaimed(): Waypoint[] {
    const { claimedM } = this;
    const { x, y } = this.pointAt(claimedM);
    const first = { x, y, arriveS: this.dueS(claimedM), leaveS: this.leavesS(claimedM) };
    return [first, ...this.itinerary.waypoints.slice(this.legAt(claimedM) + 1)];
  }

  /** Whether it means to stay where it ends, and that is on one of the ways. */
  restsOn(ways: readonly Obstacle[]): boolean {
    return this.itinerary.untilS === undefined && covering(ways, this.pointAt(Infinity)) !== undefined;
  }

  /** Whether it has claimed all of it. */
  get claimed(): boolean {
    return this.claimedM >= this.marksM.at(-1)! - EXACT_M;
  }

  private share(leg: number, atM: number): number {
    return (atM - this.marksM[leg]!) / (this.marksM[leg + 1]! - this.marksM[leg]!);
  }
}
