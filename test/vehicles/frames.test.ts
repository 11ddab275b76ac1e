import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { fromSite, quaternionOf, toSite, yawOf } from "../../src/geometry/frames.js";
import { toLatLon, toMetres } from "../../src/geometry/geodesy.js";
import { between, distanceM, segmentGapM } from "../../src/geometry/shapes.js";

const close = (value: object, digits = 6) =>
  Object.fromEntries(Object.entries(value).map(([key, it]) => [key, expect.closeTo(it, digits)]));
const within = (most: number) => fc.integer({ min: -1000, max: 1000 }).map((it) => (it * most) / 1000);
const point = fc.record({ x: within(50), y: within(50), z: within(50) });
const pose = fc.record({ x: within(50), y: within(50), z: within(50), yawRad: within(3.1) });
const zero = { x: 0, y: 0, z: 0, yawRad: 0 };

describe("frames", () => {
  it("reads north-east-down, with its heading clockwise from north", () => {
    const frame = { origin: zero, axes: "ned", metresPerUnit: 1 } as const;
    expect(toSite(frame, { x: 1, y: 2, z: -3, yawRad: 0 })).toEqual(close({ x: 2, y: 1, z: 3, yawRad: Math.PI / 2 }));
  });

  it("applies a frame's unit, heading and origin", () => {
    const frame = { origin: { x: 10, y: 0, z: 1, yawRad: Math.PI / 2 }, axes: "enu", metresPerUnit: 0.001 } as const;
    expect(toSite(frame, { ...zero, x: 2000, z: 500 })).toEqual(close({ x: 10, y: 2, z: 1.5, yawRad: Math.PI / 2 }));
  });

  it("gets back what it put in", () => {
    const frame = fc.record({
      origin: pose,
      axes: fc.constantFrom("enu", "ned"),
      metresPerUnit: fc.constantFrom(1, 0.01),
    });
    const roundTrip = fc.property(frame, pose, (it, at) => {
      expect(toSite(it, fromSite(it, at))).toEqual(close(at));
      expect(yawOf(quaternionOf(at.yawRad))).toBeCloseTo(at.yawRad, 9);
    });
    fc.assert(roundTrip, { seed: 1 });
  });
});

describe("WGS84", () => {
  it("has the ellipsoid's lengths of a degree", () => {
    const origin = { latDeg: 45, lonDeg: 7, altitudeM: {} };
    expect(toMetres(origin, { latDeg: 45.001, lonDeg: 7 }).y).toBeCloseTo(111.132, 3);
    expect(toMetres(origin, { latDeg: 45, lonDeg: 7.001 }).x).toBeCloseTo(78.847, 3);
  });

  it("goes there and back to a millimetre within 20 km, across the date line too", () => {
    const origins = fc.record({ latDeg: within(75), lonDeg: fc.oneof(within(180), fc.constant(179.999)) });
    const roundTrip = fc.property(origins, within(20_000), within(20_000), (at, x, y) => {
      const origin = { ...at, altitudeM: { amsl: 300 } };
      expect(toMetres(origin, toLatLon(origin, { x, y }))).toEqual(close({ x, y }, 3));
    });
    fc.assert(roundTrip, { seed: 1 });
  });
});

it("finds the least distance between two segments, as a search along both does", () => {
  const shares = Array.from({ length: 41 }, (_, i) => i / 40);
  const agrees = fc.property(point, point, point, point, fc.boolean(), (a, b, c, end, parallel) => {
    const d = parallel ? { x: c.x + b.x - a.x, y: c.y + b.y - a.y, z: c.z + b.z - a.z } : end;
    const searched = Math.min(
      ...shares.flatMap((s) => shares.map((t) => distanceM(between(a, b, s), between(c, d, t)))),
    );
    const gapM = segmentGapM(a, b, c, d, 1);
    expect(gapM).toBeLessThanOrEqual(searched + 1e-9);
    expect(gapM).toBeGreaterThanOrEqual(searched - (distanceM(a, b) + distanceM(c, d)) / 80 - 1e-9);
  });
  fc.assert(agrees, { seed: 1, numRuns: 300 });
});
