/** Every driver, with what it is run against. */
import { expect } from "vitest";
import { soon } from "../support.js";
import { has, type Lab, program } from "./lab.js";
import { SITE } from "./stand-ins/flight-controller.js";

export const ORIGIN = { ...SITE, amsl: 488 };

const indoors = { cruise: 1, limits: { speed: 1, climb: 1, acceleration: 2, turn: 3 } };
export const OUTDOORS = { cruise: 3, limits: { speed: 2, climb: 2, acceleration: 3, turn: 3 }, shape: { margin: 0.6 } };

const standIn =
  (kind: string, options = {}) =>
  (lab: Lab, name: string, at = [0, 0, 0]) =>
    lab.standIn(kind, name, at, options);

const CRAZYFLIE_SIM = program("crazyflie_sim", "crazyflie_server");
const LOOPBACK_SIM = program("nav2_loopback_sim", "loopback_simulator");

async function simulator(lab: Lab, name: string, path: string, parameters: object, view: object, remaps = []) {
  lab.write("parameters.yaml", { "/**": { ros__parameters: parameters } });
  const onlooker = await lab.standIn("onlooker", name, [0, 0, 0], view);
  const { child } = lab.start(path, ["--ros-args", "--params-file", "parameters.yaml", ...remaps]);
  await soon(() => expect(onlooker.craft.mode).toBe("running"));
  return { ...onlooker, child };
}

/** With no physics it keeps to the wall's time, and its vehicle flies just what the firmware's planner plans. */
const crazyflieSim = (lab: Lab, name: string) =>
  simulator(
    lab,
    name,
    CRAZYFLIE_SIM,
    {
      robots: { [name]: { enabled: true, type: "cf21", initial_position: [0.001, 0.001, 0.001] } },
      robot_types: { cf21: { connection: "crazyflie" } },
      robot_description: "$NAME",
      sim: { max_dt: 0.1, backend: "none", controller: "none", visualizations: { rviz: { enabled: true } } },
    },
    { topic: "/tf", child: name },
  );

const loopbackSim = (lab: Lab, name: string) =>
  simulator(
    lab,
    name,
    LOOPBACK_SIM,
    { update_duration: 0.05, scan_publish_dur: 60.5, publish_clock: false },
    { topic: "tf", child: "base_footprint" },
    ["-r", `__ns:=/${name}`, "-r", "/tf:=tf"],
  );

/** `refusal` is the reason given when the stack will not do as asked. Only a stand-in can be made to. */
export const STACKS = [
  {
    title: "cmd_vel, on a rover",
    runs: has(),
    settings: { ...indoors, cruise: undefined, kind: "rover", driver: "cmd_vel" },
    start: standIn("cmdVel", { stamped: true }),
    refusal: /pose/,
  },
  {
    title: "cmd_vel, on a drone",
    runs: has(),
    settings: { ...indoors, kind: "drone", driver: "cmd_vel" },
    start: standIn("cmdVel", { flies: true }),
    refusal: /pose/,
  },
  {
    title: "cmd_vel, on Nav2's loopback simulator",
    runs: has("tf2_msgs") && LOOPBACK_SIM,
    settings: {
      ...indoors,
      cruise: undefined,
      kind: "rover",
      driver: "cmd_vel",
      pose: { tf: { topic: "tf", parent: "map", child: "base_footprint" } },
    },
    start: loopbackSim,
  },
  {
    title: "nav2",
    runs: has("nav2_msgs"),
    settings: { ...indoors, cruise: undefined, kind: "rover", driver: "nav2" },
    start: standIn("nav2"),
    refusal: /navigate_to_pose refused the goal/,
  },
  {
    title: "crazyswarm2",
    runs: has("crazyflie_interfaces"),
    settings: { ...indoors, driver: "crazyswarm2" },
    start: standIn("crazyswarm2"),
    refusal: /tumbled/,
    hasPilot: true,
  },
  {
    title: "crazyswarm2, on its own simulator",
    runs: has("crazyflie_interfaces") && CRAZYFLIE_SIM,
    settings: { ...indoors, driver: "crazyswarm2" },
    start: crazyflieSim,
  },
  {
    title: "aerostack2",
    runs: has("as2_msgs"),
    settings: { ...indoors, driver: "aerostack2" },
    start: standIn("aerostack2"),
    refusal: /would not arm/,
    hasPilot: true,
  },
  {
    title: "mavros, on px4",
    runs: has("mavros_msgs"),
    settings: { ...OUTDOORS, driver: "mavros" },
    start: standIn("mavros"),
    refusal: /refused to arm/,
    hasPilot: true,
  },
  {
    title: "px4",
    runs: has("px4_msgs"),
    settings: { ...OUTDOORS, driver: { name: "px4", system: 3 } },
    start: standIn("px4", { system: 3 }),
    refusal: /refused to arm/,
    hasPilot: true,
  },
] as any[];

/** A loaded machine must not look like lost tracking. */
export const patient = (settings) => ({ ...settings, pose: { ...settings.pose, timeout: "5s" } });
