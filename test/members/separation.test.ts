import { expect, it } from "vitest";
import { Subject } from "rxjs";
import { Router } from "../../src/geometry/route.js";
import { Traffic } from "../../src/motion/traffic.js";
import { TestClock } from "../field/rig.js";
import { compileInline } from "../support/compile.js";

it("a founder takes a spare to stand at its start until it is recruited, and then keeps clear of where it goes", () => {
  const files = {
    recipes: "R => Goal\nSUBACTIONS: Go\nSUCCEED_WHEN: Go",
    mission: { goal: "Goal", agents: { founder: { can: ["Go"] } } },
    fleet: { vehicles: { founder: { kind: "rover", home: [0, 0] }, spare: { kind: "rover", home: [5, 5] } } },
    files: { "spare.yaml": "name: spare\ncan: [Go]" },
  };
  const [clock, beacons$] = [new TestClock(), new Subject<any>()];
  const beacons = { beacons$, send: (beacon) => clock.at(clock.now() + 20, () => beacons$.next(beacon)) };
  const member = { paused: false, absent: [], admission: 0, autonomous: false, together: false };
  function traffic(name: string, join: string[]) {
    const { fleet } = compileInline({ ...files, join });
    const vehicle = fleet.vehicles.get(name);
    const router = new Router(vehicle);
    return new Traffic({
      fleet,
      vehicle,
      clock,
      beacons,
      router,
      position: () => vehicle.start,
      located: () => true,
      standing: () => member,
    });
  }
  function inTheWay(of: Traffic, x: number, y: number) {
    const answers = [];
    of.extend([{ x, y, z: 0 }]).subscribe((obstacle) => answers.push(obstacle?.name ?? "nothing"));
    clock.run(1000);
    return answers;
  }
  const founder = traffic("founder", []);
  expect(inTheWay(founder, 5, 5)).toEqual(["spare"]);
  expect(inTheWay(traffic("spare", ["spare.yaml"]), 5, -5)).toEqual(["nothing"]);
  expect(inTheWay(founder, 10, 0)).toEqual(["spare"]);
});
