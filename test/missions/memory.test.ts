import { expect, it } from "vitest";
import { worldOf } from "../../src/cli/world.js";
import { compileInline } from "../support/compile.js";
import { memoryAt } from "./memory.js";
import { loadShipped } from "./shipped.js";

/** The shipped patrol with short laps and small batteries, so that a day's laps fit in an hour and a half. */
function hurriedPatrol() {
  const { files } = loadShipped("patrol").sources;
  const text = (name: string) => Object.entries(files).find(([path]) => path.endsWith(name))[1];
  return worldOf(
    compileInline({
      mission: text("mission.yaml"),
      files: { "patrol.recipe": text("patrol.recipe").replace("EVERY 5min", "EVERY 15s") },
      fleet: text("fleet.yaml")
        .replace(/Perimeter: .*/, "Perimeter: [[0, 0], [20, 0]]")
        .replace(/battery: .*/, "battery: { lasts: 150s, recharge: 2min }"),
    }),
  );
}

it("holds little more memory after a day's worth of laps and reliefs than after a sixth of them", () => {
  const world = hurriedPatrol();
  // The first run only loads what is loaded on demand.
  memoryAt(5 * 60_000, world);
  const early = memoryAt(15 * 60_000, world);
  const ends = { success: 0, unable: 0 };
  const late = memoryAt(90 * 60_000, { ...world, onEvent: (event) => event.kind === "ended" && ends[event.result]++ });
  expect(ends.success).toBeGreaterThan(280);
  expect(ends.unable).toBeGreaterThan(40);
  expect(early.teamBytes).toBeGreaterThan(100_000);
  // Some bounded stores are still filling at first, such as each vehicle's latest results.
  expect(late.teamBytes).toBeLessThan(1.2 * early.teamBytes);
}, 300_000);
