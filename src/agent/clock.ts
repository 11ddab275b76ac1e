import type { Clock } from "./ports.js";

/** `setTimeout` takes anything longer as 1 ms. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * Reads the wall clock once and counts monotonically from there, so that a step by NTP or GPS cannot stretch a lease.
 * A robot with no clock battery can boot into the past: `notBeforeMs` is the last reading of its earlier life.
 */
export function realClock(notBeforeMs = 0): Clock {
  const anchorMs = Math.max(Date.now(), notBeforeMs) - performance.now();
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
