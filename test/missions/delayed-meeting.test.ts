import { describe, expect, it } from "vitest";
import { runChecked } from "../support/run.js";
import { shipped } from "./shipped.js";

describe("the delayed meeting", () => {
  const meet = (scenario: string) => {
    const run = runChecked(shipped("delayed_meeting", scenario));
    return { ...run, started: run.events("started").map(({ action }) => action) };
  };

  it("asks the speaker nothing when they are on time", () => {
    expect(meet("on-time")).toMatchObject({ verdict: "success", started: ["Locate", "Gather", "Gather"] });
  });

  it("is postponed by as long as they are late, when they ask for that", () => {
    const { verdict, started, events } = meet("late");
    expect([verdict, started]).toEqual(["success", ["Locate", "IfLate", "Postpone", "Gather", "Gather"]]);
    expect(events("started", "Postpone")).toMatchObject([{ t: expect.closeTo(41), args: { by: 900 } }]);
  });

  it("has the others gather and wait when they say nothing for two minutes", () => {
    const { verdict, started, events } = meet("no-answer");
    expect([verdict, started]).toEqual(["success", ["Locate", "IfLate", "Gather", "Gather"]]);
    expect(events("started", "Gather")[0].t).toBeCloseTo(121);
  });
});
