import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { AutonomyLearner } from "../../src/members/autonomy/learner.js";
import { RELATIONS } from "../../src/members/autonomy/rules.js";
import { rulesInWords } from "../../src/members/autonomy/words.js";
import { scratch } from "../support/cli.js";
import { compileInline } from "../support/compile.js";
import { agree, deputyOf, IF_LATE, read } from "./support.js";

const file = (...rules: string[]) => ["Rules of speaker", "IfLate:", ...rules].join("\n");
const answer = (learner, late: number, more = {}) => learner.consult("IfLate", { late: 60 * late, ...more }).answer;
function teach(learner, alone = true, [short, long] = ["wait", "delay"]) {
  for (const late of [2, 3, 4, 5, 15, 20, 25, 30])
    learner.learn("IfLate", { late: 60 * late, role: "speaker" }, late < 10 ? short : long, alone);
}
const learned = (learner) => rulesInWords("speaker", "", learner.learned());

describe("a person's proxy", () => {
  it("suggests what it has learned, and answers only once that is agreed", () => {
    const learner = deputyOf();
    teach(learner);
    expect(learner.consult("IfLate", { late: 1200 })).toEqual({ suggests: "delay", learnable: true });
    expect(learned(learner)).toContain("  wait if late is at most 10min  # fits 4 of 4 answers\n");
    agree(learner, learned(learner));
    expect(learner.consult("IfLate", { late: 1200 })).toEqual({
      answer: "delay",
      rule: `by speaker's rule "delay if late is over 10min" (agreement 1)`,
    });
  });

  it("keeps to the agreed rules whatever it learns later", () => {
    const learner = deputyOf();
    teach(learner);
    agree(learner, learned(learner));
    for (let round = 0; round < 3; round++) teach(learner, true, ["call it off", "call it off"]);
    expect([learned(learner), answer(learner, 20)]).toEqual([expect.stringContaining('always "call it off"'), "delay"]);
  });

  it("learns apart where to ask", () => {
    const learner = deputyOf();
    for (const weekly of [true, false])
      for (const late of [2, 3, 20, 30]) learner.learn("IfLate", { late: 60 * late, weekly }, "wait", weekly);
    agree(learner, learned(learner));
    expect(learned(learner)).toContain("ask me if weekly is false");
    expect([true, false].map((weekly) => answer(learner, 9, { weekly }))).toEqual(["wait", undefined]);
  });

  it("goes on asking a person who never left anything to it", () => {
    const learner = deputyOf();
    teach(learner, false);
    agree(learner, learned(learner));
    expect(answer(learner, 20)).toBeUndefined();
  });

  it("asks if any rule says to, if none fits, and if an unknown value leaves a doubt", () => {
    const learner = deputyOf();
    agree(learner, file("wait if late is under 5min", "delay if role is speaker", "ask me if weekly is no"));
    const weekly = true;
    expect(answer(learner, 1, { weekly })).toBe("wait");
    expect(answer(learner, 9, { weekly, role: "speaker" })).toBe("delay");
    for (const more of [
      { weekly: false },
      {},
      { weekly, late: "soon", role: "speaker" },
      { weekly, late: 600, role: "x" },
    ])
      expect(answer(learner, 1, more)).toBeUndefined();
  });

  it('asks only what no rule answers after "otherwise ask me", and all after "always ask me"', () => {
    const learner = deputyOf();
    for (const last of ["otherwise ask me", "ask me otherwise", "Otherwise, ask me."]) {
      agree(learner, file("delay if late is at most 20min", last));
      expect([answer(learner, 15), answer(learner, 25)]).toEqual(["delay", undefined]);
      expect(rulesInWords("speaker", "", learner.agreed())).toContain("20min\n  otherwise ask me\n");
    }
    agree(learner, file("delay if late is at most 20min", "always ask me"));
    expect(answer(learner, 15)).toBeUndefined();
    expect(learner.agreed()[0].remark).toContain("No other rule counts");
  });

  it("asks again once the decision is declared otherwise, and still learns from the older answers", () => {
    const folder = scratch();
    teach(deputyOf({ folder }));
    agree(deputyOf({ folder }), file("always wait"));
    const wider = deputyOf({ folder, declaration: IF_LATE.replace("late:", "attendees: number = 2, late:") });
    expect(wider.consult("IfLate", { late: 1200, attendees: 9 })).toEqual({ suggests: "delay", learnable: true });
  });
});

describe("a file of rules", () => {
  it("reads back as the rules that were put in words, whatever their texts hold", () => {
    const learner = deputyOf();
    const clause = fc.oneof(
      fc.record({
        parameter: fc.constant("late"),
        relation: fc.constantFrom(...Object.keys(RELATIONS)),
        value: fc.double({ noNaN: true, min: -1e9, max: 1e9 }).map((value) => Number(value.toPrecision(9)) + 0),
      }),
      fc.record({
        parameter: fc.constant("role"),
        relation: fc.constantFrom("is", "is not"),
        value: fc
          .oneof(fc.constantFrom("not", "and", "", 'a"\n#\u009b“'), fc.string({ unit: "binary" }))
          .map((it) => it.normalize()),
      }),
    );
    const rule = fc.record({
      answer: fc.constantFrom(undefined, "wait", "call it off"),
      clauses: fc.array(clause, { minLength: 1, maxLength: 3 }),
    });
    const property = fc.property(fc.array(rule, { maxLength: 4 }), (rules) => {
      const text = rulesInWords("speaker", "", [{ topic: learner.topics.get("IfLate"), rules }]);
      expect(text).not.toMatch(/[^\P{Cc}\n]/u);
      expect(read(learner, text)).toEqual({ book: new Map([["IfLate", rules]]), problems: [] });
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("means the same however it is typed", () => {
    const learner = deputyOf();
    const typed =
      "\uFEFFRULES OF speaker:\r\n\r\nIfLate :\r\n\t“call it off” IF late>0.5 h And weekly = Yes # why\r\nOtherwise wait";
    const clean = file('"call it off" if late is over 30min and weekly is true', "always wait");
    expect(read(learner, typed)).toEqual({ book: read(learner, clean).book, problems: [] });
  });

  it.each([
    ...["'speaker'", "‘speaker’", "speaker.", "speaker;", '"speaker".', "'speaker'."].map((it) => [
      `role is ${it}`,
      "speaker",
    ]),
    ["role is 'the chair's aide' # it's them", "the chair's aide"],
    ["role is speaker, and weekly is yes.", "speaker"],
    ['role is "Inc."', "Inc."],
    ...["5 minutes", "5mins", "5 Min.", "300 seconds", "300 secs, and weekly is no"].map((it) => [
      `late is ${it}`,
      300,
    ]),
    ["late is 1.5 hours.", 5400],
  ])("reads the value in: %s", (test, value) => {
    const { book, problems } = read(deputyOf(), file(`wait if ${test}`));
    expect([problems, book.get("IfLate")[0].clauses[0].value]).toEqual([[], value]);
  });

  it.each([
    [file("wait if late > 5 weeks"), /^rules:3:16: error wrong-unit: "5 weeks" is not a duration/],
    ...["(speaker)", "speaker?", "'speaker", "`speaker`", "«speaker»"].map((it) => [
      file(`wait if role is ${it}`),
      /^rules:3:17: error bad-value.*punctuation/,
    ]),
    [file("otherwise ask me", "wait if late > 5min"), /^rules:4:1: error no-effect/],
    ["", /^rules:1:1: error missing-line/],
    ["Rules of chair\nIfLate:\nalways wait", /^rules:1:10: error wrong-person/],
    ["Rules of speaker\nalways wait", /^rules:2:1: error syntax/],
    ["Rules of speaker\nIfLat:\nalways wait", /^rules:2:1: error unknown-action.*Did you mean "IfLate"/],
    [file("IfLate:"), /^rules:3:1: error duplicate/],
    [file("dealy if late > 5min"), /^rules:3:1: error bad-value.*Did you mean "delay"/],
    [file("wait"), /^rules:3:5: error syntax: Expected "if" or "always"/],
    [file("wait if lat > 5min"), /^rules:3:9: error unknown-value/],
    [file("wait if late > 5"), /^rules:3:16: error wrong-unit: 5 needs a unit/],
    [file("wait if late > 1,5min"), /^rules:3:16: error wrong-unit/],
    [file("wait if role is over x"), /^rules:3:9: error wrong-type/],
    [file("wait if weekly is often"), /^rules:3:19: error wrong-type/],
    [file("ask me if role is speeker"), /^rules:3:19: error bad-value.*Did you mean "speaker"/],
    [file("wait if late < 1s or weekly is no"), /^rules:3:19: error syntax.*write a second rule/],
    [file("always wait", "delay if late > 5min"), /^rules:4:1: error no-effect/],
    [file(...Array(5000).fill("wait if late < 1s")), /^rules:5002:1: error limit/],
  ])("places the problem in case %#", (text, problem) => {
    const learner = deputyOf();
    learner.learn("IfLate", { role: "speaker" }, "wait");
    expect(read(learner, text).problems).toEqual([expect.stringMatching(problem)]);
  });
});

describe("what is stored", () => {
  const inside = (folder: string, name = "") => join(folder, "speaker.autonomy", name);

  it("is still read in format 1", () => {
    const learner = deputyOf({ folder: join(import.meta.dirname, "format-1") });
    expect([answer(learner, 20), learner.warnings]).toEqual(["delay", []]);
    expect(learned(learner)).toContain("delay if late is over 10min");
  });

  it("loses no whole answer to a line that a power cut tore, and leaves a later format's alone", () => {
    const folder = scratch();
    const learner = deputyOf({ folder });
    learner.learn("IfLate", { late: 60 }, "wait");
    appendFileSync(inside(folder, "answers.jsonl"), '\n{"format":2}\n{"format":1,"at":"20');
    learner.learn("IfLate", { late: 60 }, "wait");
    expect(learned(learner)).toMatch(/always wait +# fits 2 of 2/);
    expect(learner.warnings).toEqual([expect.stringMatching(/answers.jsonl:3 is of format 2.*2 such/)]);
    expect(readFileSync(inside(folder, "answers.jsonl"), "utf8")).toContain('{"format":2}');
  });

  it("keeps every agreement, and falls back on none when the last is damaged", () => {
    const folder = scratch();
    const learner = deputyOf({ folder });
    for (const rule of ["always wait", "always delay"]) agree(learner, file(rule));
    expect([readdirSync(inside(folder)), answer(learner, 1)]).toEqual([["agreed-1.json", "agreed-2.json"], "delay"]);
    writeFileSync(inside(folder, "agreed-2.json"), "{");
    expect([answer(learner, 1), learner.warnings]).toEqual([undefined, [expect.stringContaining("is damaged")]]);
  });

  it("does not take one person's agreement for another's", () => {
    const folder = scratch();
    agree(deputyOf({ folder }), file("always wait"));
    cpSync(inside(folder), join(folder, "chair.autonomy"), { recursive: true });
    expect(answer(deputyOf({ folder, person: "chair" }), 1)).toBeUndefined();
  });

  it("asks, and says what it could not keep, when the folder cannot be used", () => {
    const learner = deputyOf({ folder: join(scratch({ file: "" }), "file") });
    learner.learn("IfLate", { late: 60 }, "delay");
    expect([answer(learner, 1), learner.warnings[0]]).toEqual([
      undefined,
      expect.stringMatching(/not kept: .*"delay"/),
    ]);
  });
});

describe("a decision is always put to the person", () => {
  const fleet = {
    vehicles: {
      owl: { kind: "drone", home: [0, 0] },
      mule: { kind: "rover", home: [9, 0] },
      base: { kind: "station" },
    },
    actions: {
      Scan: [{ hold: "1s" }],
      Haul: [{ hold: "1s" }],
      Note: [{ wait: "1s" }],
      FarmAlarm: [{ function: "ring", arms: false }],
      Prime: [{ function: "prime" }],
    },
  };
  function deputyIn(recipes: string, { flying = true, reactions = [], folder = scratch() } = {}) {
    const agents = {
      speaker: { can: ["Ask"] },
      owl: { can: ["Scan"] },
      mule: { can: ["Haul"] },
      base: { can: ["Note", "Prime", "FarmAlarm"] },
    };
    const compiled = compileInline({
      recipes: `DECISION Ask WITHIN 1min\nR => Goal\n${recipes.replaceAll("; ", "\n")}`,
      mission: { goal: "Goal", agents, reactions },
      fleet: flying ? fleet : { ...fleet, vehicles: { ...fleet.vehicles, owl: { kind: "rover", home: [0, 0] } } },
    });
    return new AutonomyLearner({ ...compiled, person: "speaker", folder, warn: expect.unreachable });
  }

  it.each([
    ["a drone's step waits for it", "SUBACTIONS: Ask, Scan; SUCCEED_WHEN: Scan; Scan := Ask"],
    [
      "that is through another step",
      "SUBACTIONS: Ask, Note, Scan; SUCCEED_WHEN: Scan; STAGES: Ask THEN Note THEN Scan",
    ],
    ["that is through a fact", "SUBACTIONS: Ask, Scan; SUCCEED_WHEN: Scan; STEP Ask MAKES Ok; STEP Scan NEEDS Ok"],
    ["it can end the plan of a drone in the air", "SUBACTIONS: Ask, Scan; SUCCEED_WHEN: Ask * Scan"],
    ["a drone cleans up", "SUBACTIONS: Ask, Scan; SUCCEED_WHEN: Ask; STEP Scan CLEANUP"],
    [
      "both are in plans of their own",
      "SUBACTIONS: P, Q; SUCCEED_WHEN: Q; Q := P; RP => P; SUBACTIONS: Ask; SUCCEED_WHEN: Ask; RQ => Q; SUBACTIONS: Scan; SUCCEED_WHEN: Scan",
    ],
    [
      "the flight before it is repeated",
      "SUBACTIONS: P; SUCCEED_WHEN: P; STEP P REPEAT 2 TIMES; RP => P; SUBACTIONS: Scan, Ask; SUCCEED_WHEN: Ask; Ask := Scan",
    ],
    [
      "its refusal leads back to the flight",
      "SUBACTIONS: Scan, Ask, Goal; SUCCEED_WHEN: Ask + Goal; Ask := Scan; Goal := Ask @ FAILURE",
    ],
    ["a function may arm something after it", "SUBACTIONS: Ask, Prime; SUCCEED_WHEN: Prime; Prime := Ask"],
  ])("if %s", (_, recipes) => {
    const learner = deputyIn(recipes);
    expect(learner.consult("Ask", {})).toEqual({ learnable: false });
    expect(read(learner, "Rules of speaker\nAsk:\nalways yes").problems).toEqual([
      expect.stringMatching(/:3:1: error always-asked/),
    ]);
  });

  it("if a reaction flies, or it is part of a reaction in a mission that does", () => {
    const after = "SUBACTIONS: Scan, Ask; SUCCEED_WHEN: Ask; Ask := Scan";
    expect(deputyIn(after, { reactions: [{ when: "Seen", during: "Goal", do: "Scan" }] }).barred("Ask")).toMatch(
      /Scan/,
    );
    const reactions = [{ when: "Seen", during: "Goal", do: "Ask" }];
    expect(deputyIn("SUBACTIONS: Scan; SUCCEED_WHEN: Scan", { reactions }).barred("Ask")).toMatch(/Scan/);
  });

  it("if a later step is done by a program that may arm, by a drone in a way of its own, or by a recruit", () => {
    const barred = (declarations: string, mission: object, fleet?: object) => {
      const recipes = `DECISION Ask WITHIN 1min\n${declarations}\nR => Goal\nSUBACTIONS: Ask, Next\nSUCCEED_WHEN: Next\nNext := Ask`;
      const compiled = compileInline({ recipes, mission: { goal: "Goal", ...mission }, fleet });
      return new AutonomyLearner({
        ...compiled,
        person: "speaker",
        folder: scratch(),
        warn: expect.unreachable,
      }).barred("Ask");
    };
    const team = (...can: string[]) => ({ agents: { speaker: { can: ["Ask"] }, other: { can } } });
    const member = (other: object | string) => ({ members: { speaker: "person", other } });
    const station = (Next: object[] | undefined, own: object) => ({
      simulated: true,
      vehicles: { other: { kind: "station", actions: { Next }, ...own } },
    });
    const publish = { publish: "/order", type: "std_msgs/msg/String", message: { data: "takeoff" } };
    const ways = (whole: object, one: object) => [
      member({ ...whole, actions: { Next: { command: ["python3", "motoren_scharf.py"], ...one } } }),
      member({ ...whole, actions: { Next: { post: "http://127.0.0.1/launch", ...one } } }),
      station([{ ...publish, ...one }], whole),
      station([{ function: "tidy", ...one }], whole),
    ];
    const unseen = (whole: object) => [member({ person: true, ...whole }), station(undefined, whole)];
    const [safe, unsafe] = [{ arms: false }, { arms: true }];
    for (const fleet of [...ways({}, {}), ...ways(safe, unsafe), ...unseen({})])
      expect(barred("", team("Next"), fleet)).toMatch(/does not say "arms: false" of how other does that/);
    for (const fleet of [...ways(safe, {}), ...ways({}, safe), ...unseen(safe), station([{ wait: 1 }], {})])
      expect(barred("", team("Next"), fleet)).toBeUndefined();
    expect(barred("", team("Next"), station([{ ...publish, ...safe }, publish], {}))).toMatch(/arms: false/);
    const arming = { service: "mavros/cmd/arming", type: "mavros_msgs/srv/CommandBool" };
    for (const call of [arming, { ...publish, stop: arming }])
      expect(barred("", team("Next"), station([call], safe))).toMatch(/other may fly or arm/);
    const owl = { vehicles: { other: { ...fleet.vehicles.owl, ...safe } }, actions: { Scan: fleet.actions.Scan } };
    expect(barred("ACTION Scan IS Next", team("Scan"), owl)).toMatch(/other may fly or arm/);
    expect(barred("", { ...team(), wanted: { borrowed: { can: ["Next"] } } })).toMatch(/recruit/);
    expect(barred("", { ...team("Next"), wanted: { witness: { can: ["Ask"] } } }, station(undefined, safe))).toMatch(
      /recruit/,
    );
  });

  it("though rules for it were agreed where nothing flew", () => {
    const [recipes, folder] = ["SUBACTIONS: Ask, Scan; SUCCEED_WHEN: Scan; Scan := Ask", scratch()];
    const atDesk = deputyIn(recipes, { flying: false, folder });
    agree(atDesk, "Rules of speaker\nAsk:\nalways yes");
    expect(atDesk.consult("Ask", {})).toHaveProperty("answer", "yes");
    expect(deputyIn(recipes, { folder }).consult("Ask", {})).toEqual({ learnable: false });
  });

  it("but not once the flying is over, and only a rover and a station have work left", () => {
    const steps =
      "SUBACTIONS: Scan, Ask, Haul, FarmAlarm; SUCCEED_WHEN: Haul; STAGES: Scan THEN Ask THEN Haul, FarmAlarm";
    expect(deputyIn(steps).barred("Ask")).toBeUndefined();
  });
});
