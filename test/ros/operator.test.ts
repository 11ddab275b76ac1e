/** A lab as its operator runs it: hosts, preflight, start, and every way of stopping, against stand-ins for the stacks. */
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { ownKey } from "../../src/radio/own-key.js";
import { newTeamKey } from "../../src/radio/secrets.js";
import { installedPrefix } from "../../src/ros/ament.js";
import { START } from "../../src/ros/graph.js";
import { RosNode } from "../../src/ros/node.js";
import { hasMosquitto, has as hasProgram, startBroker } from "../radio/mosquitto.js";
import { jsonLines } from "../support/cli.js";
import { ROOT } from "../support/compile.js";
import { distance, has, Lab } from "./drivers/lab.js";
import { ORIGIN, OUTDOORS, patient } from "./drivers/stacks.js";
import { childrenOf, collect, soon } from "./support.js";

const LONG = { timeout: 600_000 };
const eventually = (check) => soon(check, 180_000);

function open(test) {
  const lab = new Lab(test);
  const keep = ["--journal", "state", "--no-record"];
  return Object.assign(lab, {
    host(name = "localhost", ...args) {
      const host = lab.muster("agent", ...args, "--host", name, "--json", ...keep);
      // Its agents write in the lab's folder until they have gone.
      test.onTestFinished(() => (host.child.kill("SIGTERM"), host.exited), 120_000);
      return host;
    },
    operator: (command, ...args) => lab.muster(command, "--timeout", "90s", ...args),
    async operate(command, ...args) {
      const run = this.operator(command, ...args);
      const status = await run.exited;
      return { ...run, status };
    },
    async broker() {
      const broker = await startBroker();
      test.onTestFinished(() => broker.remove());
      lab.write("team.key", newTeamKey());
      return Object.assign(broker, { radio: { mqtt: broker.url, team_key: { file: "team.key" } } });
    },
  });
}

/** The files that docs/tutorial.md has its reader write, in the order in which they appear. */
function guide(name: string): string[] {
  const blocks = readFileSync(join(ROOT, "docs/tutorial.md"), "utf8").matchAll(/^```\w+ (\S+)\n([^]*?)^```/gm);
  return [...blocks].filter(([, file]) => file === name).map(([, , text]) => text);
}

describe.skipIf(!has("crazyflie_interfaces", "nav2_msgs") || !hasMosquitto)(
  "the guide (needs ROS 2, mosquitto)",
  () => {
    it("flies two Crazyflies, and then has a rover in another domain join them", LONG, async (test) => {
      const lab = open(test);
      const { radio } = await lab.broker();
      const domains = { 0: lab.domain, 30: lab.domain + 40 };
      const write = (stage: number) => {
        for (const name of ["mission.yaml", "inspection.recipe"]) lab.write(name, guide(name)[stage]);
        const fleet = parse(guide("fleet.yaml")[stage]);
        const vehicles = Object.entries<any>(fleet.vehicles).map(([name, own]) => [
          name,
          own.driver ? { ...patient(own), domain: domains[own.domain ?? 0] } : own,
        ]);
        const overrides = { team: lab.team, blackout: "10s", vehicles: Object.fromEntries(vehicles) };
        lab.write("fleet.yaml", { ...fleet, ...overrides, ...(fleet.radio && { radio }) });
      };
      const homes = { cf1: [-1, 0, 0], cf2: [1, 0, 0], tb1: [0, -1.5, 0] };
      const fly = async (steps: number) => {
        expect(await lab.muster("run").exited).toBe(0);
        expect(await lab.operate("deploy")).toMatchObject({ status: 0 });
        const flight = await lab.operate("start", "--json");
        expect(flight.status).toBe(0);
        expect(
          jsonLines(flight.stdout).filter(({ kind, result }) => kind === "ended" && result === "success"),
        ).toHaveLength(steps);
      };

      write(0);
      const drones = await Promise.all(["cf1", "cf2"].map((name) => lab.standIn("crazyswarm2", name, homes[name])));
      const first = lab.host();
      await fly(2);
      first.child.kill("SIGINT");
      expect(await first.exited).toBe(0);

      write(1);
      const elsewhere = Object.assign(Object.create(lab), { domain: domains[30] });
      const rover = await elsewhere.standIn("nav2", "tb1", homes.tb1);
      let furthestM = 0;
      rover.child.on("message", () => (furthestM = Math.max(furthestM, distance(rover.craft.at, homes.tb1))));
      const hosts = [lab.host(), lab.host("turtle")];
      await fly(3);
      expect(furthestM).toBeGreaterThan(1);
      for (const [index, { craft }] of drones.entries())
        expect(distance(craft.at, homes[`cf${index + 1}`])).toBeLessThan(0.3);
      for (const { child } of hosts) child.kill("SIGTERM");
      await Promise.all(hosts.map(({ exited }) => exited));
      lab.expectNoFaults();
    });
  },
);

describe.skipIf(!has("crazyflie_interfaces"))("an operator, over DDS (needs ROS 2)", () => {
  const hover = (lab) =>
    lab.plan({
      fence: { x: [-2, 2], y: [-2, 2] },
      ceiling: 2,
      blackout: "10min",
      open_services: true,
      vehicles: { cf: patient({ driver: "crazyswarm2", home: [0, 0] }) },
      actions: { Hover: ["take_off", { hold: "1h" }] },
    });
  const up = (craft) => eventually(() => expect(craft.at[2]).toBeGreaterThan(0.5));
  const down = (craft) => eventually(() => expect(craft.at[2]).toBeLessThan(0.1));

  it(
    "arms nothing until preflight passes, lands on Ctrl-C, flies again, and lands with the agent frozen",
    LONG,
    async (test) => {
      const lab = open(test);
      hover(lab);
      lab.muster("vehicle", "--name", "cf", "--no-record");
      const agent = () => lab.muster("agent", "--name", "cf", "--journal", "state", "--no-record");
      const first = agent();
      expect(await lab.operate("status")).toMatchObject({ status: 0, stdout: expect.stringMatching(/cf +waiting/) });
      const bare = await lab.operate("start", "--timeout", "5s");
      expect(bare.status).toBe(1);
      expect(bare.stdout).toMatch(/\/cf\/takeoff +FAILED +no server[^]*pose +FAILED +none has come/);

      const { craft, tell } = await lab.standIn("crazyswarm2", "cf", [5, 0, 0]);
      await eventually(async () =>
        expect((await lab.operate("start", "--timeout", "5s")).stdout).toMatch(/fence +FAILED/),
      );
      expect(craft.armed).toBe(false);
      tell("at", [0, 0, 0]);

      const start = lab.operator("start");
      await up(craft);
      start.child.kill("SIGINT");
      expect(await start.exited).toBe(1);
      expect(craft.at[2]).toBeLessThan(0.1);

      first.child.kill("SIGTERM");
      await first.exited;
      const second = agent();
      expect(await lab.operate("start", "--detach")).toMatchObject({ status: 0 });
      await up(craft);
      second.child.kill("SIGSTOP");
      expect(await lab.operate("abort")).toMatchObject({ status: 0, stdout: "At rest: cf.\n" });
      await down(craft);
      lab.expectNoFaults();
    },
  );

  it("starts by a service, shows markers, aborts on a gamepad, and cuts motors only when asked", LONG, async (test) => {
    const lab = open(test);
    hover(lab);
    const { craft } = await lab.standIn("crazyswarm2", "cf", [0, 0, 0]);
    lab.host("localhost", "mission.yaml", "--linger", "1s");
    const control = lab.operator("control", "--abort-button", "4");
    const node = await lab.node(`/muster/${lab.team}`);
    const call = (name, request = {}, type = "std_srvs/srv/Trigger") =>
      node.client({ name, type })(request, AbortSignal.timeout(150_000));
    const joy = node.publisher({ name: "/joy", type: "sensor_msgs/msg/Joy", qos: { depth: 5, reliable: true } });
    const views = collect(
      node.listen({ name: "view", type: "visualization_msgs/msg/MarkerArray", qos: { depth: 1, reliable: true } }),
    );

    expect(await call("start")).toMatchObject({ success: true });
    await up(craft);
    expect(JSON.parse((await call("status")).message)).toMatchObject([
      { robot: "cf", agent: "running", airborne: true },
    ]);
    await soon(() =>
      expect(views.at(-1).markers.find(({ text }) => text === "cf: working").pose.position.z).toBeGreaterThan(0.5),
    );
    joy.publish({ buttons: [1, 1, 1, 1, 0] });
    await soon(() => expect(control.stdout).toContain("Button 4 of the gamepad aborts"));
    expect(control.stdout).not.toContain("abort:");
    joy.publish({ buttons: [0, 0, 0, 0, 1] });
    await down(craft);
    // Until then the abort is repeated, and would undo a start.
    await soon(() => expect(control.stdout).toContain("abort: At rest: cf."));

    const again = await call("start");
    expect(again, again.message).toMatchObject({ success: true });
    await up(craft);
    const cut = (robot) => call("cut_motors", { robot }, "muster_interfaces/srv/Robot");
    expect(await cut("")).toMatchObject({ success: false });
    expect(craft.armed).toBe(true);
    expect(await cut("cf")).toMatchObject({ success: true });
    await soon(() => expect(craft.armed).toBe(false));
  });

  it("tells each caller of an agent's start how things stand, whoever gave up before", LONG, async (test) => {
    const lab = open(test);
    hover(lab);
    const agent = lab.muster("agent", "--name", "cf", "--journal", "state", "--no-record");
    const client = (await lab.node("/cf")).client(START);
    const start = (forMs = 150_000) => client({}, AbortSignal.timeout(forMs));
    expect(await start()).toMatchObject({ success: false, message: expect.stringContaining("preflight") });

    const { craft } = await lab.standIn("crazyswarm2", "cf", [0, 0, 0]);
    lab.muster("vehicle", "--name", "cf", "--no-record");
    expect(await lab.operate("preflight")).toMatchObject({ status: 0 });
    await expect(start(50)).rejects.toThrow();
    await eventually(async () => expect(await start()).toMatchObject({ success: true }));
    await up(craft);
    expect(await start()).toEqual({ success: true, message: "The mission is already under way." });
    await lab.operate("abort");
    await down(craft);
    expect(await start()).toMatchObject({ success: false });
    expect(agent.output).not.toMatch(/pointer is invalid/);
  });

  it("has a Python gamepad abort, and shows markers and diagnostics that rclpy reads", LONG, async (test) => {
    const lab = open(test);
    hover(lab);
    const { craft } = await lab.standIn("crazyswarm2", "cf", [0, 0, 0]);
    lab.host("localhost", "mission.yaml");
    const control = lab.operator("control");
    const desk = lab.start("python3", [join(import.meta.dirname, "desk.py"), `/muster/${lab.team}/view`]);
    const latest = (key) => jsonLines(desk.stdout.replace(/.*$/, "")).findLast((line) => line[key])?.[key];
    const health = async (status) => eventually(() => expect(latest("status")).toMatchObject([status]));
    await health({ name: "muster: cf", hardware_id: "cf", level: "\0", message: "idle" });
    await eventually(() => expect(control.stdout).toContain("Button 2 of the gamepad aborts"));

    expect(await lab.operate("start", "--detach")).toMatchObject({ status: 0 });
    await health({ level: "\0", message: "Hover" });
    const [CYLINDER, LINE, TEXT] = [3, 4, 9];
    const ofType = (wanted) => latest("markers").find(({ type }) => type === wanted);
    await eventually(() => expect(ofType(CYLINDER).pose.position.z).toBeGreaterThan(0.5));
    expect(ofType(TEXT).text).toBe("cf: working");
    expect(ofType(LINE).points.map(({ x, y }) => Math.abs(x * y))).toEqual([4, 4, 4, 4, 4]);
    const markers = latest("markers");
    expect(new Set(markers.map(({ ns, id }) => `${ns} ${id}`)).size).toBe(markers.length);
    // A viewer draws nothing of a marker with no frame, no size, no opacity or no orientation.
    for (const { header, action, scale, color, pose } of markers) {
      expect([header.frame_id, action, color.a, pose.orientation.w]).toEqual(["map", 0, 1, 1]);
      expect(scale.x).toBeGreaterThan(0);
    }

    expect(control.stdout).not.toContain("abort:");
    desk.child.kill("SIGUSR1");
    await down(craft);
    await health({ level: "\x02", message: expect.stringContaining("aborted") });
    await soon(() => expect(control.stdout.match(/abort: .*/g)).toEqual(["abort: At rest: cf."]));
    lab.expectNoFaults();
  });

  it.skipIf(!hasProgram("systemd-analyze"))("flies under the manual's systemd unit", LONG, async (test) => {
    const lab = open(test);
    hover(lab);
    const fleet = parse(lab.read("fleet.yaml"));
    lab.write("fleet.yaml", { ...fleet, vehicles: { cf: { ...fleet.vehicles.cf, host: "turtle" } } });
    const [, unit] = /^```ini\n([^]*?)^```/m.exec(readFileSync(join(ROOT, "docs/deployment.md"), "utf8"));
    lab.write("muster.service", unit);
    const verified = lab.start("systemd-analyze", ["verify", "--man=no", "./muster.service"]);
    expect([await verified.exited, verified.output]).toEqual([0, ""]);

    mkdirSync(join(lab.folder, "muster/ros_ws"), { recursive: true });
    symlinkSync(dirname(installedPrefix()), join(lab.folder, "muster/ros_ws/install"));
    // The service's account gets a copy of the operator's key.
    ownKey({ XDG_STATE_HOME: lab.folder });
    cpSync(join(lab.folder, "muster/team.key"), join(lab.folder, ".local/state/muster/team.key"));
    const [, shell, script] = /^ExecStart=(\S+) -c "(.*)"$/m.exec(unit);
    // As bare an environment as systemd gives, but for what keeps the test on this machine.
    const { ROS_LOCALHOST_ONLY, CYCLONEDDS_URI } = process.env;
    const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
    const env = { HOME: lab.folder, PATH, ROS_DOMAIN_ID: lab.domain, ROS_LOCALHOST_ONLY, CYCLONEDDS_URI };
    const settings = Object.entries(env).map((pair) => pair.join("="));
    const service = lab.start("env", ["-i", ...settings, shell, "-c", script]);
    test.onTestFinished(() => (service.child.kill("SIGTERM"), service.exited), 120_000);
    const { craft } = await lab.standIn("crazyswarm2", "cf", [0, 0, 0]);
    await eventually(() => expect(service.output).toContain("turtle has no mission yet"));
    expect(await lab.operate("deploy")).toMatchObject({ status: 0 });
    expect(await lab.operate("start", "--detach")).toMatchObject({ status: 0 });
    await up(craft);

    // To stop a unit, systemd signals all its processes at once.
    const { pid } = service.child;
    const [children, watchdogs] = [childrenOf(pid), childrenOf(pid).flatMap(childrenOf)];
    expect([children.length, watchdogs.length]).toEqual([2, 1]);
    for (const each of [pid, ...children, ...watchdogs]) process.kill(each, "SIGTERM");
    expect(await service.exited).toBe(0);
    expect(craft.at[2]).toBeLessThan(0.1);
    lab.expectNoFaults();
  });

  it("lands before an interrupted agent exits, and does not fly again unasked", LONG, async (test) => {
    const lab = open(test);
    hover(lab);
    const { craft } = await lab.standIn("crazyswarm2", "cf", [0, 0, 0]);
    lab.muster("vehicle", "--name", "cf", "--no-record");
    const agent = () => lab.muster("agent", "--name", "cf", "--journal", "state", "--no-record");
    const first = agent();
    expect(await lab.operate("start", "--detach")).toMatchObject({ status: 0 });
    await up(craft);
    first.child.kill("SIGINT");
    expect(await first.exited).toBe(3);
    expect(craft.at[2]).toBeLessThan(0.1);
    const second = agent();
    expect([await second.exited, second.output]).toEqual([2, expect.stringContaining("--rejoin")]);
  });
});

describe.skipIf(!has())("preflight (needs ROS 2)", () => {
  it("names a wrong type, a wrong QoS, and two vehicles in one spot", LONG, async (test) => {
    const lab = open(test);
    const rover = (x: number) => patient({ kind: "rover", driver: "cmd_vel", home: [x, 0] });
    lab.plan({
      fence: { x: [-5, 5], y: [-5, 5] },
      vehicles: { a: rover(-2), b: rover(2) },
      actions: { Ring: [{ publish: "/bell", type: "std_msgs/msg/Bool" }] },
      monitors: { Bump: { topic: "/bumper", type: "std_msgs/msg/Bool", field: "data", equals: true } },
    });
    await Promise.all(["a", "b"].map((name) => lab.standIn("cmdVel", name, [2, 0, 0])));
    const node = await lab.node();
    node.publisher({ name: "/bumper", type: "std_msgs/msg/String", qos: { depth: 1, reliable: true } });
    collect(
      node.listen({ name: "/bell", type: "std_msgs/msg/Bool", qos: { depth: 1, reliable: true, latched: true } }),
    );
    lab.host("localhost", "mission.yaml");
    await eventually(async () => {
      const { status, stdout } = await lab.operate("preflight", "--json", "--timeout", "5s");
      expect(jsonLines(stdout).filter(({ robot, verdict }) => robot === "a" && verdict !== "ok")).toMatchObject([
        { what: "/bell", verdict: "failed", detail: expect.stringContaining("transient local") },
        { what: "/bumper", verdict: "failed", detail: "it is std_msgs/msg/String, and std_msgs/msg/Bool is needed" },
        { what: "pose", verdict: "warning", detail: expect.stringContaining("4.0 m from its home") },
        { what: "battery", verdict: "warning" },
        { what: "place", verdict: "failed" },
      ]);
      expect(status).toBe(1);
    });
  });
});

describe.skipIf(!has("px4_msgs") || !hasMosquitto)("two drones outdoors (needs ROS 2, mosquitto)", () => {
  it("finish their search with the broker gone for 60 s", LONG, async (test) => {
    const lab = open(test);
    const broker = await lab.broker();
    const search = (x: number[]) => [{ sweep: { x, y: [5, 25] }, spacing: 10 }];
    const drone = (system: number, x: number) =>
      patient({
        ...OUTDOORS,
        cruise: undefined,
        driver: { name: "px4", system },
        home: [x, 0],
        domain: lab.domain + 40 * (system - 1),
      });
    lab.write(
      "search.recipe",
      "Search => Goal\nSUBACTIONS: East, West\nSUCCEED_WHEN: East * West\nAUTONOMOUS: East WITHIN 10min, West WITHIN 10min",
    );
    lab.write("mission.yaml", {
      goal: "Goal",
      recipes: ["search.recipe"],
      agents: { Base: { can: [] }, Alpha: { can: ["West"] }, Bravo: { can: ["East"] } },
    });
    lab.write("fleet.yaml", {
      team: lab.team,
      origin: ORIGIN,
      radio: broker.radio,
      blackout: "5s",
      fence: { x: [-40, 40], y: [-10, 40] },
      vehicles: { Alpha: drone(1, -15), Bravo: drone(2, 15) },
      actions: { West: search([-25, -5]), East: search([5, 25]) },
    });
    const elsewhere = Object.assign(Object.create(lab), { domain: lab.domain + 40 });
    const drones = await Promise.all([
      lab.standIn("px4", "Alpha", [-15, 0, 0], { system: 1 }),
      elsewhere.standIn("px4", "Bravo", [15, 0, 0], { system: 2 }),
    ]);
    const host = lab.host("localhost", "mission.yaml");
    const start = lab.operator("start");
    await eventually(() => expect(Math.min(...drones.map(({ craft }) => craft.at[2]))).toBeGreaterThan(1));

    await broker.kill();
    const before = drones.map(({ craft }) => craft.at);
    await sleep(60_000);
    const trace = () => jsonLines(host.stdout.slice(0, host.stdout.lastIndexOf("\n")));
    for (const [index, { craft }] of drones.entries()) expect(craft.at).not.toEqual(before[index]);
    expect(trace().filter(({ kind }) => kind === "finished")).toEqual([]);
    await broker.start();

    expect(await start.exited).toBe(0);
    const story = trace().filter(({ kind }) => ["started", "suspended", "ended"].includes(kind));
    expect(story.map(({ kind, action, result = "" }) => `${action} ${kind} ${result}`.trim()).toSorted()).toEqual([
      "East ended success",
      "East started",
      "West ended success",
      "West started",
    ]);
    lab.expectNoFaults();
  });
});

describe.skipIf(!has())("a user's functions (needs ROS 2)", () => {
  const examples = join(ROOT, "recipes/own_code");
  it.for([
    ["Python", "python3", "sprinkler.py"],
    ["JavaScript", process.execPath, "served.js"],
  ])("in %s get arguments, give outputs, and stop on a pause", LONG, async ([language, program, script], test) => {
    const lab = open(test);
    cpSync(examples, lab.folder, { recursive: true });
    lab.write("greenhouse.recipe", lab.read("greenhouse.recipe").replace("* 5", "* 1000"));
    lab.write("fleet.yaml", { ...parse(lab.read("fleet.yaml")), team: lab.team, blackout: "10s" });
    const functions = lab.start(program, [join(examples, script)]);
    if (language !== "Python") {
      const node: RosNode = await lab.node("/sprinkler");
      const door = node.publisher({ name: "door_shut", type: "std_msgs/msg/Bool", qos: { depth: 1, reliable: true } });
      const beats = setInterval(() => door.publish({ data: true }), 500);
      test.onTestFinished(() => clearInterval(beats));
    }
    const guard = lab.muster("vehicle", "--name", "Sprinkler", "--no-record");
    lab.agent("Sprinkler");
    const once = "valve open for 800 litres\n";
    const said = (text) => eventually(() => expect(functions.stdout).toBe(text));
    expect(await lab.operate("start", "--detach")).toMatchObject({ status: 0 });
    await said(once);
    await lab.operate("pause");
    await said(`${once}valve shut\n`);
    await lab.operate("resume");
    await said(`${once}valve shut\n${once}`);
    guard.child.kill("SIGKILL");
    await said(`${once}valve shut\n`.repeat(2));
    functions.child.kill("SIGINT");
    expect(await functions.exited).toBe(0);
  });
});
