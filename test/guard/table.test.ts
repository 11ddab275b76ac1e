/** Walks every state of the guard and every input. */
import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { initialState, ruleFor, transition, unfitBy } from "../../src/guard/machine.js";
import { type Input, PARTS, RULES, type State, TRANSITIONS } from "../../src/guard/table.js";

const INPUTS = Object.keys(TRANSITIONS) as Input[];
const STATES = Object.entries(PARTS).reduce(
  (states, [part, values]) => states.flatMap((state) => values.map((value) => ({ ...state, [part]: value }))),
  [{}],
) as State[];

const response = (state: State) => ruleFor(state).response;
const down = ({ phase }: State) => phase === "ground" || phase === "wheels";
/** The responses that may take a vehicle somewhere else than down. */
const travels = (state: State) => ["work", "go-home", "lost-link", "idle"].includes(response(state));

/** The inputs that lead from any state in which `holds` is true to one in which it is not. */
const waysOut = (holds: (state: State) => boolean, from = holds) =>
  INPUTS.filter((input) => STATES.some((state) => from(state) && !holds(transition(state, input))));
const counterexample = (when: (state: State) => boolean, then: (state: State) => boolean) =>
  STATES.find((state) => when(state) && !then(state));

describe("the pilot wins", () => {
  it("commands nothing while somebody else has the vehicle, its motors are cut, or it cannot tell who flies it", () => {
    const notOurs = ({ control, mission, phase, link }: State) =>
      control === "pilot" ||
      mission === "motors-cut" ||
      phase === "unknown" ||
      (link === "silent" && phase !== "wheels");
    expect(counterexample(notOurs, (state) => response(state) === "hands-off" && !!unfitBy(state))).toBeUndefined();
  });

  it("gives way to a takeover in every state", () => {
    expect(STATES.find((state) => response(transition(state, "taken-over")) !== "hands-off")).toBeUndefined();
  });
});

describe("no surprise start", () => {
  const piloted = ({ control }: State) => control === "pilot";

  it("takes a vehicle back only by a hand-back in the air, or by a release", () => {
    expect(waysOut(piloted)).toEqual(["handed-back", "release"]);
    expect(waysOut(piloted, (state) => piloted(state) && state.phase !== "air")).toEqual(["release"]);
  });

  it("takes a drone that came down while its guard was dead to have been landed by somebody else", () => {
    const found = (state: State) => transition(transition(state, "restarted"), "on-the-ground");
    expect(
      counterexample(
        ({ phase }) => phase === "air",
        (state) => piloted(found(state)),
      ),
    ).toBeUndefined();
  });

  it("moves no vehicle that was at work on the ground when its guard died, until it is released", () => {
    const atWork = (state: State) => down(state) && state.lease !== "unused";
    const kept = (state: State) => down(state) && state.control !== "muster";
    expect(counterexample(atWork, (state) => kept(transition(state, "restarted")))).toBeUndefined();
    expect(counterexample(kept, (state) => !travels(state))).toBeUndefined();
    expect(waysOut(({ control }) => control !== "muster", kept)).toEqual(["release"]);
  });

  it("ends a motor cut only by a release, and an abort only by a start", () => {
    expect(waysOut(({ mission }) => mission === "motors-cut")).toEqual(["release"]);
    expect(waysOut(({ mission }) => mission === "aborted" || mission === "motors-cut")).toEqual(["start"]);
  });
});

describe("stops stop", () => {
  it("lets no vehicle travel after an abort, whatever it was doing", () => {
    expect(STATES.find((state) => travels(transition(state, "abort")))).toBeUndefined();
  });

  it("lets no vehicle travel after a pause, but for a drone in the air whose battery is low", () => {
    const drained = ({ phase, battery }: State) => phase === "air" && battery === "low";
    const paused = (state: State) => transition(state, "pause");
    expect(counterexample((state) => travels(paused(state)), drained)).toBeUndefined();
  });

  it("keeps a paused vehicle on the ground where it is, whatever happens next", () => {
    expect(
      counterexample(
        (state) => down(state) && state.operator === "paused",
        (it) => !travels(it),
      ),
    ).toBeUndefined();
  });

  it("sends a paused drone home when its battery runs low", () => {
    const inputs: Input[] = ["goal-running", "in-the-air", "pause", "battery-low"];
    expect(ruleFor(inputs.reduce(transition, initialState(true)))).toMatchObject({ response: "go-home" });
  });

  it("lifts a pause only on a person's word, or for a landing", () => {
    expect(waysOut(({ operator }) => operator === "paused")).toEqual(["land", "resume", "abort", "cut-motors"]);
  });

  it("answers a lost link in the same way with a goal or without", () => {
    const cutOff = ({ lease }: State) => lease === "lapsed" || lease === "expired";
    const same = (state: State) =>
      response(state) === response({ ...state, goal: "none" }) && response(state) !== "idle";
    expect(counterexample(cutOff, same)).toBeUndefined();
  });
});

it("works only when it is fit, unpaused and in touch", () => {
  const mayWork = (state: State) =>
    state.goal === "running" && state.operator === "go" && !["lapsed", "expired"].includes(state.lease);
  const works = (state: State) => response(state) === "work";
  expect(counterexample(works, mayWork)).toBeUndefined();
  // The guard gives up the goals of an unfit vehicle. Only a low battery on the ground has no rule of its own besides.
  const fit = (state: State) => !unfitBy(down(state) ? { ...state, battery: "ok" } : state);
  expect(counterexample(works, fit)).toBeUndefined();
});

it("has no row that nothing can reach, and no state from which the vehicle can never work again", () => {
  const key = (state: State) => Object.values(state).join();
  const reached = new Map([true, false].map(initialState).map((state) => [key(state), state]));
  for (const state of reached.values()) {
    for (const next of INPUTS.map((input) => transition(state, input)))
      if (next !== state && !reached.has(key(next))) reached.set(key(next), next);
  }
  const states = [...reached.values()];
  expect(new Set(states.map(ruleFor))).toEqual(new Set(RULES));
  expect(INPUTS.filter((input) => states.every((state) => transition(state, input) === state))).toEqual([]);

  const mending = "restarted on-the-ground release start resume goal-running".split(" ") as Input[];
  expect(states.find((state) => response(mending.reduce(transition, state)) !== "work")).toBeUndefined();
});

it("is the table that the manual shows", () => {
  const manual = readFileSync(new URL("../../docs/guard.md", import.meta.url), "utf8");
  const tableUnder = (heading: string) =>
    manual
      .split(`## ${heading}\n`)[1]
      .match(/(^\|.*\n)+/m)[0]
      .trim()
      .split("\n")
      .slice(2)
      .map((row) =>
        row
          .split("|")
          .slice(1, -1)
          .map((cell) => cell.replaceAll("`", "").trim()),
      );
  const words = (pattern: object, joint: string) =>
    Object.entries(pattern)
      .map(([part, values]) => `${part} ${joint} ${[values].flat().join(" or ")}`)
      .join(", ") || "always";

  expect(tableUnder("The state").map(([part, values]) => [part, values.split(", ")])).toEqual(Object.entries(PARTS));
  expect(tableUnder("What the vehicle does")).toEqual(RULES.map((it) => [words(it.when, "is"), it.response, it.duty]));
  expect(tableUnder("How the state changes")).toEqual(
    INPUTS.flatMap((input) =>
      TRANSITIONS[input].map(({ when, then }) => [input, words(when, "is"), words(then, "becomes")]),
    ),
  );
});
