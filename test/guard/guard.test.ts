import { NEVER, Observable, Subject } from "rxjs";
import { describe, expect, it } from "vitest";
import { Guard } from "../../src/guard/guard.js";
import { Unable } from "../../src/motion/driver.js";
import { velocityDriver } from "../../src/motion/velocity-driver.js";
import { VehicleModel } from "../../src/sim/field/vehicle-model.js";
import { fleetOf, goal, TestClock } from "../field/rig.js";

const act = goal("Act");

/** One body on a simulated machine, with its calls kept for the test to answer. */
function bench(script: unknown, settings = {}, ports = {}, args = {}, others = {}) {
  const fleet = fleetOf({
    places: { Dock: { x: 4, y: 3, yaw: "90deg" } },
    fence: { x: [-5, 50], y: [-5, 5] },
    vehicles: { V: { kind: "drone", home: [0, 0], ...settings }, ...others },
    actions: { First: [], Act: script },
  });
  const [vehicle, clock] = [fleet.vehicles.get("V"), new TestClock()];
  const machine = new VehicleModel(vehicle, clock);
  const battery$ = new Subject();
  const port = {
    pose: () => machine.pose(),
    command: (it) => machine.command(it),
    motors: (on) => machine.motors(on),
    battery$,
  };
  const [calls, reports] = [[], []];
  const call = (made) =>
    new Observable((subscriber) => {
      const entry = {
        ...made,
        open: true,
        subscriber,
        answer: (body = {}, status = "succeeded") => subscriber.next({ status, body }),
      };
      calls.push(entry);
      if (made.via === "topic") entry.answer();
      return () => (entry.open = false);
    });
  const driver = velocityDriver(vehicle, clock, port);
  const beacons = { send() {}, beacons$: NEVER };
  const body = new Guard({ fleet, vehicle, clock, driver, beacons, call, topic: () => undefined, ...ports });
  body.reports$.subscribe((report) => report.kind === "whereabouts" || reports.push(report));
  body.lease(1e9);
  body.start({ ...act, args });
  return { body, clock, machine, calls, reports, battery$ };
}

describe("a call", () => {
  const spray = { action: "spray", type: "farm/Spray" };

  it("is filled in with places, in the vehicle's own frame", () => {
    const goalFields = { target: { header: { frame_id: "map" }, pose: "$Dock.pose" }, list: ["$Dock.x", "$$5"] };
    const { calls } = bench([{ ...spray, goal: goalFields }], { kind: "rover", frame: { origin: [1, 1] } });
    expect(calls).toMatchObject([{ via: "action", name: "spray", type: "farm/action/Spray" }]);
    expect(calls[0].message).toEqual({
      target: {
        header: { frame_id: "map" },
        pose: {
          position: { x: 3, y: 2, z: 0 },
          orientation: { x: 0, y: 0, z: expect.closeTo(0.707), w: expect.closeTo(0.707) },
        },
      },
      list: [3, "$5"],
    });
  });

  it.each([
    [{ code: 0, litres: 2 }, "succeeded", { result: "success", outputs: { used: 2 } }],
    [{ code: 0 }, "aborted", { result: "failure", because: "spray aborted" }],
    [{ code: 3 }, "succeeded", { result: "failure", because: "spray gave code = 3" }],
    [{ code: 105 }, "aborted", { result: "unable", because: "spray gave code = 105" }],
    [{ code: 0 }, "canceled", { result: "unable" }],
  ])("judges %j, %s", (result, status, outcome) => {
    const tests = { success: { field: "code", equals: 0 }, unable: { field: "code", above: 100 } };
    const { calls, reports } = bench([{ ...spray, ...tests, outputs: { used: "litres" } }]);
    calls[0].answer(result, status);
    expect(reports).toMatchObject([outcome]);
  });

  it("is filled in with the step's arguments, and gives back places", () => {
    const line = {
      ...spray,
      goal: { at: "$bed.point", litres: "$litres", mix: [1, "$litres"] },
      outputs: { end: "pose" },
    };
    const args = { bed: { kind: "place", x: 4, y: 2, z: 0.8 }, litres: 1.5 };
    const { calls, reports, clock } = bench([line], { kind: "rover", frame: { origin: [1, 1] } }, {}, args);
    expect(calls[0].message).toEqual({ at: { x: 3, y: 1, z: 0.8 }, litres: 1.5, mix: [1, 1.5] });
    calls[0].answer({ pose: { position: { x: 3, y: 1, z: 0 } } });
    clock.run(1000);
    expect(reports).toMatchObject([{ result: "success", outputs: { end: { kind: "place", x: 4, y: 2 } } }]);
  });

  it("is inability when it is refused", () => {
    const { calls, reports } = bench([spray]);
    calls[0].subscriber.error(new Unable("spray refused the goal"));
    expect(reports).toMatchObject([{ result: "unable", because: "spray refused the goal" }]);
  });

  it("is cancelled on suspension and made again on resumption, with a deadline that counts running time", () => {
    const { body, clock, calls, reports } = bench([{ ...spray, deadline: "10s" }]);
    clock.run(6000);
    body.suspend(act);
    clock.run(60_000);
    body.resume(act);
    clock.run(3999);
    expect([calls.map(({ open }) => open), reports]).toEqual([[false, true], []]);
    clock.run(1);
    expect(reports).toMatchObject([{ result: "unable", because: "spray took more than 10 s" }]);
    expect(calls[1].open).toBe(false);
  });

  it("is undone whenever its step stops, by the guard too, and renewed when it goes on", () => {
    const pump = (data: boolean) => ({ publish: "pump", type: "std_msgs/Bool", message: { data } });
    const { body, clock, calls, reports } = bench([{ ...pump(true), stop: pump(false) }, { wait: "10s" }]);
    const sent = () => calls.map(({ message }) => message.data);
    body.lease(4000);
    clock.run(5000);
    expect(sent()).toEqual([true, false]);
    body.lease(1e9);
    body.resume(act);
    clock.run(6000);
    expect(sent()).toEqual([true, false, true, false]);
    expect(reports.at(-1)).toMatchObject({ result: "success" });
  });

  it("that moves the vehicle tells the others where it is, and where it is bound", () => {
    const sent = [];
    const others = { W: { kind: "rover", home: [9, 0] } };
    const ports = { beacons: { send: (beacon) => sent.push(beacon), beacons$: NEVER } };
    const { clock, machine } = bench([{ ...spray, goal: { to: "$Dock.point" } }], { kind: "rover" }, ports, {}, others);
    machine.command({ forwardMps: 1, leftMps: 0, upMps: 0, turnRadps: 0 });
    clock.run(3000);
    const claim = [
      { x: expect.closeTo(2.8, 0), y: 0 },
      { x: 4, y: 3 },
    ];
    expect(sent.at(-1)).toMatchObject({ adrift: true, claim });
  });

  it("that takes the vehicle out of the fence is cancelled, and the vehicle stopped", () => {
    const { clock, calls, reports, machine } = bench([{ ...spray, goal: { to: "$Dock.point" } }], { kind: "rover" });
    machine.command({ forwardMps: -1, leftMps: 0, upMps: 0, turnRadps: 0 });
    clock.run(20_000);
    expect(reports.at(-1)).toMatchObject({ result: "unable", because: "it is outside the fence" });
    expect(calls[0].open).toBe(false);
    expect(machine.truth().x).toBeGreaterThan(-5.3);
  });

  it("is rehearsed where there is nothing to call", () => {
    const script = [
      { ...spray, takes: "3s" },
      { ...spray, moves_to: "Dock" },
    ];
    const { clock, reports, machine } = bench(script, { kind: "rover" }, { call: undefined });
    clock.run(2900);
    expect(machine.truth().x).toBe(0);
    clock.run(20_000);
    expect([reports[0].result, machine.truth().x]).toEqual(["success", expect.closeTo(4, 0.5)]);
  });
});

describe("an argument that a call sends", () => {
  const at = (x, y, z?) => ({ kind: "place", x, y, z });
  const area = (westM) => ({ kind: "area", corners: [at(westM, -5), at(50, -5), at(50, 5), at(westM, 5)] });
  const topic = (message) => ({ publish: "go", type: "lab/Go", message });
  const service = (request) => ({ service: "go", type: "lab/Go", request });
  const inMap = (position) => topic({ header: { frame_id: "map" }, position });
  const own = { function: "water" };

  it.each([
    [topic({ to: "$to.pose" }), at(4, 0), at(60, 0)],
    [service({ east: "$to.x", north: "$to.y" }), at(4, 0), at(4, 6)],
    [{ action: "go", type: "lab/Go", goal: { via: ["$to.point", "$Dock.point"] } }, at(4, 0), at(60, 0)],
    [{ ...service({ to: "$to.point" }), moves_to: "Dock" }, at(4, 0), at(60, 0)],
    [{ ...topic({}), stop: service({ to: "$to.point" }) }, at(4, 0), at(60, 0)],
    [{ ...topic({}), resume: inMap({ x: "$to", y: 0, z: 1 }) }, 4, 60],
    [inMap({ x: "$to", y: 0, z: 1 }), 4, -60],
    [inMap({ x: "$to.y", y: "$to.x" }), at(4, 0), at(40, 0)],
    [own, at(4, 0), at(60, 0)],
    [own, [at(4, 0)], [at(4, 0), at(60, 0)]],
    [own, area(-5), area(-6)],
  ])("is held against the fence before anything is sent, in case %#", (call, inside, outside) => {
    const outcome = (line, to) => {
      const { clock, calls, reports } = bench([line], {}, {}, { to });
      clock.run(100);
      return calls.length > 0 ? "sent" : `${reports[0].result}: ${reports[0].because}`;
    };
    expect(outcome(call, inside)).toBe("sent");
    expect(outcome(call, outside)).toMatch(/^unable: .*outside the fence/);
    expect(outcome({ ...call, moves_to: false }, outside)).toBe("sent");
  });
});

describe("the operator", () => {
  function flying(settings = {}, ports = {}) {
    const world = bench([{ go_to: [40, 0] }], settings, ports);
    world.clock.run(10_000);
    return world;
  }
  const ended = (motion: Observable<never>) => {
    const state = { done: false };
    motion.subscribe({ complete: () => (state.done = true) });
    return state;
  };

  it("pauses a vehicle without its agent knowing", () => {
    const { body, clock, machine, reports } = flying();
    body.pause();
    clock.run(30_000);
    expect([machine.truth().x < 14, machine.truth().z, reports]).toEqual([true, expect.closeTo(1.5, 1), []]);
    body.resume();
    clock.run(25_000);
    expect(reports).toMatchObject([{ result: "success" }]);
  });

  it("cannot leave a paused drone hovering once its link is lost", () => {
    const { body, clock, machine } = flying();
    body.pause();
    body.lease(0);
    clock.run(15_000);
    expect(machine.truth().z).toBe(0);
  });

  it("aborts: it lands on the spot, says when it is down, and takes no goal until it is reset", () => {
    const { body, clock, machine, reports } = flying();
    const landing = ended(body.abort("the operator aborted"));
    clock.run(1000);
    expect(landing.done).toBe(false);
    clock.run(6000);
    expect([landing.done, machine.truth().z, machine.truth().x > 10]).toEqual([true, 0, true]);
    body.start(act);
    expect(reports.at(-1)).toMatchObject({ result: "unable", because: "the operator aborted" });
    body.reset();
    body.start(act);
    clock.run(40_000);
    expect(reports.at(-1)).toMatchObject({ result: "success" });
  });

  it.each([100, 700, 1500])("aborts %i ms into a take-off", (afterMs) => {
    const { body, clock, machine } = bench([{ go_to: [40, 0] }]);
    clock.run(afterMs);
    const landing = ended(body.abort("stop"));
    clock.run(8000);
    expect([landing.done, machine.truth().z, machine.working]).toEqual([true, 0, false]);
  });

  it("parks a drone at home, and a rover where it is", () => {
    for (const [kind, x] of [
      ["drone", 0],
      ["rover", 5],
    ] as const) {
      const { body, clock, machine } = flying({ kind });
      const parking = ended(body.park());
      clock.run(20_000);
      expect([parking.done, machine.truth()]).toMatchObject([true, { x: expect.closeTo(x, 0), z: 0 }]);
    }
  });

  it.each(["shutDown", "park", "abort"])("finishes %s for a parked drone whose pose has drifted since", (end) => {
    const { body, clock, machine } = bench([{ take_off: 2 }, "land"]);
    clock.run(30_000);
    const pose = machine.pose.bind(machine);
    machine.pose = () => ({ ...pose(), x: 0.3 });
    const ending = ended(body[end]("stop"));
    clock.run(1000);
    expect(ending.done).toBe(true);
  });

  it("does not take a parked drone's slow drift for motion", () => {
    const { body, clock, machine, battery$ } = bench([{ take_off: 2 }, "land"]);
    clock.run(30_000);
    const pose = machine.pose.bind(machine);
    machine.pose = () => ({ ...pose(), x: 0.3 });
    battery$.next({ fraction: 0.9 });
    clock.run(1000);
    expect(body.status().parked).toBe(true);
  });

  it("cuts the motors only when told to", () => {
    const { body, clock, machine } = flying();
    expect(body.cutMotors()).toBe(true);
    expect(machine.truth().z).toBe(0);
    clock.run(10_000);
    expect(machine.working).toBe(false);
  });

  it("times the lease on the agent's clock, not on a simulator's that has stopped", () => {
    const leaseClock = new TestClock();
    const { body, reports } = flying({}, { leaseClock });
    body.lease(800);
    leaseClock.run(800);
    expect(reports).toEqual([{ kind: "halted", goal: "Act" }]);
  });
});

describe("a battery", () => {
  it("that gives only volts is not judged by one dip", () => {
    const { clock, reports, battery$ } = bench([{ go_to: [2, 0] }, { hold: "1h" }], {
      battery: { volts: { full: 4.1, empty: 3.1 } },
    });
    const read = (...readings: number[]) => readings.forEach((volts) => (battery$.next({ volts }), clock.run(1000)));
    read(3.8, 3.8, 3.8, 2.9, 3.8, NaN, 3.7);
    expect(reports).toEqual([]);
    read(...Array(15).fill(3.25));
    expect(reports[0]).toMatchObject({ kind: "fitness", fit: false });
  });

  it("that gives no readings is reckoned from the time in the air", () => {
    const { clock, machine, reports } = bench([{ go_to: [30, 0] }, { hold: "1h" }], { battery: { lasts: "4min" } });
    clock.run(300_000);
    expect([reports[0].fit, machine.fell, machine.truth().z]).toEqual([false, false, 0]);
  });

  it("that gives no readings is not taken for full by a guard that restarts in the air", () => {
    let written;
    const memory = { read: () => written, write: (it) => (written = structuredClone(it)) };
    const flight = () => bench([{ go_to: [5, 0] }, { hold: "1h" }], { battery: { lasts: "4min" } }, { memory });
    const first = flight();
    first.clock.run(120_000);
    first.body.close();
    expect(flight().body.status().battery).toBeCloseTo(0.53, 1);
  });
});
