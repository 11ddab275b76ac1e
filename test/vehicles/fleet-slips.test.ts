/** Slips that a newcomer makes in a fleet file, and what the commands make of them. */
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { formatDiagnostic } from "../../src/language/diagnostics.js";
import { domainOf, teamOf } from "../../src/operator/team.js";
import { loadFleetToReach } from "../../src/runtime/load-fleet.js";
import { muster, scratch } from "../support/cli.js";
import { tryInline } from "../support/compile.js";

const recipes = "R => Goal\nSUBACTIONS: Look\nSUCCEED_WHEN: Look";
const mission = { goal: "Goal", agents: { A: { can: ["Look"] }, B: { can: [] } } };
const said = (fleet: object) =>
  tryInline({ recipes, mission, fleet: JSON.stringify(fleet, null, 1) })
    .diagnostics.map(formatDiagnostic)
    .join("\n");
const lab = (own = {}, site = {}, others = {}) => ({
  fence: { x: [-9, 9], y: [-9, 9] },
  ceiling: 2,
  vehicles: { A: { driver: "crazyswarm2", home: [0, 0], ...own }, ...others },
  actions: { Look: [] },
  ...site,
});
const places = { Road: [500, 0], Pond: [3, 3], East: [3, 0], North: [0, 3] };
const rover = (call: object, own = {}) =>
  lab({ driver: "nav2", ...own }, { places, keep_out: [{ x: [2, 4], y: [2, 4] }], actions: { Look: [call] } });
const pose = (x: number, y: number, frame_id = "map") => ({
  header: { frame_id },
  pose: { position: { x, y }, orientation: { x: 0, y: 0, z: 0, w: 1 } },
});
const goTo = (to: object, more = {}) => ({
  action: "go",
  type: "nav2_msgs/NavigateToPose",
  goal: { pose: to },
  ...more,
});
const command = (verb: string, fleet: object) => {
  const team = JSON.stringify({ ...mission, recipes: ["main.recipe"], patience: "1s" });
  const cwd = scratch({ "mission.yaml": team, "main.recipe": recipes, "fleet.yaml": JSON.stringify(fleet) });
  return muster([verb, "--fleet", "fleet.yaml"], { cwd, env: { ...process.env, AMENT_PREFIX_PATH: "" } });
};

describe("a stop", () => {
  const sound = [
    "team: lab",
    "radio: { mqtt: 'mqtt://127.0.0.1:1' }",
    "fence: { x: [-9, 9], y: [-9, 9] }",
    "vehicles:",
    "  A: { driver: nav2, home: [0, 0] }",
    "  B: { driver: nav2, home: [5, 0], domain: 7 }",
    "  Base: {}",
    "actions:",
    "  Look: [go_home]",
  ].join("\n");
  const reach = (text: string) => teamOf(loadFleetToReach(join(scratch({ "f.yaml": text }), "f.yaml")));

  it.each([
    ["go_home", "go_hom"],
    ["fence:", "fense:"],
    ["fence: {", "maps: { Map: gone.json }\nfence: {"],
    ["[go_home]", "[go_home"],
    ["[0, 0] }", "[0, 0 }"],
    ["9] }", "9]"],
    ["A: { driver", "A: { drivr"],
  ])("reaches the team when %j is written %j", (right, wrong) => {
    const { fleet, guarded } = reach(sound.replace(right, wrong));
    expect([fleet.team, fleet.radio.url, domainOf(fleet), [...guarded]]).toEqual([
      "lab",
      "mqtt://127.0.0.1:1",
      7,
      ["A", "B"],
    ]);
  });

  it("keeps a rehearsal's name apart from the real team's", () => {
    expect(reach("team: lab\nceling: 2m").fleet.team).toBe("lab_rehearsal");
  });

  it.each([
    ["team:", "taem:"],
    ["mqtt: ", "broker: "],
    ["radio:", "raido:"],
    ["team: lab", "team lab"],
    [":1' }", ":1'"],
  ])("goes to no other team or radio when %j is written %j", (right, wrong) => {
    expect(() => reach(sound.replace(right, wrong))).toThrow(/f\.yaml:\d+:\d+: error/);
  });
});

describe("a fleet file", () => {
  const origin = { lat: 47.397742, lon: 8.545594, amsl: 488 };
  const publish = (message: object) => ({ publish: "to", type: "geometry_msgs/PoseStamped", message });

  it.each([
    [rover(goTo(pose(500, 0))), /\[500, 0\] is outside/],
    [rover(goTo(pose(3, 3))), /keep-out/],
    [rover(goTo(pose(5, 0)), { frame: { origin: [6, 0] } }), /outside/],
    [rover(publish(pose(500, 0))), /outside/],
    [rover(goTo(pose(1, 0), { resume: goTo(pose(500, 0)) })), /outside/],
    [rover(goTo(pose(1, 0, "base_link"))), /error unknown-frame.*moves_to/],
    [rover(goTo({ latitude: 47, longitude: 8 })), /error unknown-frame/],
    [lab({}, { origin, places: { Mast: [47.3972, 8.5461] } }), /Did you mean { lat: 47.3972, lon: 8.5461 }/],
    [lab({}, { origin, keep_out: [{ centre: [8.5456, 47.398], radius: 5 }] }), /{ lat: 47.398, lon: 8.5456 }/],
    [lab({}, { keep_out: [{ x: [1, 1], y: [1, 2] }] }), /This outline encloses nothing/],
    [lab({}, { ceiling: 200 }), /error implausible.*200cm/],
    [lab({}, { fence: { x: [-2500, 2500], y: [-2000, 2000] } }), /error implausible.*2500mm/],
    [lab({}, { fence: "Room", areas: { Room: { x: [-250, 250], y: [-9, 9] } } }), /error implausible/],
    [lab({ limits: { speed: 50 } }), /error implausible.*50m\/s/],
    [lab({ battery: { reserve: "0.2%" } }), /Did you mean 20%/],
    [lab({ battery: { volts: { full: 4100, empty: 3100 } } }), /4100mV/],
    [lab({ battery: { lasts: 15 } }), /15min/],
    [lab({ driver: "px4" }, { origin, ceiling: "528m" }), /warning implausible.*Did you mean 40m/],
    [lab({}, {}, { B: { kind: "drone", home: [5, 0] } }), /warning no-driver: "B"/],
  ])("has its slip %# named", (fleet, words) => expect(said(fleet)).toMatch(words));

  it.each([
    rover(goTo(pose(1, 0))),
    rover(goTo(pose(1, 0, "base_link"), { moves_to: [1, 0] })),
    rover(goTo(pose(500, 0), { moves_to: false })),
    rover(publish({ linear: { x: 0.2 } })),
    lab({}, { origin, places: { Far: [47, 8.5], Fine: { x: 47.3972, y: 8.5461 } } }),
    lab({ limits: { speed: "50m/s" } }, { ceiling: "200m", fence: { x: ["-2500m", "2500 m"], y: [-9, 9] } }),
    lab({}, {}, { B: { kind: "drone", driver: "simulated", home: [5, 0] } }),
  ])("is taken at its word in case %#", (fleet) => expect(said(fleet)).toBe(""));
});

describe("a place in a call", () => {
  const origin = { lat: 47.397742, lon: 8.545594, amsl: 488 };
  const forms = {
    action: (goal) => ({ action: "go", type: "lab/Go", goal }),
    service: (request) => ({ service: "go", type: "lab/Go", request }),
    topic: (message) => ({ publish: "go", type: "lab/Go", message }),
    stop: (message) => ({ ...forms.topic({}), stop: forms.topic(message) }),
    resume: (request) => ({ ...forms.action({}), resume: forms.service(request) }),
  };
  const drone = (call) => lab({}, { origin, places, actions: { Look: [call] } });

  describe.each(Object.entries(forms))("as %s", (_, form) => {
    it.each([
      [rover, { to: "$Road.pose" }, /Road is outside the fence/],
      [rover, { via: ["$Pond.point", "$East.point"] }, /Pond is inside the keep-out/],
      [rover, { east: "$Road.x", north: "$Road.y" }, /Road is outside the fence/],
      [rover, { to: { x: "$East.x", y: "$North.y" } }, /\[3, 3\] is inside the keep-out/],
      [rover, { header: { frame_id: "base_link" }, pose: "$East.pose" }, /error unknown-frame/],
      [drone, { to: { x: "$East.x", y: "$East.y", z: 30 } }, /above the ceiling/],
      [drone, { latitude: "$Road.lat", longitude: "$Road.lon" }, /Road is outside the fence/],
      [drone, { latitude: "$East.lat", longitude: "$North.lon" }, /error unknown-frame/],
      [drone, { latitude: "$East.lat", longitude: "$East.lon", altitude: 900 }, /error unknown-frame/],
    ])("is held against the bounds in case %#, unless that is waived", (fleet, message, words) => {
      expect(said(fleet(form(message)))).toMatch(words);
      expect(said(fleet({ ...form(message), moves_to: false }))).toBe("");
    });

    it("is held against them although moves_to names another", () => {
      expect(said(rover({ ...form({ to: "$Road.pose" }), moves_to: "East" }))).toMatch(/Road is outside the fence/);
    });

    it("is accepted within them", () => {
      const message = {
        a: "$East.pose",
        b: { x: "$North.x", y: "$North.y" },
        c: { lat: "$home.lat", lon: "$home.lon" },
      };
      expect(said(drone(form(message)))).toBe("");
    });
  });
});

describe("a rehearsal", { timeout: 120_000 }, () => {
  it.each([{}, { moves_to: false, takes: "60s" }])("holds a call with %j to its deadline", (more) => {
    const run = (deadline: string) => command("run", rover(goTo(pose(-7, 0), { deadline, ...more })));
    expect(run("5s").stdout).toMatch(/0:05\.\d\d .*took more than 5 s/);
    expect(run("2min").status).toBe(0);
  });

  it("ends by saying that real vehicles would not start with the fleet", () => {
    expect(command("run", lab({}, { actions: {} })).stderr).toMatch(/Real vehicles would not start.*\n$/);
  });

  it("names a vehicle that is unfit from the start, with its reason", () => {
    expect(command("run", lab({ battery: { charge: "15%" } })).stdout).toContain(
      "A is unfit to work: its battery is down to 15%.",
    );
  });

  it("takes the example of one's own code to its verdict", () => {
    const files = ["--fleet", "recipes/own_code/fleet.yaml", "--scenario", "recipes/own_code/desk.scenario.yaml"];
    expect(muster(["run", "recipes/own_code", ...files]).status).toBe(0);
  });
});

it("muster check says that without ROS 2 it has not checked the calls' fields", () => {
  expect(command("check", rover(goTo(pose(1, 0))))).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("not checked"),
  });
});
