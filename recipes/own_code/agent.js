// node agent.js BROKER_FLEET.yaml: a whole agent in one program, with no ROS 2.
import { runAgent } from "muster-ros";
import { timer } from "rxjs";
import { measure, water } from "./actions.js";

const stop = new AbortController();
process.on("SIGINT", () => stop.abort());

const verdict = await runAgent({
  mission: import.meta.dirname,
  fleet: process.argv[2],
  name: "Sprinkler",
  actions: { Measure: measure, Water: water },
  monitors: { DoorShut: timer(500) },
  signal: stop.signal,
});
console.log(verdict ?? "stopped");
