import { describe, expect, it } from "vitest";
import { runChecked } from "../support/run.js";
import { expectOneRoverEach } from "./rescue.js";
import { shipped } from "./shipped.js";

const rescue = (scenario?: string) => runChecked(shipped("search_and_rescue", scenario));
const finishers = (run, action: string) =>
  run.events("ended", action).flatMap(({ result, agent }) => (result === "success" ? [agent] : []));

describe("the search and rescue", () => {
  it("sends one rover to each person while the drones are still searching, however many see them", () => {
    const run = rescue();
    expect(run.verdict).toBe("success");
    expectOneRoverEach(run.trace);
  });

  it("has the other drone search a lost drone's strip", () => {
    const run = rescue("drone-lost");
    expect(run.verdict).toBe("success");
    expect(finishers(run, "Search")).toEqual(["Kite", "Kite"]);
    expect(finishers(run, "Help")).toHaveLength(2);
  });

  it("has the other rover go to a broken rover's person", () => {
    const run = rescue("rover-stuck");
    expect(run.verdict).toBe("success");
    expect(run.events("ended", "Help")[0]).toMatchObject({ agent: "Badger", result: "unable" });
    expect(finishers(run, "Help")).toEqual(["Otter", "Otter"]);
  });
});
