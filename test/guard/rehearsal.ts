/** A whole team at the desk, stepped through by a test and judged by true positions. */
import { expect } from "vitest";
import { fleetOptions } from "../../src/sim/field/field.js";
import { World } from "../../src/sim/simulate.js";
import { compileInline } from "../support/compile.js";

/** Each vehicle has one step, which is its `does`. `spares` can do the steps of others. */
export function files({ vehicles, ...site }, scenario, spares = {}) {
  const entries = Object.entries(vehicles);
  const steps = entries.filter(([, { does }]) => does).map(([name]) => `Do${name}`);
  const can = (name: string) => [`Do${name}`, `Do${spares[name]}`].filter((step) => steps.includes(step));
  return {
    recipes: `R => Goal\nSUBACTIONS: ${steps.join(", ")}\nSUCCEED_WHEN: ${steps.join(" * ")}`,
    mission: {
      goal: "Goal",
      leader: "Base",
      patience: "200s",
      agents: { Base: { can: [] }, ...Object.fromEntries(entries.map(([name]) => [name, { can: can(name) }])) },
    },
    fleet: {
      ...site,
      vehicles: Object.fromEntries(entries.map(([name, vehicle]) => [name, { ...vehicle, does: undefined }])),
      actions: Object.fromEntries(entries.flatMap(([name, { does }]) => (does ? [[`Do${name}`, does]] : []))),
    },
    scenario: { radio: { delay: "20ms" }, ...scenario },
  };
}

export function rehearse(inline) {
  const { mission, fleet, scenario } = compileInline(inline);
  const world = new World({ mission, scenario, seed: 1, inspect: true, ...fleetOptions(fleet, scenario) });
  const at = (name: string) => world.field.models.get(name).truth();
  return {
    /** Runs on to this second, and gives the vehicle's true position and its guard's status. */
    see(name: string, t: number) {
      while (world.schedule.nowMs < t * 1000 && world.advance());
      return { ...at(name), ...world.field.status(name) };
    },
    finish() {
      while (world.advance());
      const result = world.finish();
      expect(result.flight.violations).toEqual([]);
      return { ...result, at };
    },
  };
}

export const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
