import { expect, it } from "vitest";
import { spellValue } from "../../src/members/spelling.js";
import { readTyped } from "../../src/members/values.js";
import { listType, TYPES } from "../../src/model/types.js";

const NAMES = { places: new Map(), areas: new Map(), paths: new Map() };
const types = { ...TYPES, angles: listType(TYPES.angle) };
const read = (type: string, text: string) => readTyped({ v: text }, new Map([["v", types[type]]]), NAMES).v;

it.each([
  ["angle", "90°", "90°"],
  ["angle", "90º", "90°"],
  ["angle", "47.376887 degrees", "47.376887°"],
  ["angle", "1rad", "57.2957795°"],
  ["angle", "0", "0°"],
  ["angles", "10deg, -20°", "10°, -20°"],
  ["angles", "", "none"],
  ["number", "47.376887", "47.376887"],
  ["number", "94%", "0.94"],
  ["length", "-1234.56m", "-1234.56 m"],
  ["speed", "10km/h", "2.778 m/s"],
  ["duration", "5 minutes", "5min"],
  ["place", "683248.25, 247911.5", "(683248.25, 247911.5)"],
])("takes the %s %j, and shows it back as %j", (type, text, shown) => {
  expect(spellValue(read(type, text), types[type])).toBe(shown);
});

it.each([
  ["angle", "90", '"v" needs a unit: 90° or 90rad.'],
  ["angles", "10deg, 20", '"v" has an item that needs a unit: 20° or 20rad.'],
  ["duration", "-5min", '"v" cannot be negative.'],
  ["mass", "-2kg", '"v" cannot be negative.'],
  ["length", "1,5m", '"v" must be a length, such as 30m. A decimal is written with a point, not a comma.'],
  ["text", " ", '"v" is missing.'],
])("refuses the %s %j", (type, text, message) => {
  expect(() => read(type, text)).toThrow(message);
});
