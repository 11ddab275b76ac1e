import { describe, expect, it } from "vitest";
import { runChecked } from "../support/run.js";
import { shipped } from "./shipped.js";

const corridors = (starts) => starts.map(({ agent, args }) => `${agent} ${args.corridor}`);

describe("the three corridors", () => {
  it("are negotiated and approved, and the sweepers change platoons once both leaders agree", () => {
    const { verdict, events } = runChecked(shipped("three_corridors", "minefield"));
    expect(events("negotiated", "ScoutTerrain")).toMatchObject([
      { proposals: { Alpha: "Advance#Ohio", Charlie: "Advance#Ohio" }, circles: [["Alpha", "Charlie"]] },
    ]);
    expect(corridors(events("started", "Advance"))).toEqual([
      "Alpha Ohio",
      "Bravo Texas",
      "Charlie Utah",
      "Charlie Ohio",
    ]);
    expect(events("started")[0].t).toBeGreaterThan(events("commanded")[0].t - 0.001);
    expect(events("announced")).toMatchObject([{ agent: "Alpha", able: false }]);
    const consents = events("ended", "Consent");
    expect(consents).toMatchObject(["BravoLeader", "AlphaLeader"].map((agent) => ({ agent, result: "success" })));
    expect(events("started", "ChangePlatoons")[0].t).toBeGreaterThan(consents[1].t);
    expect(events("transferred")).toMatchObject([{ agent: "Sweepers", left: ["AlphaPlatoon"], group: "BravoPlatoon" }]);
    expect(events("ended", "SweepMines")[0].t).toBeLessThan(events("resumed", "Advance")[0].t);
    expect(verdict).toBe("success");
  });

  it("go as the commander changes them, and the sweepers stay if a leader says no", () => {
    const { verdict, events } = runChecked(shipped("three_corridors", "refused"));
    expect(corridors(events("started", "Advance"))).toEqual(["Alpha Utah", "Bravo Texas", "Charlie Ohio"]);
    expect([events("transferred"), events("started", "SweepMines"), verdict]).toEqual([[], [], "failure"]);
  });
});
