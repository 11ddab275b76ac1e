import { afterEach, describe, expect, it, vi } from "vitest";
import { realClock } from "../../src/agent/clock.js";

afterEach(() => void vi.useRealTimers());

describe("the real clock", () => {
  it("starts at the wall time, and does not follow it when it steps", () => {
    const clock = realClock();
    const wallMs = Date.now();
    vi.setSystemTime(0);
    expect(Math.abs(clock.now() - wallMs)).toBeLessThan(60_000);
  });

  it("never calls back early", async () => {
    const clock = realClock();
    for (let round = 0; round < 100; round++) {
      const dueMs = clock.now() + round / 37;
      expect(await new Promise((resolve) => clock.at(dueMs, () => resolve(clock.now())))).toBeGreaterThanOrEqual(dueMs);
    }
  });

  it("waits out a month, which is more than a timer holds, unless called off", () => {
    vi.useFakeTimers();
    const [clock, kept, dropped, monthMs] = [realClock(), vi.fn(), vi.fn(), 30 * 86_400_000];
    clock.at(clock.now() + monthMs, kept);
    const cancel = clock.at(clock.now() + monthMs, dropped);
    vi.advanceTimersByTime(monthMs - 1);
    expect(kept).not.toHaveBeenCalled();
    cancel();
    vi.advanceTimersByTime(2);
    expect([kept.mock.calls.length, dropped.mock.calls.length]).toEqual([1, 0]);
  });
});
