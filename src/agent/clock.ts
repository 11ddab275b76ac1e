import type { Clock } from "./ports.js";

/** `setTimeout` takes anything longer as 1 ms. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * Counts monotonically from the wall time at which the process started, so a step by NTP or GPS cannot stretch a
 * lease. A robot with no clock battery can boot into the past: `notBeforeMs` is its last incarnation's last reading.
 */
export function realClock(notBeforeMs = 0): Clock {
  const anchorMs = Math.max(performance.timeOrigin, notBeforeMs - performance.now());
  const now = () => anchorMs + performance.now();
  return {
    now,
    at(atMs, callback) {
      const arm = () => setTimeout(fire, Math.min(Math.max(Math.ceil(atMs - now()), 0), LONGEST_TIMER_MS));
      // Timers count from the start of the event loop's turn, so they can fire early.
      const fire = () => {
        if (now() < atMs) timer = arm();
        else callback();
      };
      let timer: NodeJS.Timeout = arm();
      return () => clearTimeout(timer);
    },
  };
}
