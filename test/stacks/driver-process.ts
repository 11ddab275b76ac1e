/** A driver with no guard above it, in a process that does what its parent says. `standBy` makes it a watchdog. */
import { lastValueFrom, isObservable } from "rxjs";
import { realClock } from "../../src/agent/clock.js";
import { compile } from "../../src/language/compile.js";
import { installedInterfaces } from "../../src/ros/definitions.js";
import { stackOf } from "../../src/ros/drivers/index.js";
import { RosNode } from "../../src/ros/node.js";

const { files, name, role } = JSON.parse(process.argv[2]);
const { origin, vehicles } = compile({ files, mission: "mission.yaml", fleet: "fleet.yaml" }).fleet;
const vehicle = vehicles.get(name);
const node = await RosNode.open({ name: `test_${role}`, namespace: vehicle.namespace });
const [stack, context] = [await stackOf(vehicle, installedInterfaces()), { node, vehicle, origin, clock: realClock() }];
const driver: any = role === "standBy" ? { stop: stack.standBy(context) } : stack.open(context);

for (const topic of ["pilot$", "silence$", "battery$"])
  driver[topic]?.subscribe((value) => process.send({ topic, value }));
process.on("message", async ({ id, method, args }) => {
  try {
    const result = await driver[method](...args);
    process.send({
      id,
      value: isObservable(result) ? await lastValueFrom(result, { defaultValue: undefined }) : result,
    });
  } catch (error) {
    process.send({ id, error: error.message });
  }
});
process.send({ topic: "opened" });
