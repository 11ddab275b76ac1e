/** The back-and-forth path that covers an area. */
import { turned } from "./frames.js";
import { groundDistanceM } from "./geometry.js";
import type { Area, Place } from "./model.js";

export const MOST_LANES = 10_000;

/**
 * Lanes at most `spacingM` apart, along the longest side. They stop half a spacing short of the outline, as the
 * outermost lie half a spacing inside it, and they pass straight over any bay. Nothing if there would be too many.
 */
export function sweep({ name, corners }: Area, spacingM: number): Place[] | undefined {
  const sides = corners.map((to, i) => ({ from: corners.at(i - 1)!, to }));
  const { from, to } = sides.reduce((a, b) =>
    groundDistanceM(b.from, b.to) > groundDistanceM(a.from, a.to) + 1e-9 ? b : a,
  );
  const angleRad = Math.atan2(to.y - from.y, to.x - from.x);
  const level = corners.map(({ x, y }) => turned(x, y, -angleRad));
  const [low, high] = [Math.min(...level.map(({ y }) => y)), Math.max(...level.map(({ y }) => y))];
  const count = Math.max(1, Math.ceil((high - low) / spacingM - 1e-9));
  if (!(count <= MOST_LANES)) return undefined;
  return Array.from({ length: count }, (_, lane) => {
    const y = low + ((lane + 0.5) * (high - low)) / count;
    const crossings = level.flatMap((b, i) => {
      const a = level.at(i - 1)!;
      return a.y > y === b.y > y ? [] : [a.x + ((b.x - a.x) * (y - a.y)) / (b.y - a.y)];
    });
    const [first, last] = [Math.min(...crossings), Math.max(...crossings)];
    const insetM = Math.min(spacingM, last - first) / 2;
    const ends = lane % 2 === 0 ? [first + insetM, last - insetM] : [last - insetM, first + insetM];
    return ends.map((x) => ({ name: `lane ${lane + 1} of ${name}`, ...turned(x, y, angleRad) }));
  }).flat();
}
