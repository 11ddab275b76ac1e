import { join } from "node:path";
import { get } from "node:https";
import { once } from "node:events";
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { servePerson } from "../../src/console/phone.js";
import { PersonMemory } from "../../src/members/person-memory.js";
import { PersonBody } from "../../src/members/person.js";
import { atTerminal } from "../../src/members/terminal.js";
import { Schedule } from "../../src/sim/schedule.js";
import { has, makeCertificate } from "../radio/mosquitto.js";
import { scratch } from "../support/cli.js";
import { compileInline } from "../support/compile.js";
import { phoneAt } from "./support.js";

const MINUTE = 60_000;

function person({ autonomy = undefined, simulated = false, settings = {}, memory = undefined } = {}) {
  const { mission, fleet } = compileInline({
    recipes: `
      ACTION Swap GIVES (charge: number, at: place)
      DECISION MayGo(wind: speed) WITHIN 1min
      DECISION IfLate OPTIONS wait, "call it off" WITHIN 1min ELSE wait
      EVENT Late(delay: duration)
      R => Goal
      SUBACTIONS: Swap, MayGo(1m/s), IfLate
      SUCCEED_WHEN: Swap`,
    mission: { goal: "Goal", agents: { pilot: { can: ["Swap", "MayGo", "IfLate"] } } },
    fleet: { simulated, members: { pilot: { person: { late: "Late", ...settings } } } },
  });
  const [clock, reports, member] = [new Schedule(), [], fleet.members.get("pilot")];
  const body = new PersonBody({ member, mission, fleet, clock, notice() {} }, autonomy, memory);
  body.reports$.subscribe((report) => reports.push(report));
  let count = 0;
  return {
    body,
    reports,
    member,
    give(action: string, args = undefined) {
      const goal = { id: String(++count), action, step: action, args };
      body.start(goal);
      return { goal, task: body.tasks().task?.id };
    },
    pass(ms: number) {
      const untilMs = clock.now() + ms;
      clock.add(untilMs, () => undefined);
      while (clock.nextMs <= untilMs) clock.advance();
    },
  };
}

describe("a person", () => {
  it("is unable after two minutes of silence, and is offered work again when they say so", () => {
    const { body, give, pass, reports } = person();
    give("Swap");
    pass(2 * MINUTE - 1);
    expect(reports).toEqual([]);
    pass(1);
    body.answer({ verb: "back" });
    expect(reports).toMatchObject([
      { result: "unable", because: "pilot did not answer within 2min" },
      { kind: "fitness", fit: true },
    ]);
  });

  it("has longer once they accept, more when they are late, and loses no time on hold", () => {
    const { body, give, pass, reports } = person();
    const { goal, task } = give("Swap");
    body.answer({ verb: "accept", task });
    body.answer({ verb: "late", task, byMs: 5 * MINUTE });
    body.suspend(goal);
    expect(() => body.answer({ verb: "failed", task })).toThrow(/on hold/);
    pass(60 * MINUTE);
    body.resume(goal);
    pass(20 * MINUTE - 1);
    expect(reports).toEqual([{ kind: "percept", event: "Late", payload: { delay: 300 } }]);
    pass(1);
    expect(reports[1]).toMatchObject({ result: "unable", because: "pilot did not report in time" });
  });

  it("has as long for a question after an operator's pause as they had before it", () => {
    const { body, give, pass, reports } = person();
    const { goal } = give("MayGo");
    pass(20_000);
    body.stand({ paused: true });
    body.suspend(goal);
    pass(60 * MINUTE);
    expect(body.tasks().task.leftMs).toBe(40_000);
    body.stand({ paused: false });
    body.resume(goal);
    pass(40_000 - 1);
    expect(reports).toEqual([]);
    pass(1);
    expect(reports).toMatchObject([{ result: "failure" }]);
  });

  it("has only what is left of the team's deadline, for a question and for a task", () => {
    const { body, pass, reports } = person();
    body.start({ id: "1", action: "MayGo", step: "MayGo", leftMs: 39_000 });
    expect(body.tasks().task.leftMs).toBe(39_000);
    pass(39_000);
    expect(reports).toMatchObject([{ result: "failure" }]);
    const goal = { id: "2", action: "Swap", step: "Swap", leftMs: 5 * MINUTE };
    body.start(goal);
    body.answer({ verb: "accept", task: body.tasks().task.id });
    expect(body.tasks().task.leftMs).toBe(5 * MINUTE);
    pass(5 * MINUTE);
    body.cancel(goal);
    expect(body.tasks().past[0].outcome).toBe("its deadline has passed");
  });

  it("keeps a task across a restart only in the same run, and only if the agent takes it back", () => {
    const [path, warnings] = [join(scratch(), "pilot.tasks"), []];
    const proxy = (originMs: number) =>
      person({ memory: new PersonMemory(path, originMs, (text) => warnings.push(text)) });
    const first = proxy(1);
    const { goal, task } = first.give("Swap");
    first.body.answer({ verb: "away" });
    first.body.close();
    const kept = readFileSync(path);
    for (const [originMs, adopts, id] of [
      [1, true, task],
      [1, false, undefined],
      [2, true, undefined],
    ] as const) {
      writeFileSync(path, kept);
      const { body, pass } = proxy(originMs);
      body.stand({ paused: false });
      if (adopts) body.adopt(goal);
      pass(1);
      expect([body.tasks().task?.id, body.tasks().away]).toEqual([id, "You said that you are away."]);
    }
    writeFileSync(path, kept.subarray(0, 40));
    expect([proxy(1).body.tasks().task, warnings]).toEqual([undefined, [expect.stringContaining("offered afresh")]]);
  });

  it("has a task put on hold when the lease lapses", () => {
    const { body, give, pass, reports } = person();
    body.lease(800);
    const { task } = give("MayGo");
    pass(800);
    expect(() => body.answer({ verb: "choose", task, choice: "yes" })).toThrow(/on hold/);
    expect(reports).toEqual([{ kind: "halted", goal: "1" }]);
  });

  it("cannot answer a task that is over, nor approve by saying done", () => {
    const { body, give, reports } = person();
    const first = give("MayGo");
    body.cancel(first.goal);
    const { task } = give("MayGo");
    expect(() => body.answer({ verb: "choose", task: first.task, choice: "yes" })).toThrow(/is over/);
    expect(() => body.answer({ verb: "done", task })).toThrow("The answer is yes or no.");
    expect(() => body.answer({ verb: "choose", task, choice: "sure" })).toThrow("The answer is yes or no.");
    expect(reports).toEqual([]);
  });

  it("refuses an approval by silence, and gives a choice's default", () => {
    const { give, pass, reports } = person();
    for (const action of ["MayGo", "IfLate"]) {
      give(action);
      pass(MINUTE);
    }
    expect(reports).toMatchObject([{ result: "failure" }, { result: "success", outputs: { choice: "wait" } }]);
  });

  it("is answered for by a rule, but never with a yes in a real team, and only their own answers are learned", () => {
    const learned = [];
    const autonomy = {
      consult: (decision) => ({ answer: decision === "MayGo" ? "yes" : "call it off", rule: "by a rule" }),
      learn: (...lesson) => learned.push(lesson.slice(0, 3)),
    };
    const [real, desk] = [person({ autonomy }), person({ autonomy, simulated: true })];
    desk.give("MayGo");
    real.give("IfLate");
    real.give("MayGo");
    real.pass(MINUTE);
    real.body.answer({ verb: "choose", task: real.give("MayGo", { wind: 3 }).task, choice: "no" });
    expect(desk.reports).toMatchObject([{ result: "success", because: "by a rule" }]);
    expect(real.reports).toMatchObject([
      { outputs: { choice: "call it off" } },
      { result: "failure" },
      { result: "failure" },
    ]);
    expect(learned).toEqual([["MayGo", { wind: 3 }, "no"]]);
  });
});

it("a person at a terminal answers each task by its number", () => {
  const { body, give, reports } = person();
  const shown = [];
  const type = atTerminal(body, (line) => shown.push(line));
  const answerTo = (line) => (type(line), shown.at(-1));
  give("MayGo", { wind: 3.25 });
  expect(shown[0]).toBe("Question 1: MayGo (wind: 3.25 m/s). You have 1min, and silence means no.");
  expect(answerTo("yes")).toMatch(/Begin with the task's number/);
  type("1 YES");
  give("Swap");
  expect(answerTo("1 yes")).toMatch(/not the one in hand/);
  type("2 accept");
  expect(answerTo("2 late 5")).toMatch(/late 5min/);
  expect(answerTo("2 done charge=full at=1, 2")).toBe('"charge" must be a number.');
  expect(answerTo("2 done charge=95% at = 1, 2")).toBe("Swap: done, with charge = 0.95; at = (1, 2).");
  give("IfLate");
  type("3 Call it off");
  give("Swap");
  type("4 decline no gloves");
  expect(reports).toMatchObject([
    { result: "success" },
    { result: "success", outputs: { charge: 0.95, at: { x: 1, y: 2 } } },
    { outputs: { choice: "call it off" } },
    { result: "unable", because: "pilot declined: no gloves" },
  ]);
});

describe("a person's link", () => {
  async function serve({ body, member }, path: string) {
    const server = await servePerson(body, member.person, path);
    onTestFinished(() => server.close());
    return server;
  }

  it("is on loopback, is kept from other users, outlives a restart and is withdrawn with its file", async () => {
    const [pilot, path] = [person(), join(scratch(), "pilot.link")];
    const first = await serve(pilot, path);
    expect([new URL(first.url).hostname, statSync(path).mode & 0o777]).toEqual(["127.0.0.1", 0o600]);
    first.close();
    const second = await serve(pilot, path);
    expect(second.url).toBe(first.url);
    second.close();
    rmSync(path);
    expect(phoneAt((await serve(pilot, path)).url).token).not.toBe(phoneAt(first.url).token);
  });

  it.skipIf(!has("openssl"))("is served over TLS (needs openssl)", async () => {
    const folder = scratch();
    const tls = makeCertificate(folder, "base");
    const { url } = await serve(person({ settings: { tls } }), join(folder, "pilot.link"));
    const [response] = await once(get(url, { ca: readFileSync(tls.cert), agent: false }), "response");
    expect([url.slice(0, 6), response.resume().statusCode]).toEqual(["https:", 200]);
  });
});
