import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Subject } from "rxjs";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Caller } from "../../src/operator/caller.js";
import { operatorsChannel, robotsChannel } from "../../src/operator/channel.js";
import { Responder } from "../../src/operator/responder.js";
import { hasMosquitto, startBroker } from "../radio/mosquitto.js";
import { openGuards } from "./guards.js";

/** An operator and a robot, with every packet to the robot kept, and a way back that can be cut. */
async function link() {
  const [down, up, recorded] = [new Subject(), new Subject(), []];
  const air = { answers: true, recorded, play: (bytes) => down.next(bytes) };
  const tuning = (packets$, send) => ({
    team: "lab",
    connection: { key },
    notice() {},
    dds: () => ({ packets$, send, close() {} }),
  });
  const key = randomBytes(32);
  const caller = new Caller(await operatorsChannel(tuning(up, (_, bytes) => (recorded.push(bytes), down.next(bytes)))));
  /** `skewMs` is how wrong its time of day is. */
  const robot = async (skewMs = 0) => {
    const life = { obeyed: [], laterMs: 0 };
    const clock = { steadyMs: () => performance.now() + life.laterMs, dayMs: () => Date.now() + skewMs + life.laterMs };
    const endpoint = {
      part: "host",
      name: "r",
      handlers: new Proxy({}, { get: (_, verb) => () => life.obeyed.push(verb) > 0 }),
      state: () => ({ part: "host", problems: [] }),
    };
    new Responder(await robotsChannel(tuning(down, (_, bytes) => air.answers && up.next(bytes))), endpoint, clock);
    await sleep(5);
    return life;
  };
  const give = (command) => caller.ask({ command }, { everyMs: 10, forMs: 300, enough: ([heard]) => !!heard?.receipt });
  return { air, robot, give };
}

const START = { verb: "start", edition: "" };
const YEAR_MS = 365 * 86_400_000;

describe("the operator's channel", () => {
  it("asks no more while answers to earlier questions are coming, but goes on repeating an order", async () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const callsMade = (question) => {
      const [messages$, calls] = [new Subject(), []];
      const caller = new Caller({ messages$, send: (call) => calls.push(call) } as any);
      void caller.ask(question, { everyMs: 10, forMs: 1000, enough: () => false });
      for (let robot = 0; robot < 10; robot++) {
        vi.advanceTimersByTime(10);
        messages$.next({ ...calls[0], responder: `r${robot}` });
      }
      const whileBehind = calls.length;
      vi.advanceTimersByTime(20);
      return [whileBehind, calls.length];
    };
    expect(callsMade({})).toEqual([2, 3]);
    expect(callsMade({ command: { verb: "abort" } })).toEqual([11, 13]);
  });

  it("answers one of the copies of an order that were waiting, and none once its receipt has come", async () => {
    const [calls$, answers$, calls, answers] = [new Subject(), new Subject(), [], []];
    const send = (answer) => (answers.push(answer), answers$.next(answer));
    new Responder(
      { messages$: calls$, send } as any,
      { name: "r", handlers: { abort: () => true }, state: () => ({}) } as any,
    );
    await sleep(5);
    const caller = new Caller({ messages$: answers$, send: (call) => calls.push(call) } as any);
    const asked = caller.ask(
      { command: { verb: "abort" } },
      { everyMs: 5, forMs: 5000, enough: () => calls.length > 40 },
    );
    await vi.waitUntil(() => calls.length >= 3, { interval: 1 });
    const waiting = [...calls];
    for (const call of waiting) calls$.next(call);
    await vi.waitUntil(() => answers.length > 0, { interval: 1 });
    const sinceAnswer = calls.length;
    await asked;
    for (const call of calls.slice(sinceAnswer)) calls$.next(call);
    await sleep(5);
    expect(answers).toMatchObject([{ serial: waiting.at(-1).serial, receipt: { id: waiting[0].order.id } }]);
  });

  it("carries out an order once, however often it is repeated or played back", async () => {
    const { air, robot, give } = await link();
    const { obeyed } = await robot();
    for (const order of [START, { verb: "pause" }, { verb: "resume" }]) await give(order);
    air.recorded.forEach(air.play);
    expect(obeyed).toEqual(["start", "pause", "resume"]);
  });

  it("gives a restarted robot nothing from a recording, not even a stop", async () => {
    const { air, robot, give } = await link();
    await robot();
    for (const order of [START, { verb: "abort" }, { verb: "cut-motors" }]) await give(order);
    await sleep(5);
    const restarted = await robot();
    air.recorded.forEach(air.play);
    expect(restarted.obeyed).toEqual([]);
  });

  it("drops an order that was held up on its way", async () => {
    const { air, robot, give } = await link();
    const life = await robot();
    await give({ verb: "resume" });
    life.laterMs = 60_000;
    air.answers = false;
    await give(START);
    await give({ verb: "abort" });
    expect(life.obeyed).toEqual(["resume"]);
  });

  it("believes an answer only from the last 5 s of its own calls", () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const [messages$, calls, heard] = [new Subject(), [], []];
    const [earlier, caller] = [0, 1].map(() => new Caller({ messages$, send: (call) => calls.push(call) } as any));
    caller.heard$.subscribe(({ responder, roundTripMs }) => heard.push([responder, Math.round(roundTripMs)]));
    for (const each of [earlier, caller]) each.call({});
    vi.advanceTimersByTime(4900);
    messages$.next({ ...calls[0], responder: "recorded" });
    messages$.next({ ...calls[1], responder: "slow" });
    vi.advanceTimersByTime(200);
    messages$.next({ ...calls[1], responder: "stale" });
    expect(heard).toEqual([["slow", 4900]]);
  });

  it("drops an order in which any byte has changed", async () => {
    const { air, robot, give } = await link();
    const { obeyed } = await robot();
    await give({ verb: "abort" });
    const other = await robot(-5000);
    const [genuine] = air.recorded;
    for (const index of genuine.keys()) air.play(Buffer.from(genuine).fill(genuine[index] ^ 1, index, index + 1));
    expect([obeyed, other.obeyed]).toEqual([["abort"], []]);
  });

  it("takes only a stop across a link that has only ever worked one way", async () => {
    const { air, robot, give } = await link();
    air.answers = false;
    const { obeyed } = await robot();
    for (const order of [START, { verb: "resume" }, { verb: "cut-motors" }, { verb: "pause" }, { verb: "abort" }])
      await give(order);
    expect(obeyed).toEqual(["pause", "abort"]);
  });

  it("stops a robot whose clock is a year out, over one way once it has been started", async () => {
    const { air, robot, give } = await link();
    const { obeyed } = await robot(-YEAR_MS);
    await give(START);
    air.answers = false;
    const now = performance.now.bind(performance);
    const day = Date.now;
    const spies = [
      vi.spyOn(performance, "now").mockImplementation(() => now() + 600_000),
      vi.spyOn(Date, "now").mockImplementation(() => day() + 600_000),
    ];
    onTestFinished(() => spies.forEach((spy) => spy.mockRestore()));
    await give({ verb: "abort" });
    expect(obeyed).toEqual(["start", "abort"]);
  });
});

describe.skipIf(!hasMosquitto)("guards with no agents, with mosquitto", { timeout: 60_000 }, () => {
  async function driving(count) {
    const broker = await startBroker();
    const rig = await openGuards(count, { broker, key: randomBytes(32) });
    onTestFinished(() => rig.close().then(() => broker.remove()));
    for (const guard of rig.guards) guard.drive();
    const last = () => rig.guards.map(({ commands }) => commands.at(-1)?.what);
    await vi.waitUntil(() => last().every((what) => what === "go"), 10_000);
    return { ...rig, last };
  }

  it("stop on abort, and take no further goal", async () => {
    const { guards, control, last } = await driving(3);
    expect((await control.stop("abort")).confirmed.toSorted()).toEqual(["r0", "r1", "r2"]);
    for (const guard of guards) guard.drive();
    await sleep(200);
    expect(last()).toEqual(["stop", "stop", "stop"]);
  });

  it("cut the motors of only the vehicle named", async () => {
    const { guards, control } = await driving(2);
    expect(await control.cutMotors("r1")).toEqual({ confirmed: ["r1"], refused: [], silent: [] });
    expect(guards.map(({ commands }) => commands.some(({ what }) => what === "cut"))).toEqual([false, true]);
    expect(guards[0].body.status().duty).toBe("working");
  });
});
