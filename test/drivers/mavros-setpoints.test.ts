/** What is sent to a MAVROS whose setpoint plugin stalls, and when that counts as behind. */
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { isRival, SetpointSender } from "../../src/ros/drivers/mavros-setpoints.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);
const asksForNothing = ({ type_mask }) => (type_mask & 511) === 511;

function connected(firmware: "px4" | "ardupilot") {
  const published = [];
  let awake: Promise<unknown> = Promise.resolve();
  const node = {
    closed: new AbortController().signal,
    publisher: () => ({ publish: (message) => published.push(message) }),
    client: () => Object.assign(() => awake, { available: () => true }),
  };
  const sender = new SetpointSender({ node } as any, { target: {}, ping: {} } as any, firmware);
  const stall = (forMs: number) => void (awake = new Promise((wake) => setTimeout(wake, forMs)));
  const stream = async (forMs: number) => {
    for (let ms = 0; ms < forMs; ms += 50) {
      sender.send(0, {});
      await pass(50);
    }
  };
  return { sender, published, stall, stream };
}

describe("setpoints for MAVROS", () => {
  it("are pushed out of a stalled queue when their stream ends, by ones that steer nothing", async () => {
    const { published, stall, stream } = connected("px4");
    stall(3000);
    await stream(750);
    expect(published.filter(asksForNothing)).toEqual([]);
    await pass(100);
    const queue = published.slice(-5);
    expect(queue.filter(asksForNothing)).toHaveLength(5);
    expect(queue.some((empty) => isRival({ ...empty, header: { frame_id: "a watchdog" } }))).toBe(false);
  });

  it.for([
    ["px4", 0],
    ["ardupilot", 3000],
  ] as const)("are followed by nothing for %s, after a stall of %i ms", async ([firmware, stallMs]) => {
    const { published, stall, stream } = connected(firmware);
    stall(stallMs);
    await stream(750);
    await pass(1000);
    expect(published).toHaveLength(15);
  });

  it("are behind from a late answer until MAVROS has been prompt for 2 s", async () => {
    const { sender, stall } = connected("px4");
    stall(3000);
    const seen = [];
    for (const ms of [600, 200, 4000, 300]) {
      await pass(ms);
      seen.push(sender.behind);
    }
    expect(seen).toEqual([false, true, true, false]);
  });
});
