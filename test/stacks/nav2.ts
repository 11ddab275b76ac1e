/** A rover under real Nav2, wired as nav2_bringup wires it, with the controller and the goal tolerance that it ships with. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { needPackage } from "./installed.js";
import { type Site, within } from "./site.js";
import { Track } from "./track.js";

const SERVERS = {
  map_server: ["nav2_map_server"],
  controller_server: ["nav2_controller", "cmd_vel:=cmd_vel_nav"],
  planner_server: ["nav2_planner"],
  behavior_server: ["nav2_behaviors"],
  bt_navigator: ["nav2_bt_navigator"],
  velocity_smoother: ["nav2_velocity_smoother", "cmd_vel:=cmd_vel_nav", "cmd_vel_smoothed:=cmd_vel"],
};

const CELL_M = 0.1;
/** Those of the two default trees. Later distributions load them unasked. */
const TREE_NODES = `compute_path_to_pose_action compute_path_through_poses_action follow_path_action back_up_action
  spin_action wait_action clear_costmap_service goal_updated_condition pipeline_sequence rate_controller recovery_node
  remove_passed_goals_action round_robin_node`.split(/\s+/);

const CONTROLLERS = {
  dwb: `
      plugin: dwb_core::DWBLocalPlanner
      max_vel_x: 0.26
      max_speed_xy: 0.26
      max_vel_theta: 1.0
      acc_lim_x: 2.5
      decel_lim_x: -2.5
      acc_lim_theta: 3.2
      decel_lim_theta: -3.2
      vx_samples: 6
      vy_samples: 1
      vtheta_samples: 11
      linear_granularity: 0.05
      angular_granularity: 0.1
      transform_tolerance: 0.5
      critics: [RotateToGoal, Oscillation, BaseObstacle, GoalAlign, PathAlign, PathDist, GoalDist]
      BaseObstacle.scale: 0.02
      PathAlign.scale: 32.0
      PathAlign.forward_point_distance: 0.1
      GoalAlign.scale: 24.0
      GoalAlign.forward_point_distance: 0.1
      PathDist.scale: 32.0
      GoalDist.scale: 24.0
      RotateToGoal.scale: 32.0`,
  /** Regulated Pure Pursuit needs far less processor time. */
  rpp: `
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.26
      rotate_to_heading_angular_vel: 1.0
      transform_tolerance: 0.5`,
};

/** Written out, since ROS 2 tells 1.0 from 1. */
const parameters = (map: string, humble: boolean, controller: keyof typeof CONTROLLERS) => `
/**/map_server: { ros__parameters: { yaml_filename: ${map} } }
/**/bt_navigator:
  ros__parameters:
    # The default, 20 ms, is too short for a busy machine.
    default_server_timeout: 300
    wait_for_service_timeout: 10000
    ${humble ? `plugin_lib_names: [${TREE_NODES.map((name) => `nav2_${name}_bt_node`).join(", ")}]` : ""}
/**/controller_server:
  ros__parameters:
    failure_tolerance: 0.3
    FollowPath: ${CONTROLLERS[controller]}
/**/planner_server:
  ros__parameters:
    # Twice what it ships with, so that a path which ends short of its goal does so plainly.
    GridBased: { tolerance: 1.0 }
/**/local_costmap:
  ros__parameters:
    global_frame: odom
    rolling_window: true
    width: 3
    height: 3
    resolution: 0.05
    robot_radius: 0.22
    plugins: [inflation_layer]
    inflation_layer: { plugin: "nav2_costmap_2d::InflationLayer" }
/**/global_costmap:
  ros__parameters:
    update_frequency: 1.0
    robot_radius: 0.22
    plugins: [static_layer, inflation_layer]
    static_layer: { plugin: "nav2_costmap_2d::StaticLayer", map_subscribe_transient_local: true }
    inflation_layer: { plugin: "nav2_costmap_2d::InflationLayer", cost_scaling_factor: 3.0 }
/**/lifecycle_manager: { ros__parameters: { node_names: [${Object.keys(SERVERS).join(", ")}] } }
`;

interface Options {
  /** Its namespace. */
  readonly name?: string;
  readonly home?: readonly number[];
  /** The map reaches this far from the origin. */
  readonly reachM?: number;
  /** What only Nav2's map knows of. */
  readonly wall?: (x: number, y: number) => boolean;
  readonly autostart?: boolean;
  readonly controller?: keyof typeof CONTROLLERS;
}

function writeMap(site: Site, name: string, reachM: number, wall: Options["wall"]): string {
  const cells = Math.round((2 * reachM) / CELL_M);
  const metres = (cell: number) => (cell + 0.5) * CELL_M - reachM;
  const shade = (at: number) => (wall?.(metres(at % cells), -metres(Math.floor(at / cells))) ? 0 : 254);
  const pixels = Uint8Array.from({ length: cells ** 2 }, (_, at) => shade(at));
  writeFileSync(join(site.folder, `${name}.pgm`), Buffer.concat([Buffer.from(`P5\n${cells} ${cells}\n255\n`), pixels]));
  const thresholds = { negate: 0, occupied_thresh: 0.65, free_thresh: 0.25 };
  site.write(`${name}.map.yaml`, {
    image: `${name}.pgm`,
    resolution: CELL_M,
    origin: [-reachM, -reachM, 0],
    ...thresholds,
  });
  return join(site.folder, `${name}.map.yaml`);
}

/** The wheels alone, which take `cmd_vel` and give `odom` and TF. */
export async function bootBase(site: Site, name: string, [x, y]: readonly number[], stamped: boolean): Promise<Track> {
  const truth = new Track(site, name);
  const socket = await site.socket(0);
  site.test.onTestFinished(() => void socket.close());
  socket.on("message", (bytes) => truth.track.push(JSON.parse(bytes.toString())));
  const args = [socket.address().port, name, stamped ? "stamped" : "plain", x, y].map(String);
  site.start("python3", [join(import.meta.dirname, "nav2-base.py"), ...args]);
  await truth.until("was switched on", () => true);
  return truth;
}

/** Resolves when Nav2 is active. `entry` is for the fleet file. */
export async function bootNav2(site: Site, options: Options = {}) {
  const { name = "rover", home = [0, 0], reachM = 12, wall, autostart = true, controller = "dwb" } = options;
  const distro = process.env.ROS_DISTRO;
  const program = (pack: string, executable: string) => join(needPackage(site.test, pack), "lib", pack, executable);
  const manager = program("nav2_lifecycle_manager", "lifecycle_manager");
  site.write(`${name}.nav2.yaml`, parameters(writeMap(site, name, reachM, wall), distro === "humble", controller));
  const truth = await bootBase(site, name, home, distro !== "humble" && distro !== "jazzy");
  const launch = (path: string, remaps: string[], ...more: string[]) => {
    const names = [`__ns:=/${name}`, "/tf:=tf", "/tf_static:=tf_static", ...remaps].flatMap((remap) => ["-r", remap]);
    return site.start(path, ["--ros-args", "--params-file", `${name}.nav2.yaml`, ...names, ...more]);
  };
  const runs = new Map(
    Object.entries(SERVERS).map(([server, [pack, ...remaps]]) => [server, launch(program(pack, server), remaps)]),
  );
  const managing = launch(manager, [], "-p", `autostart:=${autostart}`);
  if (autostart) await within(90_000, () => expect(managing.output).toContain("Managed nodes are active"));
  return Object.assign(truth, {
    entry: { driver: "nav2", namespace: name, home: [...home] },
    /** Through its parent, nsenter, which stops when it does. */
    wake: (server: string) => runs.get(server).child.kill("SIGCONT"),
    pidOf: (server: string) => site.pids(program(SERVERS[server][0], server), `__ns:=/${name}`)[0],
  });
}
