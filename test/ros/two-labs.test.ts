/** Two labs in one ROS domain, with the same files and each with the key that Muster made for it. */
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { LAND, PARK, trigger } from "../../src/ros/graph.js";
import { OPEN_LINK } from "../../src/ros/guard-link.js";
import { RemoteBody } from "../../src/ros/remote-body.js";
import { scratch } from "../support/cli.js";
import { roverSite } from "./rover.js";
import { linkIn, noRos, openNode, soon, startMuster } from "./support.js";

async function labs() {
  const site = await roverSite();
  const fleet = join(site.folder, "fleet.yaml");
  writeFileSync(fleet, readFileSync(fleet, "utf8").replace(/.*open_services.*/, ""));
  const other = scratch();
  cpSync(site.folder, other, { recursive: true });
  site.startVehicle();
  return { ...site, other };
}

describe.skipIf(noRos)("a real vehicle on default settings (needs ROS 2)", () => {
  it("takes goals from its own agent, and none from another lab's or a simulation's", async () => {
    const { folder, other, namespace, base } = await labs();
    const [own, ...strangers] = await Promise.all(
      [linkIn(folder), linkIn(other), OPEN_LINK].map(async (link) => {
        const body = new RemoteBody(await openNode(namespace), link, 3000);
        onTestFinished(() => body.close());
        return body;
      }),
    );
    const drive = (body) => (body.lease(100_000), body.start({ id: "1", action: "Driving", step: "Errand/Driving" }));
    await soon(() => expect(own.problem()).toBeUndefined());
    strangers.forEach(drive);
    await sleep(3000);
    expect(base).toEqual({ x: 0, speed: 0 });

    drive(own);
    await soon(() => expect(base.speed).toBeGreaterThan(0.5));
    for (const body of strangers) body.stand({ paused: true, autonomous: false, together: false });
    strangers[0].land();
    await soon(() => expect(base.x).toBeGreaterThan(4.5));
  });

  it("fails preflight while another lab's guard serves the same namespace", async () => {
    const { folder, other, startAgent } = await labs();
    startAgent();
    startMuster(["vehicle", "--fleet", "fleet.yaml", "--name", "Rover"], other);
    await soon(async () => {
      const preflight = startMuster(["preflight"], folder);
      await preflight.exited;
      expect(preflight.output).toMatch(/namespace +FAILED +another guard serves/);
    }, 90_000);
  });

  it("lets anybody in its domain stop it, and nobody start, resume, release or drop it", async () => {
    const { folder, team, node, startAgent } = await labs();
    startAgent();
    startMuster(["control", "--timeout", "30s"], folder);
    const call = (service, request = {}) => node.client(service)(request, AbortSignal.timeout(60_000));
    const off = { success: false, message: expect.stringContaining("open_services: true") };
    const desk = `/muster/${team}`;
    for (const name of ["muster/start", "muster/resume", `${desk}/start`, `${desk}/resume`])
      expect(await call(trigger(name)), name).toEqual(off);
    for (const name of ["lost", "release", "cut_motors"]) {
      const service = { name: `${desk}/${name}`, type: "muster_interfaces/srv/Robot" };
      expect(await call(service, { robot: "Rover" }), name).toEqual(off);
    }
    const park = node.client(PARK);
    expect(await call(LAND)).toMatchObject({ success: true });
    for (const name of ["muster/pause", `${desk}/pause`, `${desk}/abort`])
      expect(await call(trigger(name)), name).toEqual({ success: true, message: "At rest: Rover." });
    expect(park.available()).toBe(false);
  });
});
