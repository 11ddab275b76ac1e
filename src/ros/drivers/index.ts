import type { Interfaces } from "../../language/fleet/messages.js";
import type { Vehicle } from "../../model/fleet.js";
import { callNeeds } from "../calls.js";
import { need, type Need } from "../needs.js";
import { sensorTopic } from "../sensor-topic.js";
import { aerostack2 } from "./aerostack2.js";
import { cmdVel } from "./cmd-vel.js";
import type { Stack } from "./context.js";
import { crazyswarm2 } from "./crazyswarm2.js";
import { mavros } from "./mavros.js";
import { nav2 } from "./nav2.js";
import { px4 } from "./px4.js";

/** The stack that the fleet file asks for. A vehicle that only makes calls has none. */
export function stackOf(vehicle: Vehicle, interfaces: Interfaces): Stack | undefined {
  const { driver } = vehicle;
  switch (driver.name) {
    case "none":
      return undefined;
    case "simulated":
      return cmdVel(vehicle, { stamped: false });
    case "cmd_vel":
      return cmdVel(vehicle, driver);
    case "nav2":
      return nav2(vehicle, driver, interfaces);
    case "crazyswarm2":
      return crazyswarm2(vehicle, driver, interfaces);
    case "aerostack2":
      return aerostack2(vehicle, driver, interfaces);
    case "mavros":
      return mavros(vehicle, driver, interfaces);
    case "px4":
      return px4(vehicle, driver, interfaces);
  }
}

/** Every server and topic that the vehicle's driver, calls and monitors use, each once. */
export function needsOf(vehicle: Vehicle, interfaces: Interfaces): Need[] {
  const all = [
    ...(stackOf(vehicle, interfaces)?.needs ?? []),
    ...callNeeds(vehicle),
    ...vehicle.monitors.map(({ topic, type }) =>
      need.subscribes({ ...sensorTopic(vehicle, topic, type), name: topic }),
    ),
  ];
  return [...new Map(all.map((it) => [`${it.via} ${it.type} ${it.name}`, it])).values()];
}
