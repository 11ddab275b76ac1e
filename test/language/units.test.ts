import { describe, expect, it } from "vitest";
import { numberAt } from "../../src/briefing/numbers.js";
import { Problems } from "../../src/language/diagnostics.js";
import { linesOf } from "../../src/language/lines.js";
import { Source } from "../../src/language/source.js";
import { evaluate } from "../../src/model/evaluate.js";
import { MEASURES } from "../../src/model/types.js";
import { readAmount } from "../../src/model/units.js";
import { compileInline } from "../support/compile.js";

const agents = { r1: { can: ["A"] } };
const recipesFor = (type: string, formula = "x") =>
  `ACTION A(x: ${type})\nR => Goal${formula === "x" ? `(x: ${type})` : ""}\nSUBACTIONS: A(${formula})\nSUCCEED_WHEN: A`;

function inRecipe(type: string, written: string) {
  const { mission } = compileInline({ recipes: recipesFor(type, written), mission: { goal: "Goal", agents } });
  return evaluate(mission.recipes.get("R")!.steps[0].args!.x, () => undefined);
}

const inMission = (type: string, x: string) =>
  compileInline({ recipes: recipesFor(type), mission: { goal: "Goal", with: { x }, agents } }).mission.args!.x;

/** As a person's rules and a trainee's moves are read. */
function inLine(type: string, text: string) {
  const [line] = linesOf(new Source("rules", text), new Problems());
  return readAmount(line.withUnit(line.take("a value")!, MEASURES[type]), MEASURES[type]);
}

const inBriefing = (unit: string) => numberAt(["2", unit], 0);

describe("two of a unit", () => {
  it.each([
    ["number", "%", "percent", 0.02],
    ["length", "mm", "millimetres millimeter", 0.002],
    ["length", "cm", "centimetres centimeter", 0.02],
    ["length", "m", "metres meter", 2],
    ["length", "km", "kilometres kilometer", 2000],
    ["length", "ft", "feet foot", 0.6096],
    ["duration", "ms", "milliseconds msec", 0.002],
    ["duration", "s", "seconds secs", 2],
    ["duration", "min", "minutes mins", 120],
    ["duration", "h", "hours hr", 7200],
    ["speed", "m/s", "mps", 2],
    ["speed", "km/h", "kph kmh", 2 / 3.6],
    ["mass", "g", "grams", 0.002],
    ["mass", "kg", "kilograms kilos", 2],
    ["angle", "deg", "degrees", Math.PI / 90],
    ["angle", "°", "degree", Math.PI / 90],
    ["angle", "rad", "radians", 2],
  ])("is the same %s wherever it is written as %s or said as %s", (type, symbol, names, si) => {
    const value = expect.closeTo(si, 10);
    for (const written of [`2${symbol}`, `2 ${symbol}`]) {
      expect([inRecipe(type, written), inMission(type, written)]).toEqual([value, value]);
    }
    for (const unit of [symbol, ...names.split(" ")]) {
      expect([inLine(type, `2${unit}`), inLine(type, `2 ${unit}`)], unit).toEqual([value, value]);
      expect(inBriefing(unit), unit).toMatchObject({ quantity: type, value });
    }
  });

  it.each([
    ["yards", 1.8288],
    ["miles", 3218.688],
    ["days", 172_800],
    ["knots kt kn", 1852 / 1800],
    ["mph", 0.89408],
    ["pounds lbs", 0.90718474],
  ])("is understood in a briefing as %s", (names, si) => {
    for (const unit of names.split(" ")) expect(inBriefing(unit)!.value).toBeCloseTo(si, 9);
  });

  it.each(["2ft", "2cm", "2km"])("is as far in a fleet and in a scenario as in a recipe: %s", (written) => {
    const { fleet, scenario } = compileInline({
      recipes: recipesFor("length", written),
      mission: { goal: "Goal", agents },
      fleet: { places: { Gate: [written, 0] }, vehicles: { r1: { kind: "station" } } },
      scenario: { radio: { range: written } },
    });
    const metres = inRecipe("length", written);
    expect([fleet!.places.get("Gate")!.x, scenario.radio.rangeM]).toEqual([metres, metres]);
  });
});
