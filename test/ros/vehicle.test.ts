/** The agent's action client against a real `muster vehicle` process. */
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { serveAction } from "../../src/ros/actions.js";
import { PERCEPTS, PERFORM, STATE } from "../../src/ros/graph.js";
import { OPEN_LINK } from "../../src/ros/guard-link.js";
import { RELIABLE } from "../../src/ros/node.js";
import { RemoteBody } from "../../src/ros/remote-body.js";
import { roverSite } from "./rover.js";
import { collect, linkIn, noRos, openNode, soon } from "./support.js";

const goal = (action, id = action) => ({ id, action, step: `Errand/${action}` });
const driving = goal("Driving");
const result = (goal, result, because?) => ({ kind: "result", goal: goal.id, result, ...(because && { because }) });

async function client(namespace, link = OPEN_LINK) {
  const body = new RemoteBody(await openNode(namespace), link, 3000);
  onTestFinished(() => body.close());
  const reports = collect(body.reports$);
  const reported = (report) => soon(() => expect(reports).toContainEqual(report));
  const ready = () => soon(() => expect(body.problem()).toBeUndefined());
  return { body, reports, reported, ready };
}

async function connected() {
  const site = await roverSite();
  const vehicle = site.startVehicle();
  const agent = await client(site.namespace, linkIn(site.folder));
  await agent.ready();
  agent.body.lease(100_000);
  const moving = () => soon(() => expect(site.base.speed).toBeGreaterThan(0.5));
  /** Stops, and is still where it stopped a moment later. */
  const stands = async () => {
    await soon(() => expect(site.base.speed).toBe(0));
    const { x } = site.base;
    await sleep(1000);
    expect(site.base).toEqual({ x, speed: 0 });
    expect(x).toBeLessThan(4.5);
  };
  return { ...site, ...agent, vehicle, moving, stands };
}

async function underWay() {
  const run = await connected();
  run.body.start(driving);
  await run.moving();
  return run;
}

describe.skipIf(noRos)("a vehicle's action server (needs ROS 2)", () => {
  it("suspends a goal, does another, resumes the first and finishes it", async () => {
    const { body, base, stands, reported } = await underWay();
    body.suspend(driving);
    body.start(goal("Blinking"));
    await reported(result(goal("Blinking"), "success"));
    await stands();
    body.resume(driving);
    await reported(result(driving, "success"));
    expect(base.x).toBeCloseTo(5, 0);
  });

  it("stops when a goal is cancelled, and reports nothing of it", async () => {
    const { body, reports, stands } = await underWay();
    body.cancel(driving);
    await stands();
    expect(reports.filter(({ goal }) => goal)).toEqual([]);
  });

  it("stops at once when told to land", async () => {
    const { body, stands } = await underWay();
    body.land();
    await stands();
  });

  it("carries out a burst of calls in the order made", async () => {
    const { body, reports, reported } = await connected();
    for (let index = 0; index < 50; index++) {
      const brief = goal("Driving", `brief-${index}`);
      for (const call of ["start", "suspend", "resume", "cancel"]) body[call](brief);
    }
    body.start(driving);
    await reported(result(driving, "success"));
    expect(reports.filter(({ goal }) => goal)).toHaveLength(1);
  });

  it("stops the vehicle when the lease lapses, and goes on under a new one", async () => {
    const { body, stands, reported } = await underWay();
    body.lease(300);
    await reported({ kind: "halted", goal: driving.id });
    await stands();
    body.lease(100_000);
    body.resume(driving);
    await reported(result(driving, "success"));
  });

  it("does not let a lease run longer for having been held up", async () => {
    const { body, vehicle, reports, stands, reported, base } = await connected();
    body.lease(0);
    vehicle.kill("SIGSTOP");
    body.lease(1000);
    body.start(driving);
    await sleep(1500);
    vehicle.kill("SIGCONT");
    await reported({ kind: "halted", goal: driving.id });
    await stands();
    expect([base.x, reports.some(({ kind }) => kind === "result")]).toEqual([0, false]);
  });

  it.each(["SIGINT", "SIGTERM"])("stops the vehicle on %s, gives up the goal and exits", async (signal) => {
    const { vehicle, stands, reported } = await underWay();
    vehicle.kill(signal);
    expect(await vehicle.exited).toBe(0);
    await stands();
    await reported(result(driving, "unable", "its vehicle's server was stopped"));
  });

  it("makes a killed server inability, and takes up a new one, which stops the vehicle", async () => {
    const { body, vehicle, startVehicle, stands, reported } = await underWay();
    vehicle.kill("SIGKILL");
    const restarted = startVehicle();
    await reported(result(driving, "unable", expect.stringMatching(/server (was restarted|does not answer)/)));
    await soon(() => expect(body.problem()).toContain("it awaits a release"));
    await stands();
    body.adopt(driving);
    await reported(result(driving, "gone"));
    restarted.kill("SIGKILL");
    body.start(goal("Blinking"));
    await reported(result(goal("Blinking"), "unable", "its vehicle's server does not answer"));
    expect(body.problem()).toMatch(/does not answer/);
  });

  it("cancels a goal that was given up while the server was frozen", async () => {
    const { body, base, vehicle, stands, reported, ready } = await underWay();
    vehicle.kill("SIGSTOP");
    await sleep(200);
    // As the base's own timeout would.
    base.speed = 0;
    await reported(result(driving, "unable", "its vehicle's server does not answer"));
    vehicle.kill("SIGCONT");
    await ready();
    await sleep(1000);
    await stands();
    body.adopt(driving);
    await reported(result(driving, "gone"));
  });

  it("makes a refused goal inability", async () => {
    const { node, namespace } = await roverSite();
    serveAction(node, PERFORM, { accepts: () => false, begin: () => expect.unreachable() });
    node.publisher(STATE).publish({ life: 1, clock_ms: 0, fit: true, because: "" });
    const { body, reported } = await client(namespace);
    body.start(driving);
    await reported(result(driving, "unable", "its vehicle refused the goal"));
  });

  it("lets a new client fetch a result, and cancel a goal, that an earlier one left", async () => {
    const { body, folder, namespace, moving, stands, reported } = await connected();
    body.start(goal("Blinking"));
    await reported(result(goal("Blinking"), "success"));
    body.start(driving);
    await moving();
    const heir = await client(namespace, linkIn(folder));
    heir.body.adopt(goal("Blinking"));
    heir.body.cancel(driving);
    await heir.reported(result(goal("Blinking"), "success"));
    await stands();
  });

  it("takes the remappings that a launch file appends", async () => {
    const { node, startVehicle } = await roverSite();
    const states = collect(node.listen({ ...STATE, name: "pulse" }));
    startVehicle("--ros-args", "-r", "muster/state:=pulse");
    await soon(() => expect(states.length).toBeGreaterThan(0));
  });

  it("turns a sensor's topic into a percept", async () => {
    const { node, reports } = await connected();
    const bumper = node.publisher({ name: "bumper", type: "std_msgs/msg/Bool", qos: RELIABLE });
    await soon(() => {
      bumper.publish({ data: true });
      expect(reports).toContainEqual({ kind: "percept", event: "Bumped", everyone: false });
    });
  });

  it("passes on another node's events, payloads and facts, and drops a malformed one", async () => {
    const { node, reports } = await connected();
    const percepts = node.publisher<any>(PERCEPTS);
    await soon(() => expect(percepts.subscribers()).toBe(1));
    const where = { kind: "place", x: 1, y: 2 };
    await soon(() => {
      for (const payload of ["{", "[1]", '{"where":{"x":1}}']) percepts.publish({ event: "Garbled", payload });
      percepts.publish({ event: "Found", payload: JSON.stringify({ where }) });
      percepts.publish({ fact: "DoorOpen", state: -1 });
      expect(reports).toContainEqual({ kind: "observation", fact: "DoorOpen", is: null });
    });
    expect(reports).toContainEqual({ kind: "percept", event: "Found", everyone: false, payload: { where } });
    expect(reports.filter(({ event }) => event === "Garbled")).toEqual([]);
  });

  it("carries arguments out and outputs back, after what was perceived on the way", async () => {
    const { node, namespace } = await roverSite();
    const percepts = node.publisher<any>(PERCEPTS);
    serveAction(node, PERFORM, {
      accepts: () => true,
      begin({ args }, served) {
        served.end("succeeded", { result: "success", because: "", outputs: args, after_percept: 1 });
        setTimeout(() => percepts.publish({ event: "Found", serial: 1 }), 200);
        return () => expect.unreachable();
      },
    });
    node.publisher(STATE).publish({ life: 1, clock_ms: 0, fit: true, because: "" });
    const { body, reports } = await client(namespace);
    const args = { route: [{ kind: "place", name: "Quai é", x: 1.5, y: -2 }], times: 3 };
    body.start({ ...driving, args });
    await soon(() => expect(reports).toMatchObject([{ event: "Found" }, { result: "success", outputs: args }]));
  });

  it("calls a service that an action is bound to, and is unable while there is none", async () => {
    const { body, node, reported } = await connected();
    body.start(goal("Beeping", "first"));
    await reported(result({ id: "first" }, "unable", "beep does not answer"));
    node.serve({ name: "beep", type: "std_srvs/srv/Trigger" }, () => ({ success: true, message: "" }));
    body.start(goal("Beeping", "second"));
    await reported(result({ id: "second" }, "success"));
  });
});
