import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { CASES, compileFolder, hasCases } from "../support/compile.js";

describe.skipIf(!hasCases)("the MIST thesis's files", () => {
  it.each(["thesis", "diamond", "moon"])("%s compiles unchanged with each of its scenarios", (name) => {
    const folder = join(CASES, name);
    for (const scenario of [undefined, ...readdirSync(folder).filter((file) => file.endsWith(".scenario.yaml"))]) {
      const { diagnostics } = compileFolder(folder, { scenario });
      expect(diagnostics.filter(({ code }) => code !== "unknown-event")).toEqual([]);
    }
  });

  it("gives the roles, conditions and beliefs of figures 4.2 and 4.3", () => {
    const { mission } = compileFolder(join(CASES, "thesis"), { scenario: "tanks" });
    const recipe = mission.recipes.get("ScoutMoveRec")!;
    expect(recipe.roles).toEqual([
      { name: "ScoutingRole", steps: ["Scouting", "PumpingFuel"] },
      { name: "Scouting2", steps: ["Scouting2"] },
      { name: "MainTroopRole", steps: ["Moving", "BuildingBridge"] },
    ]);
    const step = (name: string, delayMs = 0) => ({ kind: "step", step: name, on: "success", delayMs });
    expect(recipe.steps[2].start).toEqual({
      kind: "all",
      parts: [step("BuildingBridge", 5_000_000), { kind: "any", parts: [step("Scouting"), step("Scouting2")] }],
    });
    const { beliefs } = mission.agents.get("Agent001")!;
    expect(beliefs.agents.get("Heli1")).toEqual(["Agent003", "Agent004"]);
    expect(beliefs.groups.get("Scouting2")).toEqual([["Agent003", "Agent004"]]);
  });
});
