import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { formatDiagnostic } from "../../src/language/diagnostics.js";
import { callsOf, timingOf } from "../../src/language/fleet/index.js";
import { jsonSchema } from "../../src/language/schemas.js";
import { loadFleet } from "../../src/runtime/load-fleet.js";
import { fleetOf } from "../field/rig.js";
import { scratch } from "../support/cli.js";
import { compileInline, dedent, tryInline } from "../support/compile.js";

const team = {
  recipes: "R => Goal\nSUBACTIONS: Looking\nSUCCEED_WHEN: Looking",
  mission: { goal: "Goal", agents: { Scout: { can: ["Looking"] }, Base: { can: [] } } },
};
const problems = (fleet: string, files?) => tryInline({ ...team, fleet, files }).diagnostics.map(formatDiagnostic);
const scout = "vehicles: { Scout: { kind: drone, home: [0, 0] } }";
const looking = (script: string, more = "") => `${scout}\nactions: { Looking: ${script} }\n${more}`;
const square = "{ x: [-5, 5], y: [-5, 5] }";

describe("a fleet file", () => {
  it("takes each setting from the vehicle, else its type, else the fleet, and adds up keep-out zones", () => {
    const zone = (x: number) => [{ centre: [x, 9], radius: 1 }];
    const { vehicles } = fleetOf({
      ceiling: 9,
      keep_out: zone(0),
      actions: { Act: [{ wait: 1 }] },
      types: { T: { kind: "drone", ceiling: "500cm", limits: { speed: "7.2km/h", climb: 3 }, keep_out: zone(3) } },
      vehicles: {
        A: { type: "T", home: [0, 0] },
        "Zoë-2": { type: "T", home: [3, 0], limits: { speed: 1 }, actions: { Act: [{ wait: 2 }] } },
      },
    });
    const [a, b] = vehicles.values();
    expect([a.limits.speedMps, b.limits.speedMps, b.limits.climbMps, b.bounds.ceilingM]).toEqual([2, 1, 3, 5]);
    expect([a, b].map((it) => it.actions.get("Act").instructions[0].forMs)).toEqual([1000, 2000]);
    expect([a.bounds.keepOut.length, a.namespace, b.namespace]).toEqual([2, "/A", "/Zoe_2"]);
  });

  it("rides out 3 s of silence on real vehicles, and none in simulation", () => {
    const real = `vehicles: { Scout: { driver: nav2, home: [0, 0] } }\nfence: ${square}\nactions: { Looking: [] }`;
    const timing = (fleet: string) => timingOf(compileInline({ ...team, fleet }).fleet);
    expect(timing(real)).toEqual({ blackoutMs: 3000, stoppingMs: 760 });
    expect(timing(scout)).toEqual({ blackoutMs: 0, stoppingMs: 1250 });
    expect(timing(`${real}\nsimulated: true\nstopping: 2s`)).toEqual({ blackoutMs: 0, stoppingMs: 2000 });
  });

  it("gives drones outdoors a layer each, round those that chose their own", () => {
    const px4 = (x: number, more = {}) => ({ driver: "px4", home: [x, 0], ...more });
    const vehicles = { A: px4(0), B: px4(10, { cruise: 18 }), C: px4(20) };
    const fleet = fleetOf({
      origin: { lat: 45, lon: 7 },
      fence: { centre: [0, 0], radius: 99 },
      vehicles,
      actions: { Act: [] },
    });
    expect([...fleet.vehicles.values()].map(({ cruiseM }) => cruiseM)).toEqual([10, 18, 26.16]);
  });

  it("keeps a round fence within its circle, and a round keep-out zone outside its own", () => {
    const areas = { Near: { centre: [0, 0], radius: 10 }, Far: { centre: [20, 0], radius: 10 } };
    const { bounds } = fleetOf({
      areas,
      fence: "Near",
      keep_out: ["Far"],
      vehicles: { V: { kind: "rover", home: [0, 0] } },
    }).vehicles.get("V");
    expect(bounds.fence.corners[0].x).toBe(10);
    expect(bounds.keepOut[0].corners[0].x).toBeGreaterThan(30.08);
  });

  it("lists every call for checking, and resolves the radio's paths without reading them", () => {
    const call = (name: string) => ({ service: name, type: "std_srvs/Trigger" });
    const fleet = fleetOf({
      radio: {
        mqtt: "mqtts://localhost",
        tls: { ca: "keys/ca.pem" },
        password: { env: "P" },
        team_key: { file: "team.key" },
      },
      vehicles: { Winch: { actions: { Act: [{ ...call("up"), stop: call("halt") }] } } },
    });
    expect(callsOf(fleet.vehicles.get("Winch")).map(({ name }) => name)).toEqual(["up", "halt"]);
    expect(fleet).toMatchObject({
      real: true,
      radio: { tls: { ca: "keys/ca.pem" }, password: { env: "P" }, teamKey: { file: "team.key" } },
    });
  });

  it("reads the same with a byte-order mark, CRLF and tabs", () => {
    const clean = "vehicles:\n  Scout:\n    kind: drone\n    home: [0, 0]\n";
    const saved = `\uFEFF${clean.replaceAll("  ", "\t").replaceAll("\n", "\r\n")}`;
    const fleet = (text: string) => compileInline({ ...team, fleet: text }).fleet;
    expect(fleet(saved)).toEqual(fleet(clean));
  });

  it("has a JSON Schema", () => {
    expect(jsonSchema("fleet").properties.vehicles.additionalProperties.properties).toHaveProperty("lost_link");
  });

  it("reports every fault once, at its line and column", () => {
    const fleet = dedent(`
      fence: ${square}
      places: { Tower: [9, 0] }
      vehicles:
        Scout: { kind: drone, home: [0, 0] }
        Other: { kind: drone, home: [0.5, 0] }
      actions:
        Looking:
          - go_to: Towre
          - go_to: Tower
    `);
    expect(problems(fleet)).toEqual([
      'fleet.yaml:5:31: error too-close: The homes of "Other" and "Scout" must be at least 1.2 m apart. Move one, or give them a smaller "shape".',
      'fleet.yaml:8:14: error unknown-place: "Towre" is not a place. Did you mean "Tower"?',
      'fleet.yaml:9:14: error out-of-bounds: For "Scout", Tower is outside the fence.',
    ]);
  });

  it.each([
    ["vehicles: { Scout: { driver: nav2, home: [0, 0] } }\nactions: { Looking: [] }", "does not start without a fence"],
    [
      `vehicles: { Scout: { driver: crazyswarm2, home: [0, 0] } }\nfence: ${square}\nactions: { Looking: [] }`,
      "without a ceiling",
    ],
    [
      `vehicles: { Scout: { driver: nav2, home: [0, 0] } }\nfence: ${square}`,
      'error unbound-action: Nothing says how "Scout" does "Looking"',
    ],
    [`${scout}\nactions: { Lookng: [] }`, 'Did you mean "Looking"?'],
    ["vehicles: { Scuot: { kind: drone, home: [0, 0] } }", 'Did you mean "Scout"?'],
    ["vehicles: { Scout: { driver: crazyswarm, home: [0, 0] } }", 'Did you mean "crazyswarm2"?'],
    ["vehicles: { Scout: { driver: { name: px5 }, home: [0, 0] } }", 'not "px5".'],
    ["vehicles: { Scout: { driver: nav2, kind: drone, home: [0, 0] } }", "is for a rover"],
    [looking("[{ go_to: $target }]"), 'has no argument "target"'],
    [
      looking("[{ action: a, type: a/B, goal: { p: $Dokc.pose } }]", "places: { Dock: [1, 1] }"),
      'Did you mean "Dock"?',
    ],
    [looking("[{ sweep: { x: [0, 9], y: [0, 9] } }]"), 'needs the "spacing"'],
    [looking("[{ hold: 5x }]"), "is not a duration"],
    [`${scout}\nmonitors: { E: { topic: t, type: a/B, each: boxes } }`, 'needs a "payload"'],
    ["# to do\n", "is empty"],
    ["vehicles: { Scout: { home: [0, 0] } }", 'needs a "kind"'],
    ["vehicles: { Scout: { kind: rover } }", 'needs a "home"'],
    ["vehicles: { Scout: { kind: rover, home: { x: 0, y: 0, yaw: 90 } } }", "write 90deg"],
    ["vehicles: { Scout: { kind: rover, home: [0, 0] } }\nactions: { Looking: [land] }", "is a rover, and cannot land"],
    [`${scout}\nceiling: 1m`, "above the ceiling of 1 m"],
    [`${scout}\nfence: { corners: [[-5, -5], [5, 5], [5, -5], [-5, 5]] }`, "crosses itself"],
    [`${scout}\nfence: { x: [-5, 5] }`, "An area needs"],
    [`${scout}\nkeep_out: [{ centre: [0, 0], radius: 1 }]`, "inside the keep-out zone on line 2"],
    [looking("[takeoff]"), 'Did you mean "take_off"?'],
    [looking("[{ goto: [1, 1] }]"), 'Did you mean "go_to"?'],
    [looking("[{ go_to: [1, 1], wait: 1 }]"), "exactly one of"],
    [looking("[{ wait: 1, speed: 1 }]"), '"wait" takes no speed'],
    [looking("[{ go_to: [1, 1], speed: 9 }]"), "limited to 1.5 m/s"],
    [looking("[{ go_to: [1, 1, 0] }]"), "on or under the ground"],
    [looking("[{ go_to: [4.9, 0] }]", `fence: ${square}`), "within 0.6 m of the fence"],
    [looking("[{ wait_for: Smoke }]"), 'no monitor that raises "Smoke"'],
    [looking("[{ action: spin, type: nav2_msgs/srv/Spin }]"), "needs a type"],
    [looking("[{ service: s, type: a/B, goal: {} }]"), 'Write "request"'],
    [looking("[{ action: a, type: a/B, goal: { p: $home.pos } }]"), 'Did you mean "pose"?'],
    [
      looking("[{ action: a, type: a/B, goal: { p: $P.pose } }]", `fence: ${square}\nplaces: { P: [9, 9] }`),
      "outside the fence",
    ],
    [looking("[{ go_to: { lat: 47, lon: 8 } }]"), "needs the fleet's origin"],
    [looking("[{ go_to: { lat: 8, lon: 47 } }]", "origin: { lat: 47, lon: 8 }"), "swapped"],
    [
      looking("[{ go_to: { lat: 47, lon: 8, ellipsoid: 540 } }]", "origin: { lat: 47, lon: 8, amsl: 488 }"),
      "datums differ",
    ],
    [`${scout}\nmonitors: { E: { topic: t, type: a/B, field: x } }`, "needs above, below"],
    [`${scout}\nmonitors: { E: { topic: t, field: x, above: 1 } }`, 'type of "t" is not known'],
    [looking("[{ wait_for: E }]", "monitors: { E: { topic: t, field: x, above: 1 } }"), 'type of "t" is not known'],
    [`${scout}\nradio: { mqtt: "mqtt://localhost", password: hunter2 }`, "Keep secrets out of this file"],
    [`${scout}\nradio: { mqtt: "mqtt://me:pw@localhost" }`, "Keep credentials out of the address"],
    [
      "vehicles: { Scout: { kind: rover, home: [0, 0], domain: 1 }, B: { kind: rover, home: [3, 0] } }",
      "could not keep apart",
    ],
  ])("refuses %j", (fleet, message) => {
    expect(problems(fleet)).toEqual([expect.stringContaining(message)]);
  });

  it("is checked past an unknown key", () => {
    expect(problems("vehicles: { Scout: { driver: { name: px4, sytem: 2 }, home: [0, 0] } }")).toEqual(
      ["unbound-action", "no-fence", "no-origin", 'Did you mean "system"?'].map((words) =>
        expect.stringContaining(words),
      ),
    );
  });

  it("is refused for an unknown key when it is loaded with no mission", () => {
    const folder = scratch({ "fleet.yaml": `${scout}\nceilling: 9` });
    expect(() => loadFleet(join(folder, "fleet.yaml"))).toThrow('Did you mean "ceiling"?');
  });
});

describe("maps", () => {
  const site = (origin = {}) => ({ origin: { lat: 45, lon: 7, amsl: 200, ...origin }, maps: { Map: "map.json" } });
  const mapped = (map: object, more = {}) =>
    fleetOf(
      { ...site({ ellipsoid: 250 }), vehicles: { V: { kind: "drone", home: [0, 0] } }, ...more },
      { "map.json": JSON.stringify(map, null, "\t") },
    );
  const faults = (map: object) => problems(JSON.stringify(site()), { "map.json": JSON.stringify(map, null, 2) });
  const at = (x: number, y: number, z?: number) => ({ x: expect.closeTo(x, 1), y: expect.closeTo(y, 1), z });
  const feature = (name: string, type: string, coordinates: unknown) => ({
    type: "Feature",
    properties: { name },
    geometry: { type, coordinates },
  });
  const ring = [
    [6.999, 44.999],
    [6.999, 45.002],
    [7.002, 45.002],
    [7.002, 44.999],
    [6.999, 44.999],
  ];
  const waypoint = (frame: number, altitude: number, command = 16) => ({
    type: "SimpleItem",
    command,
    frame,
    params: [0, 0, 0, null, 45.001, 7, altitude],
  });

  it("reads GeoJSON, longitude first, with altitudes on the ellipsoid", () => {
    const features = [
      feature("Old oak", "Point", [7.001, 45, 0]),
      feature("Track", "LineString", [
        [7, 45, 260],
        [7, 45.001, 270],
      ]),
      feature("Farm", "MultiPolygon", [[ring]]),
    ];
    const fleet = mapped(
      { type: "FeatureCollection", features },
      { fence: "Farm", actions: { Act: [{ follow: "Track" }] } },
    );
    const { bounds, actions } = fleet.vehicles.get("V");
    expect(fleet.places.get("Old oak")).toMatchObject(at(78.85, 0));
    expect(actions.get("Act").instructions[0].path).toMatchObject([at(0, 0, 10), at(0, 111.13, 20)]);
    expect(bounds.fence.corners).toHaveLength(4);
  });

  it("reads a QGroundControl plan's waypoints, surveys, fence and exclusion zones", () => {
    const geoFence = {
      version: 2,
      polygons: [{ inclusion: true, polygon: ring.slice(1).map(([lon, lat]) => [lat, lon]) }],
      circles: [{ inclusion: false, circle: { center: [45, 7.001], radius: 10 } }],
    };
    const survey = {
      type: "ComplexItem",
      TransectStyleComplexItem: { Items: [waypoint(0, 230), waypoint(2, 0, 206)] },
    };
    const items = [waypoint(3, 50, 22), waypoint(3, 15), survey, waypoint(2, 0, 20)];
    const fleet = mapped(
      { fileType: "Plan", geoFence, mission: { items } },
      { fence: "Map", actions: { Act: [{ follow: "Map" }] } },
    );
    const { bounds, actions } = fleet.vehicles.get("V");
    expect(actions.get("Act").instructions[0].path).toMatchObject([
      { ...at(0, 111.13, 50), takeOffM: 50 },
      at(0, 111.13, 15),
      { ...at(0, 111.13, 30), then: "go-home" },
    ]);
    expect([bounds.fence.name, bounds.keepOut.length]).toEqual(["Map", 1]);
  });

  it.each([
    [feature("A", "Polygon", [ring, ring.map(([lon, lat]) => [lon + 0.01, lat])]), "hole is not within"],
    [feature("A", "Point", [45, 7]), "swapped"],
    [feature("A", "Point", [7, 45, 260]), "datums differ"],
    [feature("A", "Circle", []), "Expected a Point"],
    [{ fileType: "Plan", mission: { items: [waypoint(10, 30)] } }, "not above terrain"],
    [
      { fileType: "Plan", mission: { items: [{ type: "ComplexItem", complexItemType: "StructureScan" }] } },
      "item 1 .StructureScan",
    ],
  ])("says where a map is at fault: %#", (map, message) => {
    expect(faults(map)).toEqual([expect.stringMatching(new RegExp(`^map.json:\\d+:\\d+: .*${message}`))]);
  });
});
