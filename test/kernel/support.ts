import { checkPromises } from "../../src/analysis/promises/check.js";
import { World } from "../../src/sim/simulate.js";
import { compileInline, type Inline } from "../support/compile.js";
import { eventsOf, runChecked } from "../support/run.js";

/** Runs inline texts on a 20 ms link, unless the scenario has a radio of its own. */
export function run(inline: Inline & { scenario?: object }, options: object = {}) {
  return runChecked({ ...compiled(inline), ...options });
}

export const compiled = (inline: Inline & { scenario?: object }) =>
  compileInline({ ...inline, scenario: { radio: { delay: "20ms" }, ...inline.scenario } });

/** As `run`, with things done to the world at given seconds. */
export function direct(inline: Inline & { scenario?: object }, cues: [number, (world: World) => void][], options = {}) {
  const loaded = compiled(inline);
  const world = new World({ ...loaded, seed: 1, ...options });
  for (const [seconds, cue] of cues) world.schedule.at(seconds * 1000, () => cue(world));
  while (world.advance());
  const { trace, verdict } = world.finish();
  return {
    verdict,
    trace,
    violations: checkPromises(loaded.mission, trace, { drift: 0 }),
    events: (kind, action?: string) => eventsOf(trace, kind, action),
  };
}

export const who = (events: { agent: string }[]) => events.map(({ agent }) => agent);
export const can = (agents: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(agents).map(([name, actions]) => [name, { can: actions.split(" ").filter(Boolean) }]),
  );
