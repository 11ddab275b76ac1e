/** Basic actions bound to other people's actions, services and topics. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { installedPrefix } from "../../../src/ros/ament.js";
import { soon } from "../support.js";
import { has, Lab } from "./lab.js";

const spin = (target_yaw, more = {}) => ({ action: "spin", type: "nav2_msgs/Spin", goal: { target_yaw }, ...more });
const add = (more = {}) => ({
  service: "add",
  type: "example_interfaces/AddTwoInts",
  request: { a: 2, b: 3 },
  ...more,
});
const lamp = (data) => ({ publish: "lamp", type: "std_msgs/Bool", message: { data } });

async function setUp(test, actions) {
  const lab = new Lab(test);
  lab.plan({ places: { Dock: { x: 3, y: 4, z: 1 } }, vehicles: { winch: { frame: { origin: [1, 1] } } }, actions });
  const stack = await lab.standIn("winch", "winch", [0, 0, 0]);
  const heard = (...expected) =>
    soon(() => expect(stack.craft.heard.map((line) => line.split(" ")[0])).toEqual(expected));
  return { lab, ...stack, heard, ...(await lab.vehicle("winch")) };
}

describe.skipIf(!has("nav2_msgs", "as2_msgs", "example_interfaces")).concurrent("a bound action (needs ROS 2)", () => {
  it("fills in places, constants, durations and long integers, and gives outputs", async (test) => {
    const { craft, does } = await setUp(test, {
      Working: [
        spin(0.5, { goal: { target_yaw: 0.5, time_allowance: "1500ms" }, outputs: { took: "total_elapsed_time.sec" } }),
        add({ success: { field: "sum", equals: 5 }, outputs: { sum: "sum" } }),
        { publish: "alert", type: "as2_msgs/AlertEvent", message: { alert: "FORCE_LAND" } },
        { publish: "target", type: "geometry_msgs/PoseStamped", message: { pose: "$Dock.pose" } },
      ],
    });
    expect((await does("Working")).outputs).toEqual({ took: 7, sum: 5 });
    await soon(() => expect(craft.heard).toHaveLength(4));
    expect(craft.heard.toSorted()).toEqual([
      'add {"a":"2n","b":"3n"}',
      'alert {"alert":2,"description":""}',
      'spin {"target_yaw":0.5,"time_allowance":{"sec":1,"nanosec":500000000}}',
      expect.stringContaining('"position":{"x":2,"y":3,"z":1}'),
    ]);
  });

  it("fills in a step's arguments, and is unable when one does not fit its field", async (test) => {
    const aim = { publish: "target", type: "geometry_msgs/PoseStamped", message: { pose: "$where.pose" } };
    const { craft, begin, does } = await setUp(test, {
      Idling: [],
      Working: [add({ request: { a: "$count", b: 1 }, outputs: { sum: "sum" } }), aim],
    });
    const where = { kind: "place", x: 6, y: 8, z: 2 };
    expect((await does("Working", { count: 41, where })).outputs).toEqual({ sum: 42 });
    await soon(() => expect(craft.heard.at(-1)).toContain('"position":{"x":5,"y":7,"z":2}'));
    expect(await begin("Working", { count: 1.5, where }).ended()).toMatchObject({
      result: "unable",
      because: expect.stringContaining("add cannot be sent a. Expected a whole number"),
    });
  });

  it("tells failure from inability", async (test) => {
    const { begin, tell, heard } = await setUp(test, {
      Aborting: [spin(-1)],
      Missing: [add({ success: { field: "sum", above: 9 } })],
      Jamming: [add({ unable: { field: "sum", equals: 5 } })],
      Dawdling: [spin(600, { deadline: "3s" })],
      Absent: [add({ service: "nobody" })],
    });
    const outcome = async (action) => {
      const { result, because } = await begin(action).ended();
      return `${result}: ${because}`;
    };
    expect(await outcome("Aborting")).toBe("failure: spin aborted");
    expect(await outcome("Missing")).toBe("failure: add gave sum = 5");
    expect(await outcome("Jamming")).toBe("unable: add gave sum = 5");
    expect(await outcome("Dawdling")).toBe("unable: spin took more than 3 s");
    await heard("spin", "add", "add", "spin", "cancel");
    tell("refusing");
    expect(await outcome("Absent")).toBe("unable: nobody does not answer");
    expect(await outcome("Aborting")).toBe("unable: spin refused the goal");
  });

  it("cancels and undoes on suspension, and calls again on resumption", async (test) => {
    const { craft, body, begin } = await setUp(test, {
      Working: [{ ...lamp(true), stop: lamp(false) }, spin(600, { resume: spin(0.1) })],
    });
    const working = begin("Working");
    await soon(() => expect(craft.heard).toHaveLength(2));
    body.suspend(working.goal);
    await soon(() => expect(craft.heard.slice(2).toSorted()).toEqual(["cancel {}", 'lamp {"data":false}']));
    body.resume(working.goal);
    expect(await working.ended()).toMatchObject({ result: "success" });
    await soon(() => expect(craft.heard).toHaveLength(7));
    expect(craft.heard.filter((line) => line.startsWith("lamp")).join()).toMatch(/true.*false.*true.*false/);
    expect(craft.heard.findLast((line) => line.startsWith("spin"))).toMatch(/"target_yaw":0\.1/);
  });

  it("cancels a goal that a frozen server accepts after it was given up", async (test) => {
    const { child, begin, does, heard } = await setUp(test, { Trying: [spin(0.1)], Working: [spin(600)] });
    await does("Trying");
    child.kill("SIGSTOP");
    expect(await begin("Working").ended()).toMatchObject({ result: "unable", because: "spin does not answer" });
    child.kill("SIGCONT");
    await heard("spin", "spin", "cancel");
  });

  it("has a rover's watchdog cancel the goal of a frozen guard, which sends it again, and of a dead one", async (test) => {
    const lab = new Lab(test);
    const winch = { kind: "rover", driver: "cmd_vel", home: [0, 0], pose: { timeout: "5s" } };
    lab.plan({ fence: { x: [-5, 5], y: [-5, 5] }, vehicles: { winch }, actions: { Working: [spin(600)] } });
    const [{ craft }] = await Promise.all(["winch", "cmdVel"].map((kind) => lab.standIn(kind, "winch", [0, 0, 0])));
    const { server, begin } = await lab.vehicle("winch");
    await lab.watched();
    const working = begin("Working");
    await soon(() => expect(craft.heard).toHaveLength(1));
    await sleep(1000);
    server.child.kill("SIGSTOP");
    await soon(() => expect(craft.heard.at(-1)).toBe("cancel {}"), 5000);
    server.child.kill("SIGCONT");
    await sleep(3000);
    expect(working.result()).toBeUndefined();
    expect(craft.heard.map((line) => line.split(" ")[0])).toEqual(["spin", "cancel", "spin"]);
    server.child.kill("SIGKILL");
    await soon(() => expect(craft.heard.at(-1)).toBe("cancel {}"), 1000);
  });

  it("is unable when its server is killed and comes straight back", async (test) => {
    const { lab, child, begin, does, heard } = await setUp(test, { Working: [spin(600)], Trying: [spin(0.1)] });
    const working = begin("Working");
    await heard("spin");
    await sleep(500);
    child.kill("SIGKILL");
    await lab.standIn("winch", "winch", [0, 0, 0]);
    expect(await working.ended()).toMatchObject({ result: "unable", because: "the server of spin is gone" });
    await does("Trying");
  });

  it.for([["check"], ["vehicle", "--name", "winch"]])("has muster %s refuse a misspelt field", (args, test) => {
    const lab = new Lab(test);
    lab.plan({ vehicles: { winch: {} }, actions: { Working: [] } });
    const line = "  Working: [{ action: spin, type: nav2_msgs/Spin, goal: { target_yew: 1 } }]";
    lab.write("fleet.yaml", `vehicles: { winch: {} }\nactions:\n${line}\n`);
    const { status, stdout, stderr } = spawnSync(
      join(installedPrefix(), "bin/muster"),
      [...args, "--fleet", "fleet.yaml"],
      {
        cwd: lab.folder,
        encoding: "utf8",
        timeout: 60_000,
      },
    );
    expect(stdout + stderr).toMatch(/^fleet\.yaml:3:59: .* has no field "target_yew".*Did you mean "target_yaw"/s);
    expect(status).toBe(2);
  });

  it("does not start a vehicle whose types are not installed", async (test) => {
    const lab = new Lab(test);
    lab.plan({ vehicles: { winch: {} }, actions: { Working: [add({ type: "winch_msgs/Lower" })] } });
    const server = lab.muster("vehicle", "--name", "winch");
    expect(await server.exited).toBe(2);
    expect(server.output).toMatch(/winch needs winch_msgs\/srv\/Lower, which is not installed/);
  });
});
