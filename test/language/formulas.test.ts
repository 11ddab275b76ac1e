import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { evaluate } from "../../src/model/evaluate.js";
import { areaOf, cells, strips } from "../../src/model/shapes.js";
import { compileInline } from "../support/compile.js";

function valueOf(type: string, formula: string): any {
  const recipes = `ACTION A(x: ${type})\nR => Goal\nSUBACTIONS: A(${formula})\nSUCCEED_WHEN: A`;
  const { mission } = compileInline({ recipes, mission: { goal: "Goal", agents: { r1: { can: ["A"] } } } });
  return evaluate(mission.recipes.get("R")!.steps[0].args!.x, () => undefined);
}
const YARD = "area(place(0m, 0m), place(0m, 20m), place(40m, 20m), place(40m, 0m))";
const at = (x: number, y: number) => ({ kind: "place", x, y });

describe("a formula", () => {
  it.each([
    ["number", "1 + 2 * 3 - 4 / 8 - -1", 7.5],
    ["duration", "1km / 36km/h + 5", 105],
    ["number", "1 / 0 ELSE 50%", 0.5],
    ["number", "item([4,5], 3)", undefined],
    ["length", "max(1m, 250cm, abs(-2m))", 2.5],
    ["flag", 'NOT 1 > 2 AND "a" != "b" OR 1 / 0 > 1', true],
    ["flag", "offset(place(1m, 2m), 1m, 0m) == place(2m, 2m)", true],
    ["length", "distance(place(0m, 0m, 9m), place(3m, 4m))", 5],
    ["list of number", "range(3)", [1, 2, 3]],
    ["list of number", "range(-1)", undefined],
    ["place", `centre(${YARD})`, at(20, 10)],
    ["list of place", "ring(place(0m, 0m), 2m, 4)", [at(2, 0), at(0, 2), at(-2, 0), at(0, -2)]],
    ["list of place", `lanes(${YARD}, 10m)`, [at(5, 5), at(35, 5), at(35, 15), at(5, 15)]],
    ["number", `count(cells(${YARD}, 15m))`, 6],
    ["list of area", `cells(${YARD}, 1mm)`, undefined],
    ["list of area", `cells(${YARD}, 0m)`, undefined],
    ["place", "centre(item(strips(North, 2), 2))", { kind: "place", name: "North 2" }],
  ])("of type %s: %s", (type, formula, value) => {
    expect(valueOf(type, formula)).toEqual(value);
  });

  it("has no value when a vehicle sends one of the wrong type", () => {
    const centre = { kind: "call", name: "centre", args: [{ kind: "parameter", name: "field" }] } as const;
    expect(evaluate(centre, () => "North")).toBeUndefined();
  });
});

it("the cells and the strips of any area, concave ones too, add up to it", () => {
  const size = ({ corners }) =>
    corners.reduce((sum, a, i) => sum + (corners.at(i - 1).x * a.y - a.x * corners.at(i - 1).y) / 2, 0);
  const radii = fc.array(fc.integer({ min: 10, max: 200 }), { minLength: 3, maxLength: 12 });
  const property = fc.property(radii, fc.integer({ min: 15, max: 90 }), (lengths, cellM) => {
    const angle = (index: number) => (2 * Math.PI * index) / lengths.length;
    const area = areaOf(
      lengths.map((r, index) => ({ x: 500 + r * Math.cos(angle(index)), y: r * Math.sin(angle(index)) })),
    )!;
    for (const pieces of [cells(area, cellM)!, strips(area, 3)!]) {
      expect(pieces.reduce((sum, piece) => sum + size(piece), 0)).toBeCloseTo(size(area), 1);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
