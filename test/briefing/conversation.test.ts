import { describe, expect, it } from "vitest";
import { teamReply } from "../../src/briefing/polled-sources.js";
import { questionsAsked } from "./orders.js";
import { converse, libraryOf } from "./support.js";

const questions = {
  Night: { ask: "Night?", answers: { yes: ["night"] } },
  Task: { ask: "Task?", answers: { inspect: [], search: [], patrol: [] } },
  Wind: { ask: "Wind?", unit: "m/s", agent: { member: "weather", action: "Forecast", gives: "wind" } },
  Sky: { ask: "Sky?", answers: { dry: [], rain: [] }, agent: { member: "weather", action: "Forecast", gives: "sky" } },
  Height: { ask: "Height?", unit: "m" },
};
const LIBRARY = {
  questions,
  cases: {
    Inspect: { when: { Task: "inspect" } },
    InspectByNight: { when: { Task: "inspect", Night: true } },
    Search: { when: { Task: "search", Wind: { below: 8 }, Sky: "dry" } },
    Patrol: { when: { Task: "patrol" }, needs: ["route"], mission: { with: { height: "$Height" } } },
    Road: { part: "route", when: { Sky: "rain" } },
    Field: { part: "route", when: { Sky: "dry" } },
  },
};

describe("a briefing", () => {
  it.each([1, 2])(
    "finds each of 200 generated cases in at most half the questions of a fixed order (seed %i)",
    async (seed) => {
      const { right, briefing, fixed } = await questionsAsked(seed, { cases: 200 });
      expect(right).toBe(200);
      expect(briefing).toBeLessThanOrEqual(fixed / 2);
    },
    60_000,
  );

  it("asks the most telling question first, then what the case quotes, then about the parts that it needs", async () => {
    expect(await converse(LIBRARY, ["patrol", "30", "rain"])).toMatchObject({
      asked: ["Task", "Height", "Sky"],
      cases: ["Patrol", "Road"],
    });
  });

  it("takes several answers from one line, and asks none of them again", async () => {
    expect(await converse(LIBRARY, ["patrol in the rain at a height of 20 m"])).toMatchObject({
      asked: ["Task"],
      cases: ["Patrol", "Road"],
    });
  });

  it.each(["make tea", "search or patrol", "not a search"])(
    "asks again after %j, and takes nothing from it",
    async (line) => {
      const { asked, answers, standing } = await converse(LIBRARY, [line]);
      expect([asked, answers, standing.kind]).toEqual([["Task", "Task"], {}, "open"]);
    },
  );

  it("takes an exception over the general case, and only where it applies", async () => {
    expect((await converse(LIBRARY, ["inspect", "yes"])).cases).toEqual(["InspectByNight"]);
    expect((await converse(LIBRARY, ["inspect", "no"])).cases).toEqual(["Inspect"]);
  });

  it("does not take the last case left until its other conditions are confirmed", async () => {
    const agreed = await converse(LIBRARY, ["search", "yes"]);
    expect(agreed.remarks[2].question.ask).toBe("That leaves Search. Is it so that Wind is below 8m/s and Sky is dry?");
    expect(agreed.cases).toEqual(["Search"]);
    expect((await converse(LIBRARY, ["search", "no", "8"])).standing).toEqual({
      kind: "no-fit",
      why: expect.stringContaining("No case fits."),
    });
  });

  it("goes on from a dead end once an answer is corrected", async () => {
    expect((await converse(LIBRARY, ["search, dry, wind 9 m/s", "wind: 7"])).cases).toEqual(["Search"]);
    expect((await converse(LIBRARY, ["search, dry, wind 9 m/s", "sorry, actually the wind is 7 m/s"])).cases).toEqual([
      "Search",
    ]);
  });

  it("asks which holds when a line goes against an earlier one", async () => {
    expect(await converse(LIBRARY, ["patrol", "we inspect"])).toMatchObject({
      asked: ["Task", "Height", "Task"],
      answers: {},
    });
  });

  it("lets the person choose between cases that no answer tells apart", async () => {
    const twins = { questions, cases: { Slow: { when: { Sky: "dry" } }, Quick: { when: { Sky: "dry" } } } };
    expect(await converse(twins, ["dry", "slow or quick", "2"])).toMatchObject({
      asked: ["Sky", "Case", "Case"],
      cases: ["Quick"],
    });
    expect(await converse(LIBRARY, ["inspect", "I don't know", "inspect by night", "yes"])).toMatchObject({
      asked: ["Task", "Night", "Case", "Confirmed"],
      cases: ["InspectByNight"],
    });
  });

  it("explains itself at help, and hears nothing after quit", async () => {
    const { remarks, answers, standing } = await converse(LIBRARY, ["patrol", "eh", "help", "quit", "30"]);
    expect(remarks.find(({ kind }) => kind === "unclear").why).toContain('Type "help"');
    expect(remarks.find(({ kind }) => kind === "help").text).toMatch(/"skip".*Ctrl-D/);
    expect([answers, standing.kind]).toEqual([{ Task: "patrol" }, "open"]);
  });

  it("reads no part of a line that is too long", async () => {
    const { remarks, answers } = await converse(LIBRARY, [`patrol ${"on ".repeat(4000)}`]);
    expect([remarks[1].why, answers]).toEqual([expect.stringContaining("at most 10000 characters"), {}]);
  });
});

describe("listening", () => {
  const listen = (...lines: string[]) => converse(LIBRARY, lines, { listen: true });

  it("asks nothing, passes over other talk, and hears a correction after the cases were settled", async () => {
    const { asked, cases, remarks } = await listen(
      "Morning all",
      "we inspect at night",
      "yes",
      "Correction, not at night",
    );
    expect([asked, cases]).toEqual([[], ["Inspect"]]);
    expect(remarks.filter(({ kind }) => kind === "passed-over").map(({ text }) => text)).toEqual([
      "Morning all",
      "yes",
    ]);
  });

  it("asks back about what could mean two things", async () => {
    expect(await listen("we inspect", "maybe at night", "no")).toMatchObject({ asked: ["Night"], cases: ["Inspect"] });
  });

  it("asks back when the next line gives a second figure for an amount", async () => {
    expect(await listen("search, dry, wind 5 m/s", "rising to 15", "15")).toMatchObject({
      asked: ["Wind"],
      standing: { kind: "no-fit" },
    });
  });

  it("drops an answer that later talk denies", async () => {
    expect((await listen("patrol in the rain, height 9 m", "it will not rain")).standing).toMatchObject({
      kind: "open",
      question: { name: "Sky" },
    });
  });

  it("asks for what is missing once the talk is over", async () => {
    expect(await listen("we inspect", "That's all.", "yes")).toMatchObject({
      asked: ["Night"],
      cases: ["InspectByNight"],
    });
  });
});

describe("a question that an agent can answer", () => {
  const replying = (outputs) => ({
    consult: async ({ gives }) => outputs[gives] ?? Promise.reject(new Error("it is down")),
  });

  it("is not put to the person", async () => {
    expect(await converse(LIBRARY, ["search"], replying({ wind: 7.5, sky: "Dry and sunny" }))).toMatchObject({
      asked: ["Task"],
      cases: ["Search"],
    });
  });

  it.each([undefined, "fog", "dry, then rain", { sky: "dry" }, 3])(
    "is put to the person if the agent says %j",
    async (sky) => {
      const { asked, remarks } = await converse(LIBRARY, ["search"], replying({ wind: "10 km/h", sky }));
      expect(asked).toEqual(["Task", "Sky"]);
      expect(remarks.filter(({ kind }) => kind === "unavailable")).toMatchObject([
        { by: "weather", question: { name: "Sky" } },
      ]);
    },
  );

  it("is put to no agent if no remaining case depends on it", async () => {
    const library = { questions, cases: { ...LIBRARY.cases, Search: { when: { Task: "search" } } } };
    expect((await converse(library, ["search"], replying({}))).remarks.map(({ kind }) => kind)).toEqual([
      "asked",
      "answered",
    ]);
  });

  it("counts no robot as ready that is silent, busy or unfit, and gives no lowest battery while one is unknown", () => {
    const { Night, Height } = Object.fromEntries(libraryOf(LIBRARY).questions);
    const rows: any = [
      { robot: "a", agent: "waiting", vehicle: "idle", battery: 0.9 },
      { robot: "b", agent: "waiting", vehicle: "idle", battery: 0.1, trouble: "battery low" },
      { robot: "c", agent: "running", vehicle: "silent" },
      { robot: "d", agent: "silent" },
    ];
    expect(teamReply({ team: "ready" }, Height, rows)).toBe(1);
    expect([["a"], ["a", "b"], ["z"]].map((of) => teamReply({ team: "ready", of }, Night, rows))).toEqual([
      true,
      false,
      false,
    ]);
    expect(teamReply({ team: "battery", of: ["a", "b"] }, Height, rows)).toBe(0.1);
    expect(() => teamReply({ team: "battery" }, Height, rows)).toThrow("no battery is reported by c");
    expect(() => teamReply({ team: "ready" }, Height, rows.slice(3))).toThrow("no robot answers");
  });
});
