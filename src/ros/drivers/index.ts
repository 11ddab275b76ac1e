import type { Driver } from "../../vehicles/driver.js";
import { RosUnavailable } from "../ament.js";
import { cmdVelDriver } from "./cmd-vel.js";
import type { DriverContext } from "./context.js";

/** The driver that the fleet file asks for. A vehicle that only makes calls has none. */
export function openDriver(context: DriverContext): Driver | undefined {
  const { name, driver } = context.vehicle;
  switch (driver.name) {
    case "none":
      return undefined;
    case "simulated":
      return cmdVelDriver(context);
    case "cmd_vel":
      return cmdVelDriver(context, driver);
    default:
      throw new RosUnavailable(`${name} asks for the ${driver.name} driver, which this version does not have.`);
  }
}
