import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { checkPromises } from "../../src/analysis/promises/check.js";
import { timingOf } from "../../src/language/fleet/index.js";
import { load } from "../../src/runtime/load.js";
import { jsonLines, muster, scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";
import { eventsOf } from "../support/run.js";
import { FLIGHT_MS, launch, noGazebo } from "./launch.js";
import { collect, openNode, soon, start } from "./support.js";

const river = (file) => join(ROOT, "recipes/river_crossing", file);
const [MISSION, FLEET] = [river("mission.yaml"), river("fleet.yaml")];
const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
const highest = (track) => Math.max(...track.map(({ z }) => z));
const atDesk = (fleet) => jsonLines(muster(["run", MISSION, "--fleet", fleet, "--json"]).stdout);

/** Who was given what, and what each agent did, in its own order. */
function story(trace) {
  const roles = Object.fromEntries(
    eventsOf(trace, "established").map(({ plan, recipe, roles }) => [plan, { recipe, roles }]),
  );
  const deeds = {};
  for (const { agent, kind, action = "", result = "" } of trace) {
    if (!["started", "suspended", "resumed", "ended", "finished"].includes(kind)) continue;
    (deeds[agent] ??= []).push(`${kind} ${action} ${result}`);
  }
  return { roles, deeds };
}

/** Each of these, as "kind action", comes after the one before it. */
function expectInOrder(trace, ...chain) {
  const names = trace.map(({ kind, action, event }) => `${kind} ${kind === "perceived" ? event : action}`);
  expect(names.filter((name, index) => chain.includes(name) && names.indexOf(name) === index)).toEqual(chain);
}

function expectRoversAcross(tracks) {
  for (const track of [tracks.Mason, tracks.Porter]) {
    expect(track[0].x).toBeLessThan(-1.5);
    expect(track.at(-1).x).toBeGreaterThan(4);
    // By the deck, and not through the trench.
    expect(Math.max(...track.map(({ z }) => Math.abs(z)))).toBeLessThan(0.05);
  }
}

const field = () =>
  scratch({
    "mission.yaml":
      "{ goal: Hop, patience: 3s, recipes: [hop.recipe], agents: { Zoë: { can: [Flying] }, Desk: { can: [Noting] } } }",
    "hop.recipe": `
      FlyAndNote => Hop
      SUBACTIONS: Flying, Noting
      SUCCEED_WHEN: Noting
      Noting := Flying`,
    // A lab's own file. The simulation must use neither its driver, nor its domain, nor its broker.
    "fleet.yaml": `
      fence: { x: [-5, 30], y: [-5, 5] }
      ceiling: 3m
      radio: { mqtt: "mqtt://127.0.0.1:1" }
      vehicles:
        Zoë: { kind: drone, driver: crazyswarm2, domain: 7, home: [0, 0], limits: { speed: 2m/s } }
        Desk: { kind: station }
      actions:
        Flying: [{ go_to: [25, 0] }]
        Noting: [{ wait: 1s }]`,
  });
const hop = (env = {}) =>
  launch("mission.launch.py", ["mission:=mission.yaml", "fleet:=fleet.yaml"], { cwd: field(), env });

describe.skipIf(noGazebo)("a launch (needs ROS 2 and Gazebo)", { timeout: FLIGHT_MS }, () => {
  it("flies the river crossing as it runs at the desk, and leaves a bag whose camera plays, and no process", async () => {
    const run = launch("river_crossing.launch.py");
    expect(await run.exited).toBe(0);
    expect(run.lingers()).toBe(false);
    expect(run.output).toMatch(/RiverCrossing succeeded/);
    expect(run.output).not.toMatch(/ERROR|WARN/);

    const [trace, desk] = [run.trace(), atDesk(FLEET)];
    expect(story(trace)).toEqual(story(desk));
    for (const each of [trace, desk]) {
      expectInOrder(each, "perceived FogAhead", "ended Scouting", "started LoadingWater", "started SweepingSouth");
      expectInOrder(each, "perceived FireSeen", "suspended SweepingSouth", "started DousingEast", "ended DousingEast");
      expectInOrder(each, "ended DousingEast", "resumed SweepingNorth", "ended SweepingNorth", "started Leading");
      expectInOrder(each, "ended BuildingBridge", "started Leading", "started Following");
    }
    const { mission, fleet } = load({ mission: MISSION, fleet: FLEET });
    expect(checkPromises(mission, trace, { timing: timingOf(fleet) })).toEqual([]);

    const tracks = run.tracks();
    expectRoversAcross(tracks);
    for (const drone of [tracks.Kestrel, tracks.Heron, tracks.Osprey]) {
      expect(highest(drone)).toBeGreaterThan(1.5);
      expect(Math.max(...drone.map((pose) => apart(pose, drone[0])))).toBeGreaterThan(7);
      expect(apart(drone.at(-1), drone[0])).toBeLessThan(0.5);
    }
    for (const track of Object.values(tracks)) {
      const speeds = track.slice(1).map((pose, index) => apart(pose, track[index]) / (pose.simS - track[index].simS));
      expect(Math.max(...speeds)).toBeLessThan(3.5);
    }

    const name = "/recorded/Heron/camera/image_raw";
    const topic = { name, type: "sensor_msgs/msg/Image", qos: { depth: 1000, reliable: true }, direct: true };
    const images = collect((await openNode()).listen(topic));
    const options = ["--topics", name, "--rate", "20", "--delay", "3", "--disable-keyboard-controls"];
    expect(await start("ros2", ["bag", "play", run.bag(), ...options]).exited).toBe(0);
    const showsFire = ({ data }) => data.some((red, at) => at % 3 === 0 && red > 200 && data[at + 1] < 60);
    expect(images.length).toBeGreaterThan(200);
    expect([showsFire(images[0]), images.some(showsFire)]).toEqual([false, true]);
  });

  it("keeps four drones apart on routes that cross at one point, in under twice a solo flight's time", async () => {
    const homes = { East: [4, 0], North: [0, 4], West: [-4, 0], South: [0, -4] };
    const shape = { radius: 0.35, height: 0.4, downwash: 0.6 };
    const separations = (a, b) => Math.hypot((a.x - b.x) / 0.7, (a.y - b.y) / 0.7, a.z - b.z);
    const goalOf = ([x, y]) => ({ x: -1.5 * x, y: -1.5 * y });
    const fly = async (names: string[]) => {
      const each = (value) => Object.fromEntries(names.map((name) => value(name, homes[name])));
      const steps = names.map((name) => `From${name}`);
      const cwd = scratch({
        "swap.recipe": `AllAtOnce => Swap\nSUBACTIONS: ${steps.join(", ")}\nSUCCEED_WHEN: ${steps.join(" * ")}`,
        "mission.yaml": JSON.stringify({
          goal: "Swap",
          recipes: ["swap.recipe"],
          agents: each((name) => [name, { can: [`From${name}`] }]),
        }),
        "fleet.yaml": JSON.stringify({
          fence: { x: [-8, 8], y: [-8, 8] },
          ceiling: 5,
          vehicles: each((name, home) => [name, { kind: "drone", home, shape }]),
          actions: each((name, home) => [`From${name}`, [{ go_to: Object.values(goalOf(home)) }]]),
        }),
      });
      const run = launch("mission.launch.py", ["mission:=mission.yaml", "fleet:=fleet.yaml"], { cwd });
      expect(await run.exited, run.output).toBe(0);
      const [tracks, trace] = [run.tracks(), run.trace()];
      const simulatedS = ({ agent, t }) => tracks[agent].find((pose) => pose.t >= t).simS;
      const beganS = Math.min(...eventsOf(trace, "started").map(simulatedS));
      const arrivalsS = eventsOf(trace, "ended").map((event) => simulatedS(event) - beganS);
      return { tracks, arrivalsS: arrivalsS.toSorted((a, b) => a - b) };
    };
    const { tracks, arrivalsS } = await fly(Object.keys(homes));
    // The routes are equally long, and a longer solo flight than this one would only ease the bound.
    const [soloS] = (await fly(["East"])).arrivalsS;
    console.log(
      `Simulated seconds to arrive: ${arrivalsS.map((s) => s.toFixed(1)).join(", ")}; solo ${soloS.toFixed(1)}`,
    );
    expect(arrivalsS).toHaveLength(4);
    expect((arrivalsS[1] + arrivalsS[2]) / 2).toBeLessThan(2 * soloS);
    for (const [name, home] of Object.entries(homes)) {
      const [track, goal] = [tracks[name], goalOf(home)];
      expect(Math.min(...track.map(({ x, y }) => Math.hypot(x - goal.x, y - goal.y)))).toBeLessThan(0.5);
      expect(Math.max(...track.flatMap(({ x, y }) => [Math.abs(x), Math.abs(y)]))).toBeLessThan(8);
      expect(highest(track)).toBeLessThan(5);
      for (const other of Object.keys(homes).filter((other) => other !== name)) {
        const then = (pose) => tracks[other].find(({ simS }) => simS >= pose.simS) ?? tracks[other].at(-1);
        expect(Math.min(...track.map((pose) => separations(pose, then(pose))))).toBeGreaterThanOrEqual(1);
      }
    }
  });

  it("has no reaction when the fire is out of the sensors' range", async () => {
    const far = readFileSync(FLEET, "utf8")
      .replace("../../sim", join(ROOT, "sim"))
      .replace(/(kind: fire, at:) \[.*\]/, "$1 [4, -18, 0]");
    const cwd = scratch({ "fleet.yaml": Buffer.from(far) });
    const run = launch("mission.launch.py", [`mission:=${MISSION}`, "fleet:=fleet.yaml"], { cwd });
    expect(await run.exited).toBe(0);
    const trace = run.trace();
    expect(eventsOf(trace, "perceived").map(({ event }) => event)).not.toContain("FireSeen");
    expect([...eventsOf(trace, "reacted"), ...eventsOf(trace, "suspended")]).toEqual([]);
    expect(story(trace)).toEqual(story(atDesk(join(cwd, "fleet.yaml"))));
    expectRoversAcross(run.tracks());
  });

  it("holds and lands the scout when its agent is killed in flight, and a spare finishes the step", async () => {
    const run = launch("river_crossing.launch.py", [`mission:=${river("spare.mission.yaml")}`]);
    await run.says(/Kestrel +starts Scouting/);
    await sleep(1000);
    process.kill(run.pidOf("agent_Kestrel"), "SIGKILL");
    expect(await run.exited).toBe(0);
    expect(run.lingers()).toBe(false);

    const [trace, tracks] = [run.trace(), run.tracks()];
    const [guarded] = eventsOf(trace, "guarded", "Scouting");
    const [, takeover] = eventsOf(trace, "started", "Scouting");
    expect([guarded.agent, takeover.agent]).toEqual(["Kestrel", "Swift"]);
    expect(takeover.t).toBeGreaterThan(guarded.t);
    expect(eventsOf(trace, "ended", "Scouting")).toMatchObject([{ agent: "Swift", result: "success" }]);

    const { simS } = tracks.Kestrel.find(({ t }) => t >= guarded.t);
    const held = tracks.Kestrel.filter((pose) => pose.simS > simS + 3 && pose.simS < simS + 9);
    expect(held[0].z).toBeGreaterThan(0.3);
    expect(Math.max(...held.map((pose) => apart(pose, held[0])))).toBeLessThan(0.3);
    expect(tracks.Kestrel.at(-1).z).toBeLessThan(0.05);
    expect(tracks.Swift.some(({ x }) => x > 9)).toBe(true);
    expectRoversAcross(tracks);
  });

  it("sends a rover to each person whom a drone finds in flight", async () => {
    const people = [
      { x: 4, y: -1 },
      { x: 8, y: 1 },
    ];
    const cwd = scratch({
      "mission.yaml": `
        goal: Rescue
        with: { far: [10, 0] }
        recipes: [rescue.recipe]
        agents: { Drone: { can: [Search] }, Rover: { can: [Help] } }`,
      "rescue.recipe": `
        ACTION Search(to: place)
        ACTION Help(where: place)
        EVENT PersonSeen(where: place, name: text) SAME WITHIN 1m

        SearchAndHelp => Rescue(far: place)
        SUBACTIONS: Search(far), Help(person.where)
        SUCCEED_WHEN: Search * Help
        STEP Help FOR EACH person IN PersonSeen UNTIL Search @ STOP`,
      "fleet.yaml": `
        blackout: 3s
        things:
          ${people.map(({ x, y }, index) => `P${index}: { kind: person, at: [${x}, ${y}] }`).join("\n          ")}
          Elsewhere: { kind: person, at: [5, 20] }
        vehicles:
          Drone:
            kind: drone
            home: [0, 0]
            cruise: 3m
            sensors: [{ topic: people, senses: person, range: 5m, reports: positions }]
            monitors: { PersonSeen: { topic: people } }
          Rover: { kind: rover, home: [0, -3], limits: { speed: 1m/s } }
        actions:
          Search: [{ go_to: $to }]
          Help: [{ go_to: $where }]`,
    });
    const run = launch("mission.launch.py", ["mission:=mission.yaml", "fleet:=fleet.yaml"], { cwd });
    expect(await run.exited).toBe(0);
    expect(eventsOf(run.trace(), "started", "Help").map(({ args }) => args.where)).toMatchObject(people);
    const { Rover } = run.tracks();
    for (const person of people)
      expect(Math.min(...Rover.map((at) => apart(at, { ...person, z: 0 })))).toBeLessThan(0.4);
  });

  it("simulates a lab's own fleet on this machine alone, and lands a drone whose server is killed", async () => {
    const run = hop({ ROS_LOCALHOST_ONLY: "0", ROS_DOMAIN_ID: "215", ROS_STATIC_PEERS: "127.0.0.1" });
    await run.says(/Zoë +starts Flying/);
    const environment = readFileSync(`/proc/${run.pidOf("vehicle_Zoë")}/environ`, "utf8").split("\0");
    expect(environment).toEqual(expect.arrayContaining(["ROS_LOCALHOST_ONLY=1", "GZ_IP=127.0.0.1"]));
    expect(environment.filter((entry) => /^ROS_STATIC_PEERS=|^ROS_DOMAIN_ID=215$/.test(entry))).toEqual([]);
    await sleep(6000);
    process.kill(run.pidOf("vehicle_Zoë"), "SIGKILL");
    expect(await run.exited).toBe(1);
    expect(run.output).toMatch(/Hop failed/);
    expect(eventsOf(run.trace(), "ended", "Flying")[0]).toMatchObject({ result: "unable" });
    const [track] = Object.values(run.tracks());
    expect(highest(track)).toBeGreaterThan(0.3);
    expect(track.at(-1).z).toBeLessThan(0.05);
    expect(track.at(-1).x).toBeLessThan(20);
  });

  it.each(["SIGINT", "SIGKILL"])("leaves no process when it gets %s in mid-flight", async (signal) => {
    const run = hop();
    await run.says(/Zoë +starts Flying/);
    await sleep(2000);
    run.kill(signal);
    expect(await run.exited).toBe(signal === "SIGINT" ? 1 : null);
    await soon(() => expect(run.lingers()).toBe(false));
    expect(run.output).not.toMatch(/escalating|Traceback|fault in Muster/);
    expect(eventsOf(run.trace(), "started", "Flying")).toHaveLength(1);
  });

  it("starts nothing when the fleet file is wrong, and says where", async () => {
    const cwd = scratch({ "fleet.yaml": "vehicels: {}" });
    const run = launch("river_crossing.launch.py", ["fleet:=fleet.yaml"], { cwd });
    expect(await run.exited).toBe(1);
    expect(run.output).toMatch(/fleet\.yaml:1:1/);
    expect(run.output).not.toMatch(/process started|Traceback/);
  });
});
