/** A recruit may be a drone that the proxy knows nothing of, so no run has both a recruit and a rule that leads to work. */
import { describe, expect, it } from "vitest";
import { AutonomyLearner } from "../../src/members/autonomy/learner.js";
import { PersonBody } from "../../src/members/person.js";
import { atTerminal } from "../../src/members/terminal.js";
import { worldOf } from "../../src/runtime/world.js";
import { hasMosquitto } from "../radio/mosquitto.js";
import { scratch } from "../support/cli.js";
import { compileInline } from "../support/compile.js";
import { runChecked } from "../support/run.js";
import { openLab, until } from "../system/lab.js";
import { agree } from "./support.js";

/** The mule would scan after the decision. It is lost before it can, and only the recruit could take over. */
function run(scenario: object, { stages = "Brief THEN Ask THEN Scan", seed = 1 } = {}) {
  const inline = {
    recipes: `DECISION Ask WITHIN 1min\nR => Goal\nSUBACTIONS: Brief, Ask, Scan\nSUCCEED_WHEN: Ask * Scan\nSTAGES: ${stages}`,
    mission: {
      goal: "Goal",
      agents: {
        base: { can: ["Brief"] },
        speaker: { can: ["Ask"] },
        mule: { can: ["Scan"] },
        mast: { can: [] },
        dock: { can: [] },
      },
    },
  };
  const { mission, fleet } = compileInline({
    ...inline,
    fleet: { simulated: true, members: { speaker: "person" }, vehicles: { mule: { arms: false } } },
  });
  const learner = new AutonomyLearner({
    mission,
    fleet,
    person: "speaker",
    folder: scratch(),
    warn: expect.unreachable,
  });
  agree(learner, "Rules of speaker\nAsk:\nalways yes");
  function field(clock) {
    const context = { member: fleet.members.get("speaker"), mission, fleet, clock, notice: expect.unreachable };
    const speaker = Object.assign(new PersonBody(context, learner), { kill() {} });
    const type = atTerminal(speaker, (line) => {
      const [, number] = /^Question (\d+)/.exec(line) ?? [];
      if (number) clock.at(clock.now() + 2000, () => type(`${number} yes`));
    });
    return {
      body: (agent, scripted) => (agent === "speaker" ? speaker : scripted),
      distanceM: () => 0,
      busy: () => !!speaker.tasks().task,
    };
  }
  const world = compileInline({
    ...inline,
    files: { "owl.yaml": "name: owl\ncan: [Scan]" },
    join: ["owl.yaml"],
    scenario: { actions: { Brief: { takes: "5s" }, Scan: { takes: "20s" } }, ...scenario },
  });
  const { events, verdict } = runChecked({ ...worldOf(world), field, seed });
  return {
    verdict,
    byRule: events("ended", "Ask").some(({ because }) => because.includes("speaker's rule")),
    overtaken: events("ended", "Ask").some(({ because }) => because.includes("a recruit joined")),
    recruited: events("joined").some(({ member }) => member === "owl"),
    scanners: events("started", "Scan").map(({ agent }) => agent),
  };
}

const lose = (...agents: string[]) => agents.map((kill) => ({ at: "10s", kill }));

describe("a recruit", () => {
  it.each([[["mule"]], [["mule", "speaker"]], [["mule", "base"]]])(
    "is not admitted once a rule has answered, though the team loses %s",
    (lost) => {
      const outcome = run({ late: { owl: "20s" }, faults: lose(...lost) });
      expect(outcome).toMatchObject({ verdict: "failure", byRule: true, recruited: false, scanners: ["mule"] });
    },
  );

  it("takes over after the person's own answer, which it makes necessary by joining first", () => {
    const outcome = run({ late: { owl: "1s" }, faults: lose("mule") });
    expect(outcome).toMatchObject({ verdict: "success", byRule: false, recruited: true });
    expect(outcome.scanners).toContain("owl");
  });

  it("that comes as the rule answers is either kept out or has the person asked", () => {
    const outcomes = Array.from({ length: 12 }, (_, index) =>
      run({ late: { owl: `${4400 + 150 * index}ms` }, radio: { delay: "100ms", loss: 0.1 } }, { seed: index + 1 }),
    );
    expect(outcomes.filter(({ verdict, byRule, recruited }) => verdict !== "success" || byRule === recruited)).toEqual(
      [],
    );
    expect(new Set(outcomes.map(({ byRule }) => byRule)).size).toBe(2);
    expect(outcomes.some(({ overtaken }) => overtaken)).toBe(true);
  });

  it("does not stand in the way of a rule that no work follows", () => {
    const outcome = run({ late: { owl: "1s" } }, { stages: "Brief THEN Scan THEN Ask" });
    expect(outcome).toMatchObject({ verdict: "success", byRule: true, recruited: true });
  });
});

it.skipIf(!hasMosquitto)("a live recruit is told that a rule has closed the team (needs mosquitto)", async () => {
  const lab = await openLab();
  const agents = { r1: { can: ["Haul"] }, speaker: { can: ["Ask"] } };
  const fleet = { simulated: true, blackout: "3s", radio: { mqtt: lab.broker.url } };
  const members = {
    speaker: "person",
    r1: { actions: { Haul: { command: ["sleep", "100"], deadline: "5min", arms: false } } },
  };
  lab.write(
    "ask.recipe",
    "DECISION Ask WITHIN 5min\nR => Goal\nSUBACTIONS: Ask, Haul\nSUCCEED_WHEN: Haul\nHaul := Ask",
  );
  lab.write("mission.yaml", { goal: "Goal", recipes: ["ask.recipe"], patience: "5min", agents });
  lab.write("scenario.yaml", {});
  lab.write("fleet.yaml", { ...fleet, members });
  lab.write("own.yaml", { ...fleet, members: { ...members, owl: members.r1 } });
  lab.write("mine.rules", "Rules of speaker\nAsk:\nalways yes");
  const agreeing = lab.muster(["rules", ".", "--fleet", "fleet.yaml", "--as", "speaker", "--agree", "mine.rules"]);
  expect(await agreeing.exited).toBe(0);
  for (const name of Object.keys(agents)) lab.start(name);
  await lab.hauler();
  const advert = lab.write("owl.yaml", { name: "owl", can: ["Haul"] });
  const owl = lab.start("owl", { args: ["--join", advert, "--fleet", "own.yaml"] });
  await until(() => owl.stderr.includes("waits to join: a learned rule has answered"));
  expect(lab.all({ kind: "joined", member: "owl" })).toEqual([]);
});
