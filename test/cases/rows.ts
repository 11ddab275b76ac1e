/** What the table of outside cases says of each run, as checks on its trace. */
import { expect } from "vitest";
import { eventsOf } from "../support/run.js";

export interface Row {
  folder: string;
  scenario?: string;
  verdict: "success" | "failure";
  /** Holds for every seed. */
  always(trace): void;
  /** A time that must not pass `boundS`: for every seed, or for 99 in 100 on a lossy radio. */
  timed?: { boundS: number; measure(trace): number };
}

const one = (trace, kind, action?) => {
  const events = eventsOf(trace, kind, action);
  expect(events, `${kind} ${action}`).toHaveLength(1);
  return events[0];
};
const ended = (trace, action, result) => {
  const event = one(trace, "ended", action);
  expect(event.result, action).toBe(result);
  return event;
};
const neverStart = (trace, ...actions) =>
  expect(actions.flatMap((action) => eventsOf(trace, "started", action))).toEqual([]);
const firstT = (trace, kind, action?) => eventsOf(trace, kind, action)[0].t;

export const rows: Row[] = [
  {
    folder: "thesis",
    scenario: "tanks",
    verdict: "success",
    always(trace) {
      expect(one(trace, "established", "MovingToBattleField").roles).toMatchObject({
        PumpingFuel: ["Agent001"],
        Scouting: ["Agent001"],
        BuildingBridge: ["Agent002"],
        Moving: ["Agent002"],
      });
      const backup = one(trace, "established", "Scouting2");
      expect(backup.roles).toEqual({ PackingAmmo: ["Agent004"], Heli1: ["Agent004"], Heli2: ["Agent003"] });
      expect(backup.t).toBeLessThan(ended(trace, "Scouting", "failure").t);
      for (const [heli, wing] of [
        ["Heli1", "LeftWingFighting"],
        ["Heli2", "RightWingFighting"],
      ]) {
        expect(one(trace, "suspended", heli).t).toBeLessThanOrEqual(one(trace, "started", wing).t);
        expect(one(trace, "resumed", heli).t).toBeGreaterThanOrEqual(ended(trace, wing, "success").t);
      }
      ended(trace, "Heli1", "success");
      ended(trace, "Heli2", "cancelled");
      const restS = one(trace, "started", "Moving").t - ended(trace, "BuildingBridge", "success").t;
      expect(restS).toBeCloseTo(5000, 1);
    },
  },
  {
    folder: "thesis",
    scenario: "clear",
    verdict: "success",
    always: (trace) => neverStart(trace, "PackingAmmo", "Heli1", "Heli2"),
  },
  {
    folder: "thesis",
    scenario: "no-bridge",
    verdict: "failure",
    always: (trace) => neverStart(trace, "Moving", "PackingAmmo", "Heli1", "Heli2"),
    timed: {
      boundS: 1,
      measure: (trace) => ended(trace, "Scouting", "cancelled").t - ended(trace, "BuildingBridge", "failure").t,
    },
  },
  {
    folder: "thesis",
    scenario: "scout-lost",
    verdict: "success",
    always: (trace) => expect(one(trace, "started", "PackingAmmo").t).toBeGreaterThan(firstT(trace, "killed")),
    timed: { boundS: 3, measure: (trace) => firstT(trace, "started", "PackingAmmo") - firstT(trace, "killed") },
  },
  {
    folder: "thesis",
    scenario: "leader-lost",
    verdict: "failure",
    always(trace) {
      const finished = eventsOf(trace, "finished").map(({ agent, result }) => `${agent} ${result}`);
      expect(finished.sort()).toEqual(["Agent001 failure", "Agent003 failure", "Agent004 failure"]);
    },
    timed: { boundS: 5, measure: (trace) => ended(trace, "Scouting", "cancelled").t - firstT(trace, "killed") },
  },
  {
    folder: "moon",
    verdict: "success",
    always(trace) {
      const reports = eventsOf(trace, "sent").filter(({ purpose }) => purpose === "report");
      expect(reports.flatMap(({ to }) => to).length).toBeLessThanOrEqual(4);
      expect(reports.length).toBeGreaterThan(0);
    },
  },
  {
    folder: "diamond",
    scenario: "slow-b",
    verdict: "success",
    always(trace) {
      const [b, c, d] = ["B", "C", "D"].map((action) => one(trace, "started", action));
      expect(b.agent).not.toBe(c.agent);
      expect(b.t).toBeLessThan(ended(trace, "C", "success").t);
      expect(d.t).toBeLessThan(ended(trace, "B", "success").t);
    },
  },
  {
    folder: "diamond",
    scenario: "leader-lost",
    verdict: "success",
    always(trace) {
      one(trace, "started", "A");
      expect(ended(trace, "A", "success").t).toBeLessThan(firstT(trace, "killed"));
    },
  },
];
