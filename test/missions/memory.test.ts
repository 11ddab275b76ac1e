import { expect, it } from "vitest";
import { worldOf } from "../../src/runtime/world.js";
import { compileInline } from "../support/compile.js";
import { memoryAt } from "./memory.js";
import { loadShipped } from "./shipped.js";

/** The shipped patrol with short laps and small batteries, so that a day's laps fit in under three hours. */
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

it("keeps nothing of finished laps and reliefs", async () => {
  let steps = 0;
  const onEvent = ({ kind }) => kind === "ended" && steps++;
  const samples = [];
  // By the first sample, each vehicle's bounded store of its latest results is nearly full.
  for await (const { objects } of memoryAt([45 * 60_000, 165 * 60_000], { ...hurriedPatrol(), onEvent }))
    samples.push({ objects, steps });
  const [early, late] = samples;
  expect(late.steps - early.steps).toBeGreaterThan(200);
  expect(late.objects - early.objects).toBeLessThan(2 * (late.steps - early.steps));
}, 300_000);
