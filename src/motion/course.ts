/** The paths of one script, and how far along them the work has got, by whichever vehicle. */
import { groundDistanceM } from "../geometry/shapes.js";
import type { Instruction, Place, Script } from "../model/fleet.js";
import { digest } from "../protocol/digest.js";
import type { Covered } from "../protocol/records.js";

/** Where to take up a path: the point to make for, which lies on the leg that ends at the place `next`. */
export interface Entry {
  readonly point: Place;
  readonly next: number;
}

export class Course {
  /** For each place of each path, how far along them all it is. Going to one place covers nothing. */
  private readonly marksM = new Map<Instruction, number[]>();
  private readonly paths: number;
  private doneM: number;

  /** What was covered of other paths, as with another `spacing`, counts for nothing. */
  constructor({ instructions }: Script, earlier: Covered | undefined) {
    const lines = instructions.filter((line) => line.kind === "follow").filter(({ path }) => path.length > 1);
    let totalM = 0;
    for (const line of lines) {
      const marksM = line.path.map((place, i) => (totalM += groundDistanceM(line.path[i - 1] ?? place, place)));
      this.marksM.set(line, marksM);
    }
    this.paths = digest(lines.map(({ path }) => path.map(({ x, y }) => [Math.round(100 * x), Math.round(100 * y)])));
    this.doneM = earlier?.paths === this.paths ? earlier.doneM : 0;
  }

  get covered(): Covered | undefined {
    return this.doneM > 0 ? { paths: this.paths, doneM: Math.floor(100 * this.doneM) / 100 } : undefined;
  }

  /** Nothing if none of this path is covered. One that is all covered is taken up at its end. */
  entry(line: Instruction & { kind: "follow" }): Entry | undefined {
    const marksM = this.marksM.get(line);
    if (!marksM || this.doneM <= marksM[0]!) return undefined;
    const next = marksM.findIndex((markM) => markM > this.doneM);
    if (next < 0) return { point: line.path.at(-1)!, next: line.path.length };
    const [from, to] = [line.path[next - 1]!, line.path[next]!];
    const share = (this.doneM - marksM[next - 1]!) / (marksM[next]! - marksM[next - 1]!);
    const between = (a: number, b: number) => a + share * (b - a);
    const z = from.z === undefined || to.z === undefined ? to.z : between(from.z, to.z);
    return { point: { name: "where the path was left", x: between(from.x, to.x), y: between(from.y, to.y), z }, next };
  }

  /** The vehicle is on the leg that ends at the place `next`, and has this far to go. */
  advance(line: Instruction, next: number, leftM: number): void {
    const marksM = this.marksM.get(line);
    if (marksM && next > 0) this.doneM = Math.max(this.doneM, marksM[next - 1]!, marksM[next]! - leftM);
  }
}
