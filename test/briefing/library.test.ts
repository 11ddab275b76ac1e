import { expect, it } from "vitest";
import { formatDiagnostic } from "../../src/language/diagnostics.js";
import { tryLibrary } from "./support.js";

const problems = (library: string | object) => tryLibrary(library).diagnostics.map(formatDiagnostic);
const written = (question: string, oneCase: string) =>
  `format: 1\nquestions:\n  Sky: { ask: Sky?, answers: { dry: , rain: } }\n  Wind: { ask: Wind?, unit: m/s }\n  More: ${question}\ncases:\n  One: ${oneCase}\n`;

it.each([
  ["{ when: { Skye: dry } }", '7:18: error unknown-question: "Skye" is not a question. Did you mean "Sky"?'],
  [
    "{ when: { Sky: [dry, rein] } }",
    '7:29: error unknown-answer: "rein" is not an answer to "Sky". Did you mean "rain"?',
  ],
  ["{ when: { Sky: { min: 1 } } }", "7:23: error bad-value: Expected dry or rain, not a range."],
  ["{ when: { Wind: { below: 8kg } } }", '7:33: error wrong-unit: "8kg" is not a speed'],
  ["{ when: { Wind: { min: 8, below: 8 } } }", "7:24: error bad-value: No amount is in this range."],
  ["{ when: { Wind: { belwo: 8 } } }", '7:26: error unknown-key: "belwo" is not a key here. Did you mean "below"?'],
  ["{ when: { Wind: [1, 2] } }", "7:24: error bad-value: Expected an amount, or a range"],
  ["{ when: { Sky: } }", "7:18: error"],
  ["{ needs: [route] }", '7:18: error unknown-part: No case supplies the part "route".'],
  ["{ part: route }", "6:1: error no-cases: No case begins a mission."],
  ["{ mission: { gaol: Fly } }", '7:21: error unknown-key: "gaol" is not a key here. Did you mean "goal"?'],
  ["{ mission: { patience: soon } }", '7:31: error bad-value: "soon" is not a duration'],
  [
    "{ mission: { with: { at: [$Wnd] } } }",
    '7:34: error unknown-question: "Wnd" is not a question. Did you mean "Wind"?',
  ],
  ["{ mission: { allocator: { command: [mine] } } }", "7:32: error bad-value: A case cannot carry an allocator"],
])("the case %s is refused at its place", (oneCase, problem) => {
  expect(problems(written("{ ask: More? }", oneCase))[0]).toContain(`cases.yaml:${problem}`);
});

it.each([
  [
    "{ ask: A, answers: { a: [north field], b: [fields north] } }",
    '5:52: error duplicate: These words already mean "a".',
  ],
  ['{ ask: A, answers: { a: ["?"], b: } }', "5:34: error bad-value: A phrase has at least one word"],
  ["{ ask: A, unit: m, answers: { a: } }", '5:28: error bad-value: A question with a unit has no "answers".'],
  ["{ ask: A, unit: metres }", "5:25: error bad-value: Expected count, number, %"],
  ["{ ask: A, agent: { team: battery } }", '5:26: error bad-value: A battery answers a question with unit: "%".'],
  ["{ ask: A, agent: { member: weather } }", "5:26: error bad-value: Expected { team: ready }"],
  ["{ unit: m }", '5:3: error missing-key: "ask" needs a value.'],
])("the question %s is refused at its place", (question, problem) => {
  expect(problems(written(question, "{}"))).toEqual([expect.stringContaining(`cases.yaml:${problem}`)]);
});

it("a library of another format, or of none, is refused", () => {
  expect(problems("format: 2\ncases: { One: }")).toEqual([
    expect.stringMatching(/^cases.yaml:1:9: .*reads libraries with "format: 1"/),
  ]);
  expect(problems("cases: { One: }")).toEqual([expect.stringContaining('Write "format: 1".')]);
});

it("a library past a limit is refused", () => {
  const many = (count: number, value: unknown) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`N${index}`, value]));
  expect(problems({ cases: many(10_001, null) })).toEqual([expect.stringContaining("at most 10000 cases")]);
  expect(problems({ questions: { Q: { ask: "Q", answers: many(201, null) } }, cases: { One: {} } })).toEqual([
    expect.stringContaining("at most 200 answers"),
  ]);
}, 30_000);
