/** What a vehicle is taken to be like where the fleet file does not say. Sizes err large, and speeds low. */
import { type DriverSettings, traitsOf } from "../../model/drivers.js";
import type { Battery, Limits, Shape, Vehicle } from "../../model/fleet.js";

interface Defaults {
  readonly shape: Shape;
  readonly limits: Limits;
  readonly battery: Pick<Battery, "lastsMs" | "volts">;
  /** Above home. */
  readonly cruiseM: number;
  readonly poseTimeoutMs: number;
}

const MINUTE_MS = 60_000;

const ROVER: Defaults = {
  shape: { radiusM: 0.35, heightM: 0.4, downwashM: 0, marginM: 0.2 },
  limits: { speedMps: 0.5, climbMps: 1, accelerationMps2: 1, turnRadps: 1.5 },
  battery: { lastsMs: 240 * MINUTE_MS },
  cruiseM: 0,
  poseTimeoutMs: 2000,
};

/** Some of Nav2's controllers take a limit for their speed, so this is no more than it ships with. */
const navigating: Defaults = { ...ROVER, limits: { ...ROVER.limits, speedMps: 0.26 } };

const QUADROTOR: Defaults = {
  shape: { radiusM: 0.35, heightM: 0.2, downwashM: 0.6, marginM: 0.25 },
  limits: { speedMps: 1.5, climbMps: 1, accelerationMps2: 2, turnRadps: 1 },
  battery: { lastsMs: 15 * MINUTE_MS },
  cruiseM: 1.5,
  poseTimeoutMs: 1000,
};

const ARDUPILOT_INDOORS: Defaults = { ...QUADROTOR, shape: { ...QUADROTOR.shape, marginM: 0.5 } };
/** Under motion capture, PX4 strays up to 0.6 m from where it is sent. */
const PX4_INDOORS: Defaults = { ...QUADROTOR, shape: { ...QUADROTOR.shape, marginM: 0.8 } };

const CRAZYFLIE: Defaults = {
  shape: { radiusM: 0.12, heightM: 0.1, downwashM: 0.5, marginM: 0.1 },
  limits: { speedMps: 0.5, climbMps: 0.5, accelerationMps2: 1, turnRadps: 1 },
  battery: { lastsMs: 6 * MINUTE_MS, volts: { full: 4.1, empty: 3.1 } },
  cruiseM: 1,
  poseTimeoutMs: 500,
};

/** On satellites, PX4 wanders over a metre from a straight line by its own estimate, which has an error of its own. */
const AUTOPILOTED: Defaults = {
  shape: { radiusM: 1, heightM: 0.5, downwashM: 2.5, marginM: 2.5 },
  limits: { speedMps: 4, climbMps: 1.5, accelerationMps2: 2, turnRadps: 0.8 },
  battery: { lastsMs: 15 * MINUTE_MS },
  cruiseM: 10,
  poseTimeoutMs: 1000,
};

export function defaultsFor(kind: Vehicle["kind"], driver: DriverSettings, outdoors: boolean): Defaults {
  if (kind !== "drone") return driver.name === "nav2" ? navigating : ROVER;
  if (driver.name === "crazyswarm2") return CRAZYFLIE;
  if (outdoors && driver.name !== "simulated") return AUTOPILOTED;
  if (driver.name === "mavros" && driver.autopilot === "ardupilot") return ARDUPILOT_INDOORS;
  return traitsOf(driver).autopilot ? PX4_INDOORS : QUADROTOR;
}
