/** The delayed meeting with the speaker's real proxy, in the embedded world. The speaker is simulated, and types at a terminal. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { AutonomyLearner } from "../../src/members/autonomy/learner.js";
import { PersonBody } from "../../src/members/person.js";
import { atTerminal } from "../../src/members/terminal.js";
import { openBag } from "../../src/record/bag.js";
import { recordRun } from "../../src/runtime/bags/simulated.js";
import { load } from "../../src/runtime/load.js";
import { worldOf } from "../../src/runtime/world.js";
import { simulate } from "../../src/sim/simulate.js";
import { loadShipped } from "../missions/shipped.js";
import { jsonLines, muster, scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";
import { eventsOf, runChecked } from "../support/run.js";

const FOLDER = join(ROOT, "recipes/delayed_meeting");
const page = readFileSync(join(ROOT, "docs/autonomy.md"), "utf8");
const block = (label: string) => new RegExp(`^\`\`\`${label}\n(.*?)^\`\`\``, "ms").exec(page)[1];
const [LEARNED, AGREE, SHOW, WITHDRAW] = block("sh")
  .match(/(?<=^muster ).*/gm)
  .map((line) => line.replace(/ (> )?mine.rules/, "").split(" "));
const loaded = loadShipped("delayed_meeting", "late");

/** They let the others wait a little and otherwise have the meeting delayed, but want a say when it is a large one. */
function meeting(folder: string, minutes: number, attendees: number) {
  const mission = { ...loaded.mission, args: { ...loaded.mission.args, attendees } };
  const locate = { ...loaded.scenario.actions.get("Locate"), outputs: { late: 60 * minutes } };
  const scenario = { ...loaded.scenario, actions: new Map(loaded.scenario.actions).set("Locate", locate) };
  const { fleet } = loaded;
  const shown: string[] = [];
  const world = worldOf({ ...loaded, mission, scenario });
  function field(clock) {
    const learner = new AutonomyLearner({ mission, fleet, person: "speaker", folder, warn: expect.unreachable });
    const context = { member: fleet.members.get("speaker"), mission, fleet, clock, notice: expect.unreachable };
    const speaker = Object.assign(new PersonBody(context, learner), { kill() {} });
    const type = atTerminal(speaker, (line) => {
      shown.push(line);
      const answer = `1 ${minutes <= 5 ? "wait" : "delay"}${attendees <= 6 ? " always" : ""}`;
      if (line.startsWith("Question")) clock.at(clock.now() + 20_000, () => type(answer));
    });
    return {
      body: (agent, scripted) => (agent === "speaker" ? speaker : scripted),
      distanceM: () => 0,
      busy: () => !!speaker.tasks().task,
    };
  }
  return { shown, options: { ...world, field, seed: 1 } };
}

function meet(folder: string, minutes: number, attendees: number) {
  const { shown, options } = meeting(folder, minutes, attendees);
  const { verdict, events } = runChecked(options);
  const [{ t, because, outputs }] = events("ended", "IfLate");
  expect([verdict, events("started", "Postpone").length]).toEqual(["success", outputs.choice === "delay" ? 1 : 0]);
  return { t: Math.round(t), because, shown, asked: shown.some((line) => line.startsWith("Question")) };
}

const rules = (folder: string, args: string[], input = "") =>
  muster([...args, "--journal", folder], { cwd: FOLDER, input });

it("asks the speaker at first, acts alone once they have agreed to what it learned, and asks again when they withdraw", () => {
  const folder = scratch();
  for (const attendees of [3, 4, 9, 10])
    for (const minutes of [3, 5, 15, 20]) expect(meet(folder, minutes, attendees).asked).toBe(true);
  expect(meet(folder, 25, 3)).toMatchObject({
    t: 21,
    because: "speaker answered delay",
    shown: expect.arrayContaining(["You usually answer delay."]),
  });

  const learned = rules(folder, LEARNED).stdout;
  expect(learned.match(/^ {2}\w.*?(?= +#)/gm)).toEqual([
    "  ask me if attendees is over 7",
    "  wait if late is at most 10min",
    "  delay if late is over 10min",
  ]);
  const file = join(folder, "mine.rules");
  writeFileSync(file, learned.replaceAll("10min", "8min"));
  expect(meet(folder, 9, 3).asked).toBe(true);
  expect(rules(folder, [...AGREE, file]).status).toBe(0);

  const because = `by speaker's rule "delay if late is over 8min" (agreement 1)`;
  expect(meet(folder, 9, 3)).toMatchObject({ t: 1, asked: false, because });
  expect(meet(folder, 9, 12).asked).toBe(true);
  expect(rules(folder, WITHDRAW).stdout).toMatch(/^# Withdrew 3 rules\.\n.*No rules, so you are asked/s);
  expect(rules(folder, WITHDRAW).stdout).toContain("none was withdrawn");
  expect(meet(folder, 9, 3).asked).toBe(true);
}, 60_000);

it("lets only the speaker's own link agree to their rules, and names the manual's rule in the bag and in muster why", () => {
  const [speaker, chair] = ["a", "b"].map((letter) => `http://127.0.0.1:4000/#${letter.repeat(24)}\n`);
  const folder = scratch({ "speaker.link": speaker, "chair.link": chair });
  expect(readFileSync(join(FOLDER, "speaker.rules"), "utf8")).toBe(block("rules"));
  for (const link of [chair, ""]) {
    const refusal = rules(folder, [...AGREE, "speaker.rules"], link);
    expect([refusal.status, refusal.stderr]).toEqual([2, expect.stringContaining("Only speaker can agree")]);
  }
  expect(jsonLines(rules(folder, [...SHOW, "--json"]).stdout)).toMatchObject([{ decision: "IfLate", rules: [] }]);
  expect(rules(folder, [...AGREE, "speaker.rules"], speaker).stdout).toContain("agreement 1: 4 rules");

  const bag = join(folder, "bag");
  const recording = recordRun(bag, loaded, meeting(folder, 15, 3).options);
  simulate(recording.options);
  recording.close();
  const events = [...openBag(bag).read()].flatMap((entry) => (entry.kind === "event" ? entry.event : []));
  expect(eventsOf(events, "ended", "IfLate")).toMatchObject([{ because: block("text").trim() }]);
  expect(muster(["why", bag, "IfLate"]).stdout).toContain(block("text").trim());
}, 60_000);

it("asks in spite of a rule once the team has a recruit, which may be a drone", () => {
  const folder = scratch({ "borrowed.yaml": "name: borrowed\ncan: [Gather]" });
  expect(rules(folder, [...AGREE, "speaker.rules"]).status).toBe(0);
  const because = (join: string[]) => {
    const files = load({
      mission: FOLDER,
      fleet: `${FOLDER}/fleet.yaml`,
      scenario: `${FOLDER}/late.scenario.yaml`,
      join,
      rehearsal: true,
    });
    const { trace } = simulate({ ...worldOf(files), field: meeting(folder, 15, 3).options.field, seed: 1 });
    return eventsOf(trace, "ended", "IfLate")[0].because;
  };
  expect([because([]), because([join(folder, "borrowed.yaml")])]).toEqual([
    block("text").trim(),
    "speaker answered delay",
  ]);
});

it.each(["z", "./l", "a/b"])("keeps an agreement in the new folder %s", (journal) => {
  const cwd = scratch();
  const files = [FOLDER, "--fleet", join(FOLDER, "fleet.yaml"), "--agree", join(FOLDER, "speaker.rules")];
  const { status } = muster(["rules", ...files, "--as", "speaker", "--journal", journal], { cwd, timeout: 30_000 });
  expect([status, readdirSync(join(cwd, journal, "speaker.autonomy"))]).toEqual([0, ["agreed-1.json"]]);
});
