/** The autopilot driver's judgement, against an autopilot that only tells its state and notes what it is sent. */
import { setTimeout as sleep } from "node:timers/promises";
import { EMPTY, lastValueFrom, Subject } from "rxjs";
import { describe, expect, it, vi } from "vitest";
import { realClock } from "../../src/agent/clock.js";
import { AutopilotDriver } from "../../src/ros/drivers/autopilot-driver.js";
import { standBy } from "../../src/ros/drivers/autopilot-standby.js";
import { parameterChecks } from "../../src/ros/drivers/mavros-readiness.js";
import { Setpoint } from "../../src/ros/drivers/setpoint.js";
import { compileFolder } from "../support/compile.js";

const vehicle = compileFolder("recipes/lab", { fleet: "px4.fleet.yaml" }).fleet.vehicles.get("Alpha");
const soon = (check: () => void) => vi.waitFor(check, { timeout: 10_000, interval: 10 });
const done = (motion) => lastValueFrom(motion, { defaultValue: undefined });

const OFFBOARD = { mode: "guided", modeName: "OFFBOARD", intendsGuided: true, hovers: true, failsafe: undefined };
const LAND = { mode: "landing", modeName: "AUTO_LAND", intendsGuided: false, hovers: false, failsafe: undefined };
const POSITION = { ...LAND, mode: "other", modeName: "POSCTL" };
const LOST_OFFBOARD = { endedBySetpoints: true, mayEscalate: false };
const RETURN = { ...POSITION, modeName: "AUTO_RTL", intendsGuided: true, failsafe: LOST_OFFBOARD };

function hovering(test) {
  const [state$, rivals$, clock, closing] = [new Subject(), new Subject(), realClock(), new AbortController()];
  const px4 = { heard: true, state: { ...OFFBOARD, armed: true, inAir: true }, sent: [], rivals$ };
  const estimator = { fix: undefined, toLocalTarget: (target) => target };
  const notes = ["steer", "halt", "select", "arm", "kill"].map((name) => [
    name,
    (what) => px4.sent.push(typeof what === "string" ? what : name),
  ]);
  const ports = { estimator, state$, rivals$, heard$: state$, battery$: EMPTY, settleMs: 0 };
  const autopilot = { ...ports, ...Object.fromEntries(notes) };
  const telling = setInterval(() => {
    if (!px4.heard) return;
    estimator.fix = { x: 0, y: 0, z: px4.state.inAir ? 10 : 0, yawRad: 0, atMs: clock.now() };
    state$.next({ ...px4.state, atMs: performance.now() });
  }, 20);
  test.onTestFinished(() => (clearInterval(telling), closing.abort()));
  const context: any = { vehicle, clock, node: { closed: closing.signal } };
  return { px4, context, autopilot, becomes: (change) => Object.assign(px4.state, change) };
}

async function underWay(test) {
  const { px4, context, autopilot, becomes } = hovering(test);
  const driver = new AutopilotDriver(context, autopilot);
  const news = [];
  driver.pilot$.subscribe((words) => news.push(words));
  driver.silence$.subscribe((words) => news.push(words || "heard"));
  await soon(() => expect(driver.airborne()).toBe(true));
  const going = done(driver.goTo({ x: 50, y: 0, z: 10 }, 4)).catch(({ message }) => message);
  await soon(() => expect(px4.sent).toContain("steer"));
  const sentInAWhile = async () => ((px4.sent = []), await sleep(400), [...new Set(px4.sent)]);
  return { px4, driver, news, going, becomes, sentInAWhile };
}

describe.concurrent("an autopilot's driver", () => {
  it("arms no drone that a pilot has landed, until it is taken back", async (test) => {
    const { driver, going, becomes, sentInAWhile } = await underWay(test);
    becomes(LAND);
    expect(await going).toBe("a pilot or a failsafe has switched it to AUTO_LAND");
    expect(driver.takeBack()).toBe("a pilot is landing it");
    becomes({ armed: false, inAir: false });
    await soon(() => expect(driver.airborne()).toBe(false));
    await expect(done(driver.takeOff(10))).rejects.toThrow("landed and disarmed it");
    expect(await sentInAWhile()).toEqual([]);

    expect(driver.takeBack()).toBeUndefined();
    done(driver.takeOff(10)).catch(() => undefined);
    await soon(async () => expect(await sentInAWhile()).toContain("guided"));
  });

  it("sends nothing while it hears nothing, nor to the failsafe that it then hears of", async (test) => {
    const { px4, news, becomes, sentInAWhile } = await underWay(test);
    px4.heard = false;
    await soon(() => expect(news).toEqual(["its autopilot is not heard"]));
    expect(await sentInAWhile()).toEqual([]);
    becomes(RETURN);
    px4.heard = true;
    expect(await sentInAWhile()).toEqual([]);
    await soon(() => expect(news.slice(1)).toEqual(["a failsafe has switched it to AUTO_RTL", "heard"]));
  });

  it("takes it for no takeover when its own first setpoint ends the failsafe that it was released from", async (test) => {
    const { px4, driver, news, going, becomes } = await underWay(test);
    becomes({ ...RETURN, mode: "holding", modeName: "AUTO_LOITER", hovers: true });
    await going;
    expect(driver.takeBack()).toBeUndefined();
    px4.sent = [];
    const holding = done(driver.hold());
    await soon(() => expect(px4.sent).toContain("halt"));
    becomes(OFFBOARD);
    await holding;
    expect(news).toEqual(["a failsafe has switched it to AUTO_LOITER"]);
  });

  it.for([
    ["a pilot's switch", POSITION, false],
    ["a failsafe that clears by itself", RETURN, "it is back in OFFBOARD, unasked"],
  ] as const)("judges a return to Offboard by %s", async ([, away, last], test) => {
    const { news, going, becomes } = await underWay(test);
    becomes(away);
    await going;
    becomes(OFFBOARD);
    await soon(() => expect(news).toContain(last));
    expect(news.includes(false)).toBe(last === false);
  });
});

describe.concurrent("an autopilot's watchdog", () => {
  async function watching(test) {
    const { px4, context, autopilot, becomes } = hovering(test);
    const stop = standBy(context, autopilot);
    await sleep(100);
    const stream = () => {
      const sending = setInterval(() => px4.rivals$.next(0), 20);
      test.onTestFinished(() => clearInterval(sending));
    };
    return { px4, stop, stream, becomes };
  }

  it("brakes the drone until the next guard's setpoints appear", async (test) => {
    const { px4, stop, stream } = await watching(test);
    expect(px4.sent).toEqual([]);
    const stopping = stop();
    await soon(() => expect(px4.sent.length).toBeGreaterThan(10));
    stream();
    await stopping;
    expect(new Set(px4.sent)).toEqual(new Set(["halt"]));
  });

  it("selects Hold if another program's setpoints outlive the guard", async (test) => {
    const { px4, stop, stream } = await watching(test);
    stream();
    await sleep(100);
    void stop();
    await soon(() => expect(px4.sent).toContain("holding"));
  });

  it("leaves a pilot's drone alone", async (test) => {
    const { px4, stop, becomes } = await watching(test);
    becomes(POSITION);
    await sleep(100);
    await stop();
    expect(px4.sent).toEqual([]);
  });
});

describe("the setpoint", () => {
  it.each([
    [40, 0],
    [3, 0],
    [0, 10],
    [20, -5],
  ])("goes %i m along and %i m up within the limits, and never past the end", (x, z) => {
    const { speedMps, climbMps, accelerationMps2 } = vehicle.limits;
    let at = { x: 0, y: 0, z: 0, yawRad: 0 };
    const setpoint = new Setpoint(vehicle, at);
    setpoint.head({ x, y: 0, z }, speedMps);
    for (let step = 0; step < 400; step++) {
      const { pose, velocity, acceleration } = setpoint.step(0.05, at);
      at = pose;
      expect(velocity.x).toBeLessThan(1.03 * speedMps);
      expect(Math.abs(velocity.z)).toBeLessThan(1.03 * climbMps);
      expect(Math.hypot(acceleration.x, acceleration.z)).toBeLessThan(1.001 * accelerationMps2);
      expect(Math.hypot(at.x, at.z)).toBeLessThanOrEqual(Math.hypot(x, z));
    }
    expect(Math.hypot(at.x - x, at.z - z)).toBeLessThan(0.05);
  });
});

describe("the parameters that MAVROS reads", () => {
  const SAFE = {
    px4: { COM_OBL_RC_ACT: 5, COM_OF_LOSS_T: 1, COM_RC_OVERRIDE: 3, COM_LOW_BAT_ACT: 3 },
    ardupilot: { BATT_FS_LOW_ACT: 2, BATT_FS_CRT_ACT: 0, FS_EKF_THRESH: 0.8, GUID_OPTIONS: 0 },
  };
  it.each([
    ["px4", "COM_OBL_RC_ACT", 0, "to 5"],
    ["px4", "COM_OBL_RC_ACT", 7, "to 5"],
    ["px4", "COM_OF_LOSS_T", 0.5, "to 1"],
    ["px4", "COM_RC_OVERRIDE", 1, "to 3"],
    ["px4", "COM_LOW_BAT_ACT", 0, "to 3"],
    ["ardupilot", "BATT_FS_LOW_ACT", 0, "to 2"],
    ["ardupilot", "FS_EKF_THRESH", 0, "to 0.8"],
    ["ardupilot", "GUID_OPTIONS", 65, "to 1"],
  ] as const)("fail %s with %s at %d", (firmware, name, value, advice) => {
    const checks = (changes) =>
      parameterChecks(firmware, new Map(Object.entries({ ...SAFE[firmware], ...changes })), true);
    expect(checks({})).toMatchObject([{ verdict: "ok" }]);
    expect(checks({ [name]: value })).toEqual([
      { what: name, verdict: "failed", detail: expect.stringMatching(`${name} is ${value}.*Set .*${advice}`) },
    ]);
  });
});
