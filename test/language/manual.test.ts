import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { compileInline, ROOT } from "../support/compile.js";

const page = readFileSync(join(ROOT, "docs/language.md"), "utf8");
const examples = (label: string) =>
  Array.from(page.matchAll(new RegExp(`^\`\`\`${label}\n(.*?)^\`\`\``, "gms")), (match) => match[1]);
const [inspection, docking] = examples("recipe");

it("the manual's mission, recipe and scenario have no problems", () => {
  const [[mission], [scenario]] = [examples("yaml mission"), examples("yaml scenario")];
  expect(compileInline({ mission, scenario, files: { "inspection.recipe": inspection } }).diagnostics).toEqual([]);
});

it("the manual's capability file names a team for its recipe", () => {
  const files = { cap: examples("capabilities")[0] };
  const { mission } = compileInline({
    recipes: inspection,
    files,
    mission: { goal: "InspectSite", capabilities: "cap" },
  });
  expect(mission.agents.get("rover")!.beliefs.groups.get("InspectSite")).toHaveLength(2);
});

it("the manual's retry is not endless", () => {
  const mission = { goal: "Dock", agents: { rover: { can: ["Approach"] } } };
  expect(compileInline({ recipes: docking, mission }).diagnostics).toEqual([]);
});
