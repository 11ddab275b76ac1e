import { randomBytes } from "node:crypto";
import { expect, it, onTestFinished, vi } from "vitest";
import { brokerBeacons } from "../../src/radio/beacons.js";
import { compileInline } from "../support/compile.js";
import { hasMosquitto, startBroker } from "./mosquitto.js";

it.skipIf(!hasMosquitto)(
  "carries claims between domains that share ground, with mosquitto",
  async () => {
    const broker = await startBroker();
    onTestFinished(() => broker.remove());
    const rover = (x: number, domain: number, fence = [-5, 5]) => ({
      driver: "nav2",
      home: [x, 0],
      domain,
      fence: { x: fence, y: [-5, 5] },
    });
    const vehicles = { a: rover(-2, 1), b: rover(2, 2), away: rover(50, 3, [45, 55]) };
    const { fleet } = compileInline({
      recipes: "R => Goal\nSUBACTIONS: Rest\nSUCCEED_WHEN: Rest",
      mission: {
        goal: "Goal",
        agents: Object.fromEntries(Object.keys(vehicles).map((name) => [name, { can: ["Rest"] }])),
      },
      fleet: { radio: { mqtt: broker.url }, vehicles, actions: { Rest: [{ wait: 1 }] } },
    });
    const connection = { broker, key: randomBytes(32) };
    const [a, b, away] = await Promise.all(
      [...fleet.vehicles.values()].map((each) => brokerBeacons(fleet, each, connection, () => {})),
    );
    onTestFinished(() => Promise.all([a.close(), b.close()]));
    expect(away).toBeUndefined();

    const heard = [];
    b.beacons$.subscribe((beacon) => heard.push(beacon));
    const beacon = { from: "a", serial: 7, claim: [{ x: -2, y: 0, z: 0 }], wants: [{ x: 0, y: 1, z: 0 }], asks: true };
    await vi.waitUntil(() => (a.send(beacon), heard.length > 0), 20_000);
    expect(heard[0]).toEqual(beacon);
  },
  60_000,
);
