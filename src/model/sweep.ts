/** The back-and-forth path that covers an area. */
import type { Area, Place } from "./fleet.js";

export const MOST_LANES = 10_000;

/**
 * Lanes at most `spacingM` apart, along the longest side. They stop half a spacing short of the outline, as the
 * outermost lie half a spacing inside it, and they pass straight over any bay. Nothing if there would be too many.
 */
export function sweep({ name, corners }: Area, spacingM: number): Place[] | undefined {
  const sides = corners.map((to, i) => ({ x: to.x - corners.at(i - 1)!.x, y: to.y - corners.at(i - 1)!.y }));
  const longest = sides.reduce((a, b) => (Math.hypot(b.x, b.y) > Math.hypot(a.x, a.y) + 1e-9 ? b : a));
  const angleRad = Math.atan2(longest.y, longest.x);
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

/** A horizontal vector, turned counter-clockwise. */
export function turned(x: number, y: number, angleRad: number): { x: number; y: number } {
  const [cos, sin] = [Math.cos(angleRad), Math.sin(angleRad)];
  return { x: x * cos - y * sin, y: x * sin + y * cos };
}
