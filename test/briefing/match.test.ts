import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Matcher } from "../../src/briefing/match.js";
import { libraryOf } from "./support.js";

const { questions } = libraryOf(`
  format: 1
  questions:
    Task: { ask: Task?, answers: { inspect: [inspect the site], rescue: [search and rescue, missing person] } }
    Weather: { ask: Weather?, answers: { dry: [dry, no rain], rain: [rain], storm: [heavy rain], snow: [snow] } }
    Field: { ask: Field?, answers: { NorthField: , Église: , Row2: , Row3: , PlanA: [plan A], PlanB: [plan B] } }
    Night: { ask: Night?, answers: { yes: [night, dark], no: [daylight] } }
    Scouts: { ask: Scouts?, answers: { yes: [scouts] } }
    Mines: { ask: Mines?, answers: { yes: [mines] } }
    Sweepers: { ask: Sweepers?, answers: { yes: [mine sweepers] } }
    Risk: { ask: Risk?, answers: { low: , high: } }
    Tide: { ask: Tide?, answers: { low: , high: } }
    Urgency: { ask: Urgency?, about: [urgency], answers: { low: , high: } }
    Wind: { ask: Wind?, unit: m/s, min: 0 }
    Height: { ask: Height?, unit: m, about: [height, fly] }
    Battery: { ask: Battery?, unit: "%", max: 100 }
    Drones: { ask: Drones?, unit: count }
    Rovers: { ask: Rovers?, unit: count }
    Stay: { ask: Stay?, unit: min }
  cases: { Any: }
`);
const matcher = new Matcher(questions);

/** A doubt is shown as "?". */
function understood(line: string, asked?: string) {
  const { answers, doubts } = matcher.understand(line, questions.get(asked));
  return Object.fromEntries([
    ...[...answers].map(([{ name }, answer]) => [name, answer]),
    ...[...doubts.keys()].map(({ name }) => [name, "?"]),
  ]);
}

const overheard = (rows: [string, object][]) =>
  it.each(rows)("%j is %j", (line, meaning) => expect(understood(line)).toEqual(meaning));

describe("a phrase is found whatever the order, case, punctuation, accents and endings", () => {
  overheard([
    ["We'll INSPECT the old site!", { Task: "inspect" }],
    ["a site inspection", { Task: "inspect" }],
    ["Search-and-rescue", { Task: "rescue" }],
    ["two persons are missing", { Task: "rescue" }],
    ["it’s raining", { Weather: "rain" }],
    ["the rain is heavy", { Weather: "storm" }],
    ["heavy traffic and rain", { Weather: "rain" }],
    ["by the eglise", { Field: "Église" }],
    ["by the E\u0301GLISE", { Field: "Église" }],
    ["\uFEFFＮｏｒｔｈ\u00A0field", { Field: "NorthField" }],
    ["row three", { Field: "Row3" }],
    ["plan b", { Field: "PlanB" }],
    ["take the mine sweepers", { Sweepers: "yes" }],
    ["At night, in snow, with scouts.", { Night: "yes", Weather: "snow", Scouts: "yes" }],
    ["inspect", {}],
    ["the brain drain", {}],
    ["yes", {}],
  ]);
});

describe("a denial", () => {
  overheard([
    ["no scouts", { Scouts: "no" }],
    ["we don't have any scouts", { Scouts: "no" }],
    ["it isnt dark", { Night: "no" }],
    ["we won’t be in daylight", { Night: "yes" }],
    ["no scouts or mine sweepers", { Scouts: "no", Sweepers: "no" }],
    ["neither scouts nor mines", { Scouts: "no", Mines: "no" }],
    ["scouts but no mine sweepers", { Scouts: "yes", Sweepers: "no" }],
    ["no scouts and it is dark", { Scouts: "no", Night: "yes" }],
    ["no it is dark", { Night: "yes" }],
    ["there is no rain", { Weather: "dry" }],
    ["not snow, rain", { Weather: "rain" }],
    ["it is not snowing", { Weather: "?" }],
    ["the rain is not heavy", { Weather: "?" }],
    ["no scouts and mines", { Scouts: "no", Mines: "?" }],
    ["scouts are not available", { Scouts: "?" }],
    ["we do not know about mines", { Mines: "?" }],
    ["not without scouts", { Scouts: "?" }],
    ["no problem at night", { Night: "?" }],
    ["snow, no", { Weather: "?" }],
    ["the wind is not 5 m/s", { Wind: "?" }],
  ]);
});

describe("a hedge, a question, or two answers leave a doubt", () => {
  overheard([
    ["rain or snow", { Weather: "?" }],
    ["rain, snow", { Weather: "?" }],
    ["dark, in daylight", { Night: "?" }],
    ["maybe snow", { Weather: "?" }],
    ["if it is dark we wait", { Night: "?" }],
    ["If it snows, we take scouts. It is dark.", { Weather: "?", Scouts: "?", Night: "yes" }],
    ["Any mines?", { Mines: "?" }],
    ["are there mines", { Mines: "?" }],
    ["the snow has stopped", { Weather: "?" }],
    ["high", { Risk: "?", Tide: "?" }],
    ["the urgency is high", { Urgency: "high" }],
    ["tide: low", { Tide: "low" }],
    ["Tide: rain", { Tide: "?" }],
  ]);
});

describe("an amount", () => {
  overheard([
    ["wind 5m/s", { Wind: 5 }],
    ["the wind is 36 km/h", { Wind: 10 }],
    ["wind of seven point five metres per second", { Wind: 7.5 }],
    ["a wind of 2,5 m/s.", { Wind: 2.5 }],
    ["wind 18 knots", { Wind: 9.26 }],
    ["fly at one hundred and twenty meters in a wind of .5 m/s", { Height: 120, Wind: 0.5 }],
    ["height a hundred feet", { Height: 30.48 }],
    ["batteries at eighty-five per cent", { Battery: 0.85 }],
    ["two drones and 3 rovers", { Drones: 2, Rovers: 3 }],
    ["two drones three rovers", { Drones: 2, Rovers: 3 }],
    ["stay for 1.5 hours", { Stay: 5400 }],
    ["drone 2 is in the shed", {}],
    ["we have 5 m/s", {}],
    ["wind 5", { Wind: "?" }],
    ["wind under 5 m/s", { Wind: "?" }],
    ["wind 5 to 10 m/s", { Wind: "?" }],
    ["wind 5-10 m/s", { Wind: "?" }],
    ["wind -3 m/s", { Wind: "?" }],
    ["height 1,500 m", { Height: "?" }],
    ["height 1 500 m", { Height: "?" }],
    ["stay 1 hour 30 minutes", { Stay: "?" }],
    ["two or three drones", { Drones: "?" }],
    ["drones 2 rovers 3", { Rovers: "?" }],
    ["2.5 drones", { Drones: "?" }],
    ["battery 120%", { Battery: "?" }],
  ]);
});

describe("a second figure that could be the same amount leaves a doubt", () => {
  overheard([
    ["wind 5 m/s gusting 15, no scouts", { Wind: "?", Scouts: "no" }],
    ["wind 5 m/s, gusting fifteen", { Wind: "?" }],
    ["Wind 5 m/s. Later 30 knots.", { Wind: "?" }],
    ["15 at times, wind 5 m/s", { Wind: "?" }],
    ["wind 5 m/s gusting 15 height 30 m", { Wind: "?", Height: "?" }],
    ["wind 5 m/s (15)", { Wind: "?" }],
    ["Wind: 5 m/s gusting 15", { Wind: "?" }],
    ["two drones, later 3", { Drones: "?" }],
    ["a wind of 15 at times", { Wind: "?" }],
    ["wind 5 m/s, that is 18 km/h", { Wind: 5 }],
    ["wind 5 m/s for 10 minutes", { Wind: 5 }],
    ["wind 5 m/s, two drones, row 3", { Wind: 5, Drones: 2, Field: "Row3" }],
  ]);
});

describe("a denial or a hedge with a subject of its own takes nothing back", () => {
  overheard([
    ["inspect the site, no wind, scouts please", { Task: "inspect", Scouts: "yes" }],
    ["snow, maybe wind", { Weather: "snow" }],
    ["wind 5 m/s, no wind", { Wind: "?" }],
  ]);
});

it.each([
  ["Wind", "Give it in m/s."],
  ["Drones", "Give it as a plain number."],
])("a wrong unit for %s is told the right one", (name, advice) => {
  expect(matcher.answerTo(questions.get(name), "4 kg").doubts.get(questions.get(name)).why).toContain(advice);
});

it.each([
  ["Night", "y", { Night: "yes" }],
  ["Night", "N", { Night: "no" }],
  ["Wind", "5 m/s gusting 15", { Wind: "?" }],
  ["Height", "wind 5 m/s, 15", { Wind: "?", Height: "?" }],
  ["Height", "15, wind 5 m/s", { Wind: 5, Height: 15 }],
  ["Night", "Yes.", { Night: "yes" }],
  ["Night", "no we don't", { Night: "no" }],
  ["Night", "no it is daylight", { Night: "no" }],
  ["Night", "no, it is dark", { Night: "?" }],
  ["Night", "yes and no", {}],
  ["Night", "no idea", {}],
  ["Night", "Scouts? No.", { Scouts: "?", Night: "?" }],
  ["Night", "no scouts", { Scouts: "no" }],
  ["Night", "scouts, no", { Scouts: "?", Night: "?" }],
  ["Night", "no, no", { Night: "no" }],
  ["Night", "yes, with scouts", { Night: "yes", Scouts: "yes" }],
  ["Night", "yes but only just begun", { Night: "?" }],
  ["Night", "yes, if we are late", { Night: "?" }],
  ["Height", "well, 3", { Height: 3 }],
  ["Height", "drones, 3", { Height: "?" }],
  ["Weather", "storm", { Weather: "storm" }],
  ["Weather", "yes", {}],
  ["Risk", "high", { Risk: "high" }],
  ["Wind", "about 4", { Wind: 4 }],
  ["Wind", "4 kg", { Wind: "?" }],
  ["Wind", "4 furlongs", {}],
  ["Wind", "4 m/h", { Wind: 0.00111111111111 }],
  ["Height", "2 m, 30", { Height: "?" }],
  ["Height", "30 m²", { Height: "?" }],
  ["Battery", "80", { Battery: 0.8 }],
  ["Drones", "none", { Drones: 0 }],
  ["Drones", "3 rovers", { Rovers: 3 }],
  ["Drones", "1/2", {}],
])("asked about %s, %j is %j", (asked, line, meaning) => expect(understood(line, asked)).toEqual(meaning));

it("any text is read without a fault, and no question is both answered and in doubt", () => {
  const words =
    "no not or and but , . ? : rain heavy scouts mine sweepers wind 5 m / s twenty hundred a point minus drones".split(
      " ",
    );
  const lines = fc.array(
    fc.oneof({ arbitrary: fc.constantFrom(...words), weight: 9 }, fc.string({ unit: "grapheme" })),
  );
  fc.assert(
    fc.property(lines, fc.constantFrom(undefined, ...questions.values()), (line, asked) => {
      const { answers, doubts } = matcher.understand(line.join(" "), asked);
      expect([...answers].filter(([question, answer]) => doubts.has(question) || Number.isNaN(answer))).toEqual([]);
    }),
    { seed: 7, numRuns: 500 },
  );
});
