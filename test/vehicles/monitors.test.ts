import { Subject } from "rxjs";
import { describe, expect, it } from "vitest";
import { watch } from "../../src/agent/monitors.js";
import { Perception } from "../../src/motion/perception.js";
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

  it.each([
    ["10ft", 3.048],
    ["50cm", 0.5],
    ["90%", 0.9],
    ["-90deg", -Math.PI / 2],
    ["36km/h", 10],
    ["500ms", 0.5],
    ["3700mV", 3.7],
  ])("takes a threshold of %s in SI units", (written, si) => {
    const readings = data(si + 1e-6, si - 1e-6);
    expect(changes({ field: "data", below: written }, readings)).toEqual(["+100"]);
    expect(changes({ field: "data", above: written }, readings)).toEqual(["+0", "-100"]);
  });

  it("takes a hysteresis with a unit", () => {
    expect(changes({ field: "data", below: "2m", hysteresis: "50cm" }, data(1.9, 2.4, 2.6))).toEqual(["+0", "-200"]);
  });

  it.each([
    [{ below: "10yd", above: 1 }, '"10yd" is not a number or an amount'],
    [{ below: "80Wh" }, '"80Wh" is not a number or an amount'],
    [{ below: 1, hysteresis: "-5cm" }, "A hysteresis is not negative."],
    [{ above: "1m", below: "50cm" }, "Nothing is both above 1 and below 0.5."],
  ])("is refused with %j", (settings, message) => {
    expect(() => changes({ field: "data", ...settings }, [])).toThrow(message);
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

describe("what a monitor reports", () => {
  function reports(settings: object, messages: unknown[], more = {}) {
    const monitors = { It: { topic: "t", type: "pkg/Type", ...settings } };
    const vehicle = fleetOf({ vehicles: { V: { monitors, ...more } } }).vehicles.get("V");
    const [clock, topic, seen] = [new TestClock(), new Subject(), []];
    const pose = { x: 10, y: 0, z: 2, yawRad: Math.PI / 2 };
    new Perception(
      { vehicle, clock, topic: () => topic },
      () => pose,
      (report) => seen.push(report.payload ?? report.is),
    );
    for (const message of messages) {
      if (message !== undefined) topic.next(message);
      clock.run(1000);
    }
    return seen;
  }
  const place = (x: number, y: number, z: number) => ({ kind: "place", x: expect.closeTo(x), y: expect.closeTo(y), z });

  it("has a fact unknown while its topic is silent, and never shows the old truth afterwards", () => {
    const messages = [...data(1, 9), undefined, undefined, undefined, ...data(1)];
    expect(reports({ field: "data", above: 5, fact: true }, messages)).toEqual([false, true, null, false]);
  });

  it("carries fields of the message that raised it, with positions brought into the site's frame", () => {
    const settings = { field: "heat", above: 50, payload: { where: "at", heat: "heat", id: "id" } };
    const message = (heat: number) => ({ heat, id: 7n, at: { pose: { position: { x: 1, y: 2, z: 0 } } } });
    const frame = { origin: [100, 0] };
    expect(reports(settings, [20, 60, 70].map(message), { frame })).toEqual([
      { where: place(101, 2, 0), heat: 60, id: 7 },
    ]);
  });

  it("places each new thing that passes, counting from the vehicle, and leaves out what has no position", () => {
    const settings = { each: "boxes", field: "score", above: 0.5, payload: { where: "centre" }, frame: "body" };
    const box = (score: number, x: number) => ({ score, centre: { x, y: 0, z: -2 } });
    const messages = [{ boxes: [box(0.9, 3), box(0.1, 6), box(0.9, NaN)] }, { boxes: [box(0.8, 3.4), box(0.7, 6)] }];
    expect(reports(settings, messages)).toEqual([{ where: place(10, 3, 0) }, { where: place(10, 6, 0) }]);
  });
});
