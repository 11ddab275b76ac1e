/** Boots real autopilot firmware in its own simulator, and the bridge that joins it to ROS 2. */
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { parse } from "yaml";
import { type Dialect, Drone, onEarth } from "./drone.js";
import { needArduCopter, needPackage, needProgram, needPx4 } from "./installed.js";
import { idOf, Mavlink } from "./mavlink.js";
import { ORIGIN, type Site, within } from "./site.js";

export const PX4S = ["PX4 over DDS", "PX4 over MAVROS"] as const;
export const FIRMWARES = [...PX4S, "ArduCopter"] as const;
export type Firmware = (typeof FIRMWARES)[number];

export interface Setup {
  readonly name?: string;
  /** Each drone of a site has its own, from 0. */
  readonly instance?: number;
  readonly home?: number[];
  /** The autopilot's, on top of those that the manual asks for. */
  readonly parameters?: Record<string, number>;
  /** For PX4: no satellites, and so no global position. Its true position is sent to it, as by motion capture. */
  readonly mocap?: boolean;
}

export type Aircraft = Drone & {
  /** Its entry in the fleet file. */
  readonly entry: Record<string, unknown>;
  /** The UDP port of its link to ROS 2, for `site.cut`. */
  readonly port: number;
  /** The process that joins it to ROS 2. */
  readonly bridge: ReturnType<Site["start"]>;
};

/** What docs/autopilots.md tells a user to set. All else is as the firmware ships. */
const MANUAL = {
  px4: { COM_OBL_RC_ACT: 5, COM_RC_OVERRIDE: 3 },
  ardupilot: { BATT_FS_LOW_ACT: 2 },
};

const px4Mode = (main: number, sub = 0) => (main << 16) | (sub << 24);
const PX4: Dialect = {
  modes: { guided: px4Mode(6), position: px4Mode(3), hold: px4Mode(4, 3), return: px4Mode(4, 5), land: px4Mode(4, 6) },
  selection: (mode) => ({ p2: (mode >> 16) & 0xff, p3: mode >> 24 }),
  integersAsBytes: true,
};
const ARDUPILOT: Dialect = {
  modes: { guided: 4, position: 5, hold: 17, return: 6, land: 9 },
  selection: (mode) => ({ p2: mode }),
  integersAsBytes: false,
};
const PX4_STREAMS = { HIL_ACTUATOR_CONTROLS: 0, HEARTBEAT: 10, ATTITUDE: 10, SYS_STATUS: 5, STATUSTEXT: 20 };
/** MAVROS spends most of its processor time on these, which Muster does not read. */
const UNREAD_STREAMS = ["ATTITUDE", "HIGHRES_IMU", "ODOMETRY", "GLOBAL_POSITION_INT", "ATTITUDE_TARGET", "VFR_HUD"];
const BOOT_MS = 90_000;
const HAS_GLOBAL_POSITION = 16;

/** Resolves once the autopilot would arm. */
export async function boot(site: Site, firmware: Firmware, setup: Setup = {}): Promise<Aircraft> {
  const full = { name: "Alpha", instance: 0, home: [0, 0], parameters: {}, mocap: false, ...setup };
  if (firmware === "PX4 over DDS") return px4OverDds(site, full);
  needPackage(site.test, "mavros");
  const px4 = firmware === "PX4 over MAVROS";
  const drone = await (px4 ? bootPx4 : bootArduCopter)(site, full);
  const port = 14540 + full.instance;
  const bridge = startMavros(site, full, px4 ? "px4" : "apm", `udp://127.0.0.1:${port}@`);
  await within(BOOT_MS, () => expect(bridge.output).toContain("Got HEARTBEAT"));
  const entry = { driver: { name: "mavros", autopilot: px4 ? "px4" : "ardupilot" }, home: full.home };
  return Object.assign(drone, { entry, port, bridge });
}

async function px4OverDds(site: Site, setup: Required<Setup>): Promise<Aircraft> {
  needPx4(site.test);
  needPackage(site.test, "px4_msgs");
  const port = 8888 + setup.instance;
  const bridge = site.start(needProgram(site.test, "MicroXRCEAgent"), ["udp4", "-p", String(port), "-v", "2"]);
  const drone = await bootPx4(site, setup, { PX4_UXRCE_DDS_NS: setup.name, PX4_UXRCE_DDS_PORT: String(port) });
  const entry = { driver: { name: "px4", system: setup.instance + 1 }, home: setup.home };
  return Object.assign(drone, { entry, port, bridge });
}

async function bootPx4(site: Site, { name, instance, home, parameters, mocap }: Required<Setup>, bridging = {}) {
  const build = needPx4(site.test);
  // The simulator's own link carries the truth. The pilot shares it, and so stays clear of Muster's.
  const link = new Mavlink(await site.socket(19410 + instance), instance + 1);
  const drone = new Drone(site, name, link, PX4);
  link.on("px4Truth", ({ lat, lon, altMm, north, east, down }) =>
    drone.observe(lat / 1e7, lon / 1e7, altMm / 1000, [north / 100, east / 100, down / 100]),
  );
  const { lat, lon } = onEarth(home);
  const env = {
    ...{ PX4_SIMULATOR: "sihsim", PX4_SIM_MODEL: "sihsim_quadx" },
    ...{ PX4_HOME_LAT: lat, PX4_HOME_LON: lon, PX4_HOME_ALT: ORIGIN.amsl },
    ...(mocap && { PX4_PARAM_EKF2_GPS_CTRL: 0, PX4_PARAM_EKF2_EV_CTRL: 3, PX4_PARAM_EKF2_HGT_REF: 3 }),
    ...bridging,
  };
  if (mocap)
    link.on("px4Truth", () => link.send("vision", { north: drone.now.y, east: drone.now.x, down: -drone.now.z }));
  const args = ["-d", "-i", String(instance), "-w", folderFor(site, name), join(build, "etc")];
  const px4 = site.start(join(build, "bin/px4"), args, { env });
  await within(BOOT_MS, () => expect(px4.output).toContain("Startup script returned successfully"));
  const type = async (program: string, words: string) => {
    const run = site.start(join(build, `bin/px4-${program}`), `--instance ${instance} ${words}`.split(" "));
    expect(await run.exited, run.output).toBe(0);
  };
  // Only its console can change the rate of the heartbeat.
  for (const [stream, hertz] of Object.entries(PX4_STREAMS)) {
    await type("mavlink", `stream -u ${19450 + instance} -s ${stream} -r ${hertz}`);
  }
  for (const stream of UNREAD_STREAMS) await type("mavlink", `stream -u ${14580 + instance} -s ${stream} -r 0`);
  // Its log, and its links to a ground station, a payload and a gimbal, would only cost processor time.
  await type("logger", "stop");
  for (const port of [18570, 14280, 13030]) await type("mavlink", `stop -u ${port + instance}`);
  for (const [key, value] of Object.entries({ ...MANUAL.px4, ...parameters })) await drone.set(key, value);
  // Without a global position it would not arm in Hold, the mode that it starts in.
  await drone.until("would arm", ({ mode }) => (mocap || drone.fit) && mode === "hold", BOOT_MS);
  return drone;
}

async function bootArduCopter(site: Site, { name, instance, home, parameters }: Required<Setup>) {
  const { program, defaults } = needArduCopter(site.test);
  const link = new Mavlink(await site.socket(19410 + instance), instance + 1);
  const drone = new Drone(site, name, link, ARDUPILOT);
  link.on("ardupilotTruth", ({ lat, lon, altM, north, east, down }) =>
    drone.observe(lat / 1e7, lon / 1e7, altM, [north, east, down]),
  );
  let placed = false;
  link.on("estimator", ({ flags }) => (placed = (flags & HAS_GLOBAL_POSITION) !== 0));
  const { lat, lon } = onEarth(home);
  const settings = Object.entries({ ...MANUAL.ardupilot, ...parameters }).map((pair) => `${pair.join(" ")}\n`);
  site.write(`${name}.parm`, settings.join(""));
  const options = {
    model: "quad",
    instance,
    sysid: instance + 1,
    home: `${lat},${lon},${ORIGIN.amsl},0`,
    defaults: `${defaults},${join(site.folder, `${name}.parm`)}`,
    serial0: `udpclient:127.0.0.1:${14540 + instance}`,
    serial1: `udpclient:127.0.0.1:${19410 + instance}`,
    // Only until it has a position, which takes it 40 s.
    speedup: 10,
  };
  const args = Object.entries(options).map(([option, value]) => `--${option}=${value}`);
  site.start(program, args, { cwd: folderFor(site, name) });
  for (const message of ["estimator", "health"] as const) await drone.stream(idOf(message), 2);
  await within(BOOT_MS, () => expect(placed && drone.fit, `${name} would arm`).toBe(true));
  await drone.set("SIM_SPEEDUP", 1);
  for (const message of ["heartbeat", "attitude"] as const) await drone.stream(idOf(message), 10);
  await drone.stream(idOf("ardupilotTruth"), 25);
  await drone.until("was seen", () => true);
  return drone;
}

/** As its own `px4.launch` or `apm.launch` starts it, but for three plugins. */
function startMavros(site: Site, { name, instance }: Required<Setup>, flavour: string, url: string) {
  const prefix = needPackage(site.test, "mavros");
  const shipped = (part: string) => join(prefix, `share/mavros/launch/${flavour}_${part}.yaml`);
  const plugins = parse(readFileSync(shipped("pluginlists"), "utf8"));
  // These download the autopilot's missions in MAVROS's first minute, and meanwhile stall it for seconds at a time.
  plugins["/**"].ros__parameters.plugin_denylist.push("waypoint", "rallypoint", "geofence");
  site.write(`${name}.plugins.yaml`, plugins);
  const files = [`${name}.plugins.yaml`, shipped("config")];
  return site.start(join(prefix, "lib/mavros/mavros_node"), [
    ...["--ros-args", "-r", `__ns:=/${name}/mavros`, "-p", `fcu_url:=${url}`, "-p", `tgt_system:=${instance + 1}`],
    ...files.flatMap((file) => ["--params-file", file]),
  ]);
}

function folderFor(site: Site, name: string): string {
  const folder = join(site.folder, `${name}.autopilot`);
  mkdirSync(folder);
  return folder;
}
