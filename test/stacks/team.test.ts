/** What Muster is for: a mixed team on real stacks loses a robot, finishes its mission, and flies again. */
import { expect, it } from "vitest";
import { boot } from "./firmware.js";
import { bootNav2 } from "./nav2.js";
import { ORIGIN, Site, within } from "./site.js";
import { gap, type Sample } from "./track.js";

const RECIPE = `
SurveyThreeStrips => Survey
SUBACTIONS: SurveyWest, SurveyMiddle, SurveyEast, Collect
SUCCEED_WHEN: SurveyWest * SurveyMiddle * SurveyEast * Collect
`;
/** Each drone's home, and the strip that lies north of it. */
const STRIPS = [
  { name: "Alpha", step: "SurveyWest", x: -12 },
  { name: "Bravo", step: "SurveyMiddle", x: 0 },
  { name: "Charlie", step: "SurveyEast", x: 12 },
];
const STRIP_END_Y = 20;
const [DEPOT, SAMPLE] = [
  [0, -9],
  [2, -9],
];
const RETURN = 3;

const nearest = (track: Sample[], place: number[]) => Math.min(...track.map((sample) => gap(sample, place)));
const lastLines = (text: string, count: number) => text.trimEnd().split("\n").slice(-count).join("\n");

it("flies three PX4 drones and a Nav2 rover through the loss of a drone, twice, and opens the bag", async (test) => {
  const site = await Site.open(test);
  const drones = await Promise.all(
    STRIPS.map(({ name, x }, instance) =>
      boot(site, "PX4 over DDS", { name, instance, home: [x, 0], parameters: { COM_OBL_RC_ACT: RETURN } }),
    ),
  );
  const turtle = { driver: "nav2", home: DEPOT };
  const entries = [...drones.map(({ name, entry }) => [name, entry] as const), ["Turtle", turtle] as const];
  const hostOf = (robot: string) => robot.toLowerCase();
  const hosts = entries.map(([name]) => hostOf(name));
  const pilots = drones.map(({ name }) => [name, { can: STRIPS.map(({ step }) => step) }]);
  const surveys = STRIPS.map(({ step, x }) => [step, [{ go_to: [x, STRIP_END_Y] }, "go_home"]]);
  site.write("survey.recipe", RECIPE);
  site.write("mission.yaml", {
    goal: "Survey",
    recipes: ["survey.recipe"],
    agents: { ...Object.fromEntries(pilots), Turtle: { can: ["Collect"] } },
  });
  site.write("fleet.yaml", {
    origin: ORIGIN,
    fence: { x: [-25, 25], y: [-12, 30] },
    radio: { team_key: { file: "team.key" } },
    vehicles: Object.fromEntries(entries.map(([name, entry]) => [name, { ...entry, host: hostOf(name) }])),
    actions: { ...Object.fromEntries(surveys), Collect: [{ go_to: SAMPLE }, "go_home"] },
  });
  await site.must("key", "team.key");
  await site.must("check", "--fleet", "fleet.yaml");
  const computers = new Map(hosts.map((host) => [host, site.switchOn(host)]));
  await site.deploy([...computers.values()]);
  // Nav2 resets itself if its servers miss their heartbeats, as they may while four hosts start on one machine.
  const rover = await bootNav2(site, { name: "Turtle", home: DEPOT, controller: "rpp" });

  for (const lost of drones.slice(0, 2)) {
    const start = await site.begin();
    const beganMs = Date.now();
    await lost.until("was under way", ({ y }) => y > 8);
    computers.get(hostOf(lost.name)).kill("SIGKILL");
    await within(300_000, () => expect(start.status, lastLines(start.output, 20)).toBeDefined(), 1000);
    await test.annotate(`$ muster start   # ${lost.name}'s computer loses power\n${lastLines(start.output, 14)}`);
    expect(start.output).toContain(`gives up on ${lost.name}`);
    expect(start.output).toMatch(/^Survey succeeded/m);
    expect(start.status, "the status for a robot that was last seen moving").toBe(3);

    const others = drones.filter((drone) => drone !== lost).flatMap((drone) => drone.since(beganMs));
    for (const { step, x } of STRIPS) expect(nearest(others, [x, STRIP_END_Y]), step).toBeLessThan(1.5);
    expect(nearest(rover.since(beganMs), SAMPLE), "the rover from its sample").toBeLessThan(0.5);
    expect(gap(rover.now, DEPOT), "the rover from its home").toBeLessThan(0.5);
    for (const [index, drone] of drones.entries()) {
      const down = await drone.landed(drone === lost ? 90_000 : 3000);
      expect(gap(down, [STRIPS[index].x, 0]), `${drone.name} from its home`).toBeLessThan(2.5);
    }

    computers.set(hostOf(lost.name), site.switchOn(hostOf(lost.name)));
    // A guard that has just started refuses until it has heard its autopilot.
    await within(60_000, () => site.must("release", lost.name, "--timeout", "60s"), 1000);
  }

  const disks = hosts.map((host) => `${host}/muster/team/bags`);
  const bagReaders = [
    ["collect", ...disks, "--out", "flight"],
    ["why", "flight"],
    ["replay", "flight"],
    ["report", "flight"],
  ];
  for (const words of bagReaders) {
    await test.annotate(`$ muster ${words.join(" ")}\n${lastLines((await site.must(...words)).output, 8)}`);
  }
  const info = site.start("ros2", ["bag", "info", "flight"]);
  expect(await info.exited, info.output).toBe(0);
  for (const [name] of entries) expect(info.output).toContain(`/muster/team/${name}/pose`);
}, 1_200_000);
