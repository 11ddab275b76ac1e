/**
 * How long an optional step is worth waiting for: until the wait that is still expected, going by the times that it
 * has taken before, is more than the time that it saves. Zero means that it is not worth starting.
 */
export function worthWaitingMs(responsesMs: readonly number[], worthMs: number): number {
  const sorted = responsesMs.toSorted((a, b) => a - b);
  let [elapsedMs, totalMs] = [0, sorted.reduce((sum, ms) => sum + ms, 0)];
  for (const [index, ms] of sorted.entries()) {
    if (ms > elapsedMs && totalMs / (sorted.length - index) - elapsedMs > worthMs) return elapsedMs;
    [elapsedMs, totalMs] = [ms, totalMs - ms];
  }
  // Slower than it has ever been, it is expected to take as long again as it has taken so far.
  return Math.max(elapsedMs, worthMs);
}
