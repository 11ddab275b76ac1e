import { Subject } from "rxjs";
import { describe, expect, it } from "vitest";
import { watch } from "../../src/agent/monitors.js";
import { fleetOf, TestClock } from "../field/rig.js";

/** Publishes a message every 100 ms, or nothing for `undefined`, and gives each change as "+ms" or "-ms". */
function changes(settings: object, messages: unknown[]): string[] {
  const monitors = { Event: { topic: "t", type: "pkg/Type", ...settings } };
  const [monitor] = fleetOf({ vehicles: { V: { monitors } } }).vehicles.get("V").monitors;
  const [clock, topic, seen] = [new TestClock(), new Subject(), [] as string[]];
  watch(monitor, topic, clock).subscribe((raised) => seen.push(`${raised ? "+" : "-"}${clock.now()}`));
  for (const message of messages) {
    if (message !== undefined) topic.next(message);
    clock.run(100);
  }
  return seen;
}
const data = (...values: unknown[]) => values.map((value) => ({ data: value }));

describe("a monitor", () => {
  it("raises its event once for each crossing of its threshold", () => {
    expect(changes({ field: "data", above: 5 }, data(1, 6, 7, 5, 9))).toEqual(["+100", "-300", "+400"]);
  });

  it("passes over what does not hold for long enough", () => {
    expect(changes({ field: "data", below: 2, for: "250ms" }, data(1, 1, 3, 1, 1, 1, 1))).toEqual(["+550"]);
  });

  it("does not chatter within its hysteresis", () => {
    const readings = data(2.2, 1.9, 2.1, 1.9, 2.4, 2.6, 2.2, 1.9);
    expect(changes({ field: "data", below: 2, hysteresis: 0.5 }, readings)).toEqual(["+100", "-500", "+700"]);
  });

  it("notices a topic that falls silent, or never speaks", () => {
    const gap = Array(4).fill(undefined);
    expect(changes({ silent: "250ms" }, [{}, {}, ...gap, {}])).toEqual(["+350", "-600"]);
    expect(changes({ silent: "250ms" }, gap)).toEqual(["+250"]);
  });

  it("looks into nested fields, typed arrays and lists of messages", () => {
    const scans = [{ ranges: Float32Array.of(3, NaN, Infinity) }, { ranges: Float32Array.of(3, 0.5) }];
    expect(changes({ field: "ranges[*]", above: 0.1, below: 1 }, scans)).toEqual(["+100"]);
    expect(changes({ field: "ranges[0]", below: 1 }, scans)).toEqual([]);
    const found = (...ids: string[]) => ({ found: ids.map((id) => ({ class: { id } })) });
    expect(changes({ field: "found[*].class.id", equals: "fire" }, [found(), found("tree", "fire")])).toEqual(["+100"]);
    expect(changes({ field: "found.length", above: 0 }, [found(), found("tree")])).toEqual(["+100"]);
  });

  it("compares 64-bit integers and truth values, and takes a missing field for no reading", () => {
    expect(changes({ field: "data", equals: 3 }, data(2n, 3n))).toEqual(["+100"]);
    expect(changes({ field: "data", differs: true }, [{}, null, ...data(true, false)])).toEqual(["+300"]);
  });
});
