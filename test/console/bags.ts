/** Bags that hold more than a simulation of today would put in them. */
import { recordRun } from "../../src/runtime/bags/simulated.js";
import { load } from "../../src/runtime/load.js";
import { worldOf } from "../../src/runtime/world.js";
import { simulate } from "../../src/sim/simulate.js";
import { RIVER } from "./support.js";

const name = "<script>window.hacked=1</script>";
const text = `=cmd|' /C calc'!A0 </script><!-- "><img src=x onerror="window.hacked=1"> &amp;`;
const step = { agent: name, action: name, step: "RiverCrossing/<img src=x onerror=hacked=1>" };

export const HOSTILE = {
  name,
  text,
  events: [
    { ...step, kind: "started" },
    { ...step, kind: "ended", result: "failure", because: text },
    { agent: "__proto__", kind: "levitated", how: text, outputs: { height: [1, 2] } },
    { ...step, agent: "Mason", step: "RiverCrossing/Later", kind: "ended", result: "postponed" },
    { agent: "Mason", kind: "fault", fault: "rust" },
  ],
};

/** The river crossing, and then these events. */
export function bagWith(folder: string, events: readonly object[]): string {
  const loaded = load({ mission: RIVER[0], fleet: RIVER[2] });
  const { options, close } = recordRun(folder, loaded, { ...worldOf(loaded), seed: 1 });
  const { endMs } = simulate(options);
  for (const event of events) options.onEvent!({ t: endMs / 1000, ...event } as any);
  close();
  return folder;
}
