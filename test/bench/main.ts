/** `npm run bench` runs every section, and `npm run bench -- idle takeover` only those. Prints a Markdown table. */
import { availableParallelism, cpus, loadavg } from "node:os";
import { abort } from "./abort.js";
import { allocation, tours } from "./allocation.js";
import { briefing } from "./briefing.js";
import { broker } from "./broker.js";
import { check, commands, library, scale, startup } from "./commands.js";
import { consoleFloor, consolePace } from "./console.js";
import { costs } from "./costs.js";
import { ddsCrowd, ddsFloor, ddsHandoff, ddsNode } from "./dds.js";
import { limits } from "./excess.js";
import { firstSeed } from "./figures.js";
import { growth } from "./growth.js";
import { learning } from "./learning.js";
import { alarms, idle, takeover } from "./liveness.js";
import { bag, recordingOverDds, recordingOverMqtt } from "./recording.js";
import { routes } from "./routes.js";
import { patrol, selective } from "./shipped.js";
import { hours, input, stress } from "./speed.js";
import { taskMemory, tasks } from "./tasks.js";
import { handoff, legs, reports, together } from "./teamwork.js";
import { convoy, warehouse, warehouseLosses } from "./warehouse.js";

const sections = {
  handoff,
  legs,
  reports,
  together,
  allocation,
  tours,
  routes,
  idle,
  takeover,
  "takeover-lossy": () => takeover(0.3),
  alarms,
  hours,
  input,
  stress,
  startup,
  check,
  ...Object.fromEntries(["lattice", "fan", "teams", "nested", "list"].map((shape) => [`scale-${shape}`, scale(shape)])),
  growth,
  costs,
  broker,
  "dds-handoff": ddsHandoff,
  "dds-node": ddsNode,
  "dds-floor": ddsFloor,
  "dds-crowd": ddsCrowd,
  "recording-dds": recordingOverDds,
  "recording-mqtt": recordingOverMqtt,
  commands,
  library,
  limits,
  bag,
  abort,
  selective,
  patrol,
  tasks,
  "task-memory": taskMemory,
  learning,
  briefing,
  console: consolePace,
  "console-floor": consoleFloor,
  convoy,
  warehouse,
  "warehouse-losses": warehouseLosses,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sections);
if (!chosen.every((name) => Object.hasOwn(sections, name))) {
  console.error(`The sections are ${Object.keys(sections).join(", ")}.`);
  process.exit(2);
}

console.log(
  `${availableParallelism()} cores of ${cpus()[0].model}, Node.js ${process.version}, load ${loadavg()[0].toFixed(1)}, SEED=${firstSeed}\n`,
);
console.log("| What | Measured | Target |\n| --- | --- | --- |");
for (const name of chosen) {
  for await (const [what, measured, target = ""] of sections[name]())
    console.log(`| ${what} | ${measured} | ${target} |`);
}
