import { randomBytes } from "node:crypto";
import { expect, it, onTestFinished, vi } from "vitest";
import { ddsBeacons } from "../../src/radio/beacons.js";
import { RosNode } from "../../src/ros/node.js";
import { DdsRadio } from "../../src/ros/radio.js";
import { compileInline } from "../support/compile.js";
import { noRos } from "./support.js";

it.skipIf(noRos)("keeps apart the claims of two labs that have one domain and the same names", async () => {
  const names = ["a", "b", "c"];
  const { fleet } = compileInline({
    recipes: "R => Goal\nSUBACTIONS: Rest\nSUCCEED_WHEN: Rest",
    mission: { goal: "Goal", agents: Object.fromEntries(names.map((name) => [name, { can: ["Rest"] }])) },
    fleet: {
      fence: { x: [-9, 9], y: [-9, 9] },
      vehicles: Object.fromEntries(names.map((name, index) => [name, { driver: "nav2", home: [2 * index, 0] }])),
      actions: { Rest: [{ wait: 1 }] },
    },
  });
  const node = await RosNode.open({ name: "labs", namespace: "/" });
  onTestFinished(() => node.close());
  const labs = [1, 2].map((x) => {
    const key = randomBytes(32);
    const [a, b] = [...fleet.vehicles.values()].map((vehicle) =>
      ddsBeacons(fleet, vehicle, { key }, (station) => new DdsRadio(node, station)),
    );
    const heard = [];
    b.beacons$.subscribe((beacon) => heard.push(beacon));
    return { a, heard, beacon: { from: "a", serial: 7, claim: [{ x, y: 0, z: 0 }], asks: true } };
  });
  await vi.waitUntil(() => {
    for (const { a, beacon } of labs) a.send(beacon);
    return labs.every(({ heard }) => heard.length >= 10);
  }, 60_000);
  for (const { heard, beacon } of labs) expect(heard).toEqual(heard.map(() => beacon));
});
