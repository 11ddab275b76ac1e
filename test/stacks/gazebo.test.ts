/** Real stacks that a launch starts, with the files that ship and the commands that the manual gives. */
import { cpSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it, type TestContext } from "vitest";
import { readTracks } from "../ros/tracks.js";
import { jsonLines } from "../support/cli.js";
import { ROOT } from "../support/compile.js";
import { eventsOf } from "../support/run.js";
import { onEarth } from "./drone.js";
import { needPackage, needProgram, needPx4 } from "./installed.js";
import { Mavlink } from "./mavlink.js";
import { ORIGIN, Site, within } from "./site.js";

const nearest = (track, x: number, y: number) => Math.min(...track.map((at) => Math.hypot(at.x - x, at.y - y)));

async function siteWith(test: TestContext, recipe: string): Promise<Site> {
  needProgram(test, "gz");
  needPackage(test, "ros_gz_bridge");
  const site = await Site.open(test);
  cpSync(join(ROOT, "recipes", recipe), site.folder, { recursive: true });
  return site;
}

function launch(site: Site, fleet: string) {
  const files = ["mission:=mission.yaml", `fleet:=${fleet}`, "trace:=trace", "poses:=poses"];
  const run = site.start("ros2", ["launch", "muster", "mission.launch.py", "headless:=true", ...files]);
  return Object.assign(run, {
    trace: () => jsonLines(readFileSync(join(site.folder, "trace"), "utf8")),
    tracks: () => readTracks(join(site.folder, "poses")),
  });
}

it.sequential("works the warehouse from its map with no contact, with a cart under Nav2 on its lidar", async (test) => {
  needPackage(test, "nav2_regulated_pure_pursuit_controller");
  const site = await siteWith(test, "warehouse");
  // With a second interface, the launch must leave this network for one of its own.
  const ip = site.start(needProgram(test, "ip"), ["link", "add", "lab", "type", "veth", "peer", "name", "peer"]);
  expect(await ip.exited, ip.output).toBe(0);
  const run = launch(site, "nav2.fleet.yaml");
  await within(60_000, () => expect(run.output).toContain("Waiting for Gazebo"));
  const wayIn = /To look inside: (.*)/.exec(run.output)[1];
  const operate = async (words: string) => {
    const typed = `muster ${words} --fleet nav2.fleet.yaml --simulated --timeout 3min`;
    // The line opens a shell, which reads what is typed next.
    const shell = site.start("bash", ["-c", `${wayIn} <<< '${typed}'`]);
    expect(await shell.exited, shell.output).toBe(0);
  };
  await operate('submit Deliver "from=[16.3, 4.9]" to=Dock1');
  await within(180_000, () => expect(run.output).toContain("starts Deliver"));
  expect(run.output).toMatch(/Cart1 +starts Deliver/);
  // This sends Cart2 north, through where Cart1 swerves round the pallet.
  await operate("submit Deliver from=A2 to=Dock2");
  await operate("submit Deliver from=Dock2 to=C2");

  const [launcher] = site.pids("mission.launch.py");
  const [server] = site.pids("__ns:=/Cart1");
  const [outer, inner] = [launcher, server].map((pid) => readlinkSync(`/proc/${pid}/ns/net`));
  expect(inner).not.toBe(outer);
  expect(readFileSync(`/proc/${server}/net/dev`, "utf8").match(/\w+(?=:)/g)).toEqual(["lo"]);
  expect(readFileSync(`/proc/${launcher}/net/udp`, "utf8").trim().split("\n").slice(1)).toEqual([]);

  // Once Cart1 is free at Dock1 this is its own, and takes Nav2 into an aisle.
  await within(240_000, () => expect(run.output).toMatch(/Cart1 +(completes|.*unable to do) Deliver/));
  await operate("submit Deliver from=Dock1 to=B2");
  await operate("finish");
  expect(await run.exited, run.output).toBe(0);
  expect(run.output).toContain("4 tasks succeeded");
  expect(eventsOf(run.trace(), "contact")).toEqual([]);
  const { Cart1, ...others } = run.tracks();
  for (const [x, y] of [
    [16.3, 4.9],
    [22.5, 4.75],
    [10, 6.75],
  ])
    expect(nearest(Cart1, x, y)).toBeLessThan(0.4);
  // Its straight way leads through the pallet, which is 0.8 m square.
  expect(nearest(Cart1, 16.1, 3.2)).toBeGreaterThan(0.65);
  const sent = eventsOf(run.trace(), "started").find(({ agent }) => agent === "Cart2");
  expect(sent.t, "Cart2 is sent before Cart1 is round the pallet").toBeLessThan(Cart1.find(({ y }) => y > 4.5).t);
  for (const [x, y] of [
    [10, 4.25],
    [22.5, 8.75],
    [10, 9.25],
  ])
    expect(nearest(Object.values(others).flat(), x, y)).toBeLessThan(0.3);
});

it.sequential("flies two PX4s through a mission from one launch, and shows them in Gazebo", async (test) => {
  needPx4(test);
  needProgram(test, "MicroXRCEAgent");
  needPackage(test, "px4_msgs");
  const site = await siteWith(test, "lab");
  const metre = onEarth([1, 1]);
  // SIH tells its truth on these ports. Nothing is sent to it.
  const truths = await Promise.all(
    [0, 1].map(async (instance) => {
      const [link, track] = [new Mavlink(await site.socket(19410 + instance), instance + 1), []];
      test.onTestFinished(() => link.close());
      link.on("px4Truth", ({ lat, lon, altMm }) =>
        track.push({
          x: (lon / 1e7 - ORIGIN.lon) / (metre.lon - ORIGIN.lon),
          y: (lat / 1e7 - ORIGIN.lat) / (metre.lat - ORIGIN.lat),
          z: altMm / 1000 - ORIGIN.amsl,
        }),
      );
      return track;
    }),
  );
  const run = launch(site, "px4-sih.fleet.yaml");
  expect(await run.exited, run.output).toBe(0);
  expect(run.output).toMatch(/Inspection succeeded/);
  const { Alpha, Bravo } = run.tracks();
  for (const [west, east] of [truths, [Alpha, Bravo]]) {
    for (const [track, side] of [
      [west, -1],
      [east, 1],
    ] as const) {
      expect(Math.min(...[15, -15].map((x) => nearest(track, x, 18)))).toBeLessThan(2);
      expect(Math.max(...track.map(({ z }) => z))).toBeGreaterThan(8);
      expect(nearest(track.slice(-1), 8 * side, 0)).toBeLessThan(2.5);
      expect(Math.abs(track.at(-1).z)).toBeLessThan(1);
    }
  }
  await within(20_000, () => expect([...site.pids("MicroXRCEAgent"), ...site.pids("-d", "-i")]).toEqual([]));
});
