import type { Interfaces } from "../../language/fleet/messages.js";
import type { Vehicle } from "../../model/fleet.js";
import { callNeeds } from "../calls.js";
import { need, type Need } from "../needs.js";
import { sensorTopic } from "../sensor-topic.js";
import type { Stack, StackOf } from "./context.js";

const GAZEBO_MODEL = { name: "cmd_vel", topic: "cmd_vel", stamped: false } as const;

/** The stack that the fleet file asks for, from the file with its name. A vehicle that only makes calls has none. */
export async function stackOf(vehicle: Vehicle, interfaces: Interfaces): Promise<Stack | undefined> {
  if (vehicle.driver.name === "none") return undefined;
  const settings = vehicle.driver.name === "simulated" ? GAZEBO_MODEL : vehicle.driver;
  // The bundler includes every file that this pattern matches.
  const file = (await import(`./${settings.name.replaceAll("_", "-")}.driver.ts`)) as {
    stack: StackOf<typeof settings.name>;
  };
  return file.stack(vehicle, settings, interfaces);
}

/** Every server and topic that the vehicle's driver, calls and monitors use, each once. */
export async function needsOf(vehicle: Vehicle, interfaces: Interfaces): Promise<Need[]> {
  const all = [
    ...((await stackOf(vehicle, interfaces))?.needs ?? []),
    ...callNeeds(vehicle),
    ...vehicle.monitors.map(({ topic, type }) =>
      need.subscribes({ ...sensorTopic(vehicle, topic, type), name: topic }),
    ),
  ];
  return [...new Map(all.map((it) => [`${it.via} ${it.type} ${it.name}`, it])).values()];
}
