/** Drones that come down, or go up, where another has fallen, strayed or been left hovering. */
import { describe, expect, it } from "vitest";
import { apart, files, rehearse } from "./rehearsal.js";

const field = { origin: { lat: 47, lon: 8 }, outdoors: true, fence: { x: [-80, 80], y: [-80, 80] } };
const px4 = (home: number[], ...does) => ({ driver: "px4", home, ...(does.length > 0 && { does }) });
const hover = (at: number[]) => [{ go_to: at }, { hold: "1h" }];

describe("a drone that lands below another", () => {
  const vehicles = {
    Lower: { kind: "drone", home: [-4, 0], does: hover([0, 0, 6]) },
    Upper: { kind: "drone", home: [4, 0], does: hover([0, 0, 9]) },
    Parked: { kind: "rover", home: [0, 8] },
  };
  const hall = { fence: { x: [-10, 10], y: [-10, 10] }, ceiling: "10m", vehicles };
  const operator = [{ at: "40s", do: "abort" }];

  it.each([
    ["long before it begins", [{ at: "32s", kill: "Upper" }]],
    ["just before it begins", [{ at: "39.8s", kill: "Upper" }]],
    [
      "and is switched on again at once",
      [
        { at: "39.8s", kill: "Upper" },
        { at: "39.9s", restart: "Upper" },
      ],
    ],
  ])("lands beside it if that one falls %s", (_, faults) => {
    const run = rehearse(files(hall, { faults, operator, limit: "120s" }));
    expect(run.see("Lower", 30).z).toBeCloseTo(6, 1);
    expect(run.see("Upper", 30).z).toBeCloseTo(9, 1);
    const { at } = run.finish();
    expect([at("Lower").z, at("Upper").z]).toEqual([0, 0]);
    expect(apart(at("Lower"), at("Upper"))).toBeGreaterThan(1);
  });

  it("still lands at once when it is itself the one that hears nobody", () => {
    const run = rehearse(files(hall, { faults: [{ at: "32s", cut: ["Lower"] }], limit: "70s" }));
    expect(run.see("Lower", 55).z).toBe(0);
    run.finish();
  });
});

it("keeps a rover from where a drone with no pose has run on to and come down", () => {
  const vehicles = {
    Flyer: px4([-60, 0], { go_to: [60, 0] }),
    Hauler: { kind: "rover", home: [0, -30], does: [{ hold: "70s" }, { go_to: [0, 30] }] },
  };
  const blinded = (hauler) => {
    const site = { ...field, vehicles: { ...vehicles, Hauler: { ...vehicles.Hauler, ...hauler } } };
    return rehearse(files(site, { faults: [{ at: "20s", untracked: "Flyer" }], limit: "200s" }));
  };
  const down = blinded({}).see("Flyer", 65);
  expect(down.z).toBe(0);
  const run = blinded({ home: [down.x, -30], does: [{ hold: "70s" }, { go_to: [down.x, 30] }] });
  const gaps = Array.from({ length: 600 }, (_, i) => apart(run.see("Hauler", 70 + i / 5), down));
  expect(Math.min(...gaps)).toBeGreaterThan(2);
  expect(run.see("Hauler", 195).y).toBeGreaterThan(5);
});

describe("an autopilot that hovers on after its drone has fallen silent", () => {
  const vehicles = { First: px4([-20, 0], ...hover([0, 0, 12])), Spare: px4([20, 0]), Third: px4([20, 30]) };
  const faults = [
    { at: "40s", crash: "First" },
    { at: "40s", dead_guard: "First" },
  ];
  const relief = (scenario) =>
    rehearse(files({ ...field, vehicles }, { limit: "400s", ...scenario }, { Spare: "First" }));

  it("is not flown into by the spare that takes its step", () => {
    const run = relief({ faults });
    const gaps = Array.from({ length: 300 }, (_, i) => apart(run.see("Spare", 41 + i), run.see("First", 41 + i)));
    expect(run.see("First", 341).z).toBeCloseTo(12, 0);
    expect(Math.min(...gaps)).toBeGreaterThan(4);
    run.finish();
  });

  it("gives up its place once a person has said that it is down", () => {
    const run = relief({ faults: [{ at: "40s", kill: "First" }], operator: [{ at: "133s", release: "Spare" }] });
    expect(apart(run.see("Spare", 132), { x: 0, y: 0, z: 12 })).toBeGreaterThan(4);
    expect(apart(run.see("Spare", 200), { x: 0, y: 0, z: 12 })).toBeLessThan(1);
  });
});

it("keeps a drone with no known way down in its layer while it has a link and charge, and does not drop it blind", () => {
  const vehicles = {
    High: { ...px4([0, 0], { go_to: [40, 0] }, { hold: "40s" }, { go_to: [60, 0] }), cruise: "25m" },
    Low: { ...px4([0, 30], { hold: "20s" }, ...hover([0, 0, 6])), cruise: "12m" },
  };
  const run = rehearse(
    files({ ...field, vehicles }, { faults: [{ at: "60s", lost_claims: ["High"] }], limit: "400s" }),
  );
  expect(run.see("High", 390)).toMatchObject({ z: expect.closeTo(25, 0), duty: "returning" });
  run.finish();
});
