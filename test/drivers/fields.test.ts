/** A fleet file's ROS types and fields, held against the definitions that are installed. */
import { readdirSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { compile } from "../../src/language/compile.js";
import { driverSettings } from "../../src/model/drivers.js";
import { needsOf } from "../../src/ros/drivers/index.js";
import { muster, scratch } from "../support/cli.js";
import { install } from "./definitions.js";

const CRANE = {
  "builtin_interfaces/msg/Duration": "int32 sec\nuint32 nanosec",
  "crane_msgs/msg/Spot": "float64 x\nfloat64 y\nfloat64 theta",
  "crane_msgs/msg/Load": "# ====\r\nSpot[<=2] spots\r\nfloat32[3] size\r\nbool hooked\r\nstring<=4 tag",
  "crane_msgs/action/Lift": `
    uint8 GENTLY=1
    uint8 BRISKLY=2
    uint8 manner
    Load load
    builtin_interfaces/Duration patience
    ---
    int64 error_code
    ---`,
};
const FILES = {
  "mission.yaml": "{ goal: Job, recipes: [job.recipe], agents: { Crane: { can: [Lifting] } } }",
  "job.recipe": "Simply => Job\nSUBACTIONS: Lifting\nSUCCEED_WHEN: Lifting",
};
const lift = (rest: string) => `{ actions: { Lifting: [{ action: lift, type: crane_msgs/Lift, ${rest} }] } }`;
const idle = (rest: string) => `{ actions: { Lifting: [] }, ${rest} }`;

function compiled(crane: string, definitions: Record<string, string> = CRANE, site = "") {
  const { interfaces } = install(definitions);
  const files = { ...FILES, "fleet.yaml": `vehicles: { Crane: ${crane} }\n${site}` };
  return {
    interfaces,
    ...compile({ files, mission: "mission.yaml", fleet: "fleet.yaml", installed: () => interfaces }),
  };
}

const problems = (crane: string, definitions?) =>
  compiled(crane, definitions).diagnostics.map(({ message, suggestion }) => `${message} ${suggestion ?? ""}`.trim());

describe("the fields of a call, a monitor and a pose", () => {
  it.each([
    lift("goal: { manner: GENTLY, patience: 2min, load: { spots: [{ x: 1 }], size: [1, 2, 3], tag: box } }"),
    lift("failure: { field: error_code, differs: 0 }, outputs: { code: error_code }"),
    idle('monitors: { Near: { topic: load, type: crane_msgs/Load, field: "spots[*].x", below: 1 } }'),
    idle("monitors: { Any: { topic: load, type: crane_msgs/Load, field: spots.length, above: 0 } }"),
    idle('pose: { topic: load, type: crane_msgs/Load, field: "spots[1]" }'),
  ])("accepts %s", (crane) => expect(problems(crane)).toEqual([]));

  it.each([
    [lift("goal: { load: { hoked: true } }"), 'crane_msgs/msg/Load has no field "hoked". Did you mean "hooked"?'],
    [lift("goal: { load: { spots: [{ z: 1 }] } }"), 'crane_msgs/msg/Spot has no field "z".'],
    [lift("goal: { manner: GENTLE }"), 'Did you mean "GENTLY"?'],
    [lift("goal: { manner: 256 }"), "Expected a whole number from 0 to 255."],
    [lift("goal: { manner: 1.5 }"), "Expected a whole number"],
    [lift("goal: { patience: soon }"), "duration"],
    [lift("goal: { load: 3 }"), "Expected the fields of crane_msgs/msg/Load"],
    [lift("goal: { load: { hooked: 1 } }"), "Expected true or false."],
    [lift("goal: { load: { tag: 12 } }"), "Expected text. Put it in quotes."],
    [lift("goal: { load: { tag: crate } }"), "At most 4 letters fit."],
    [lift("goal: { load: { size: [1, 2] } }"), '"size" is a list of 3.'],
    [lift("goal: { load: { spots: [{}, {}, {}] } }"), '"spots" is a list of at most 2.'],
    [lift("success: { field: errorcode, equals: 0 }"), 'Did you mean "error_code"?'],
    [lift("unable: { field: error_code, equals: none }"), "error_code is a number."],
    [lift("outputs: { code: error_code.value }"), "error_code is a number, and has no parts."],
    [lift("stop: { action: lift, type: crane_msgs/Lift, goal: { maner: 1 } }"), 'has no field "maner"'],
    [lift("resume: { action: lift, type: crane_msgs/Lifft }"), 'Did you mean "crane_msgs/action/Lift"?'],
    [idle("monitors: { Near: { topic: load, type: crane_msgs/Load, field: size, below: 1 } }"), "write size[*]."],
    [idle('monitors: { Near: { topic: load, type: crane_msgs/Load, field: "size[3]", below: 1 } }'), "at most 3"],
    [idle("monitors: { On: { topic: load, type: crane_msgs/Load, field: hooked, above: 0 } }"), "true or false"],
    [idle("pose: { topic: load, type: crane_msgs/Load }"), "crane_msgs/msg/Load is not a pose."],
  ])("refuses %s", (crane, expected) => expect(problems(crane)).toEqual([expect.stringContaining(expected)]));

  it("follows the installed release, where releases differ", () => {
    const crane = lift("failure: { field: error_code, differs: 0 }");
    const older = { ...CRANE, "crane_msgs/action/Lift": "---\n---" };
    expect(problems(crane, older)).toEqual([expect.stringContaining('has no field "error_code". It has no fields.')]);
  });

  it("are checked by muster check with their places, but not for a vehicle on another host", () => {
    const check = (crane: string, prefix: string) => {
      const cwd = scratch({ ...FILES, "fleet.yaml": `vehicles:\n  Crane: ${crane}` });
      return muster(["check", "--fleet", "fleet.yaml"], { cwd, env: { ...process.env, AMENT_PREFIX_PATH: prefix } });
    };
    const { prefix } = install(CRANE);
    const misspelt = lift("goal: { maner: 1 }");
    expect(check(misspelt, prefix)).toMatchObject({
      status: 2,
      stdout: expect.stringMatching(/^fleet.yaml:2:80: error/),
    });
    expect(check(misspelt.replace("{", "{ host: elsewhere,"), prefix).status).toBe(0);
    expect(check(misspelt, scratch())).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("is not installed"),
    });
  });
});

describe("what a vehicle needs of its stack", () => {
  const site = "origin: { lat: 47, lon: 8 }\nfence: { x: [-9, 9], y: [-9, 9] }";
  const names = async (crane: string, definitions) => {
    const { fleet, interfaces, diagnostics } = compiled(crane, definitions, site);
    expect(diagnostics).toEqual([]);
    return (await needsOf(fleet.vehicles.get("Crane"), interfaces)).map(({ via, name }) => `${via} ${name}`);
  };
  const px4 = (versions: Record<string, number>) =>
    Object.fromEntries(
      "VehicleStatus VehicleLocalPosition VehicleLandDetected FailsafeFlags ManualControlSetpoint VehicleCommandAck BatteryStatus OffboardControlMode TrajectorySetpoint VehicleCommand"
        .split(" ")
        .map((name) => [`px4_msgs/msg/${name}`, name in versions ? `uint32 MESSAGE_VERSION = ${versions[name]}` : ""]),
    );

  it.each([
    [{}, "vehicle_status", "vehicle_local_position"],
    [{ VehicleStatus: 1, VehicleLocalPosition: 0 }, "vehicle_status_v1", "vehicle_local_position"],
    [{ VehicleStatus: 4, VehicleLocalPosition: 1 }, "vehicle_status_v4", "vehicle_local_position_v1"],
  ])("names PX4's topics by the versions %j", async (versions, ...topics) => {
    const needs = await names(idle("driver: px4, home: [0, 0]"), px4(versions));
    expect(needs).toEqual(expect.arrayContaining(topics.map((topic) => `subscribes fmu/out/${topic}`)));
  });

  it("has a file for each driver that a fleet file can name, and no other", () => {
    const files = readdirSync(new URL("../../src/ros/drivers", import.meta.url));
    const drivers = files.flatMap((file) => /^(.*)\.driver\.ts$/.exec(file)?.[1].replaceAll("-", "_") ?? []);
    const named = driverSettings.options.map(({ shape }) => shape.name.value);
    expect([...drivers, "none", "simulated"].sort()).toEqual(named.sort());
  });

  it("asks for the kind of a vehicle whose driver does not say", () => {
    expect(problems(idle("driver: cmd_vel, home: [0, 0]"))).toEqual([expect.stringContaining('needs a "kind"')]);
  });

  it("refuses a topic for velocities that ROS 2 would refuse", () => {
    expect(problems(idle("driver: { name: cmd_vel, topic: cmd-vel }, home: [0, 0]"))).toEqual([
      expect.stringContaining("A ROS name is letters"),
    ]);
  });

  it("lists the fleet file's pose, battery, calls and monitors with the driver's own", async () => {
    const crane = lift("stop: { action: lift, type: crane_msgs/Lift }").replace(
      "{",
      `{ driver: nav2, home: [0, 0], pose: { topic: spot, type: crane_msgs/Spot }, battery: { topic: cell },
         monitors: { Quiet: { topic: load, type: crane_msgs/Load, silent: 1s } },`.replace(/\s+/g, " "),
    );
    expect(await names(crane, CRANE)).toEqual([
      "action navigate_to_pose",
      "publishes speed_limit",
      "subscribes spot",
      "subscribes cell",
      "action lift",
      "subscribes load",
    ]);
  });

  it("refuses an autopilot outdoors with no origin, since its frame begins wherever it was switched on", () => {
    expect(problems(idle("driver: mavros, home: [0, 0], fence: { x: [-9, 9], y: [-9, 9] }"))).toEqual([
      expect.stringContaining("An autopilot outdoors needs the fleet's origin."),
    ]);
  });
});
