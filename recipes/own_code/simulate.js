// Runs the starter mission in the embedded world, and prints who did what.
import { join } from "node:path";
import { load, simulate, worldOf } from "muster-ros";

const loaded = load({ mission: join(import.meta.dirname, "../starter") });
const { verdict, trace } = simulate({ ...worldOf(loaded), seed: 1 });
for (const event of trace) if (event.kind === "started") console.log(event.t, event.agent, event.action);
console.log(verdict);
