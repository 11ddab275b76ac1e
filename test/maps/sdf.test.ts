import { describe, expect, it } from "vitest";
import { Router } from "../../src/geometry/route.js";
import { base64 } from "./files.js";
import { box, cylinder, DRONE, fixed, inWorld, link, ROVER, sdf } from "./worlds.js";

const BEAM = box("4 2 1");
const QUARTER = 1.5707963;
const posed = (pose: string, more = "") => `<model name="m"><static>1</static>${pose}${link(BEAM)}</model>${more}`;
const only = (content: string, files = {}) => {
  const { extents, problems } = inWorld(content, {}, files);
  expect(problems).toEqual([]);
  return extents;
};

describe("a shape of an SDF world", () => {
  it.each([
    ["0 0 2 0 0 0", BEAM, [-2, 2, -1, 1, 1.5, 2.5]],
    [`0 0 2 0 ${QUARTER} 0`, BEAM, [-0.5, 0.5, -1, 1, 0, 4]],
    [`0 0 2 ${QUARTER} 0 ${QUARTER}`, BEAM, [-0.5, 0.5, -2, 2, 1, 3]],
    ["5 0 3 0 0 0", cylinder(0.2, 6), [4.8, 5.2, -0.2, 0.2, 0, 6]],
    [`0 0 3 ${QUARTER} 0 0`, cylinder(1, 6), [-1, 1, -3, 3, 2, 4]],
    ["0 0 3 1 2 3", "<sphere><radius>2</radius></sphere>", [-2, 2, -2, 2, 1, 5]],
    ["0 0 3 0 0 0", "<capsule><radius>1</radius><length>2</length></capsule>", [-1, 1, -1, 1, 1, 5]],
    ["0 0 3 0 0 0", "<ellipsoid><radii>1 2 3</radii></ellipsoid>", [-1, 1, -2, 2, 0, 6]],
    ["0 0 1 0 0 0", "<cone><radius>1</radius><length>2</length></cone>", [-1, 1, -1, 1, 0, 2]],
    ["0 0 1 0 0 0", "<box/>", [-0.5, 0.5, -0.5, 0.5, 0.5, 1.5]],
    [
      "1 0 0 0 0 0",
      "<polyline><point>0 0</point><point>0 2</point><point>3 0</point><height>2</height></polyline>",
      [1, 4, 0, 2, 0, 2],
    ],
  ])("at %s, %s is held by %j", (pose, geometry, extent) => {
    expect(only(fixed("m", pose, geometry))).toEqual({ m: extent });
  });

  it.each([
    `<pose>10 0 2 0 0 ${QUARTER}</pose>`,
    `<pose>\n\t1e1  +0 2.\n 0 -0 ${QUARTER} <!-- a -- b --></pose>`,
    '<pose degrees="true">10 0 2 0 0 90</pose>',
    '<pose rotation_format="quat_xyzw">10 0 2 0 0 1 1</pose>',
    '<pose relative_to="gate">0 -1 0 0 0 0</pose>',
    '<pose frame="gate">0 -1 0 0 0 0</pose>',
    '<pose relative_to="other::tip"/>',
  ])("may be posed as %s", (pose) => {
    const others = `<frame name="gate" attached_to="post"><pose degrees="1">0 0 2 0 0 90</pose></frame>
      <frame name="post"><pose>9 0 0 0 0 0</pose></frame>
      <model name="other"><pose relative_to="gate"/><frame name="tip"><pose>0 -1 0 0 0 0</pose></frame></model>`;
    expect(only(posed(pose, others))).toEqual({ m: [9, 11, -2, 2, 1.5, 2.5] });
  });

  it("takes the poses of its models, its link and its own, and is static if a model round it is", () => {
    const collision = `<collision name="pole"><pose>0 0 1 0 0 0</pose><geometry>${BEAM}</geometry></collision>`;
    const inner = `<model name="in"><pose>3 0 0 0 0 0</pose><link name="l"><pose>0 1 1 0 0 0</pose>${collision}</link></model>`;
    const outer = `<model name="out"><static>true</static><pose>10 0 0 0 0 ${QUARTER}</pose>${inner}</model>`;
    expect(only(outer)).toEqual({ "out::in::l::pole": [8, 10, 1, 5, 1.5, 2.5] });
  });

  it("is no obstacle if it can move, is only seen, is the ground or is a vehicle, unless a joint fixes it", () => {
    const content = [
      `<model name="loose">${link(box("1 1 4"))}</model>`,
      `<model name="seen"><static>1</static><link name="l"><visual name="v"><geometry>${BEAM}</geometry></visual></link></model>`,
      fixed("ground", "", "<plane><normal>0 0 1</normal></plane>"),
      fixed("V", "0 0 2 0 0 0", BEAM),
      "<include><uri>model://ground_plane</uri></include><include><uri>model://sun</uri></include>",
      `<model name="bolted">${link(box("1 1 4"))}${link(box("9 9 9"), "", "arm")}
        <joint name="j" type="fixed"><parent>world</parent><child>link</child></joint></model>`,
    ];
    expect(Object.keys(only(content.join("\n")))).toEqual(["bolted"]);
  });
});

describe("an include", () => {
  const shed = sdf(`<model name="shed"><static>true</static><pose>0 0 2 0 0 0</pose>
    <frame name="door"><pose>2 0 -0.5 0 0 0</pose></frame>${link(BEAM)}</model>`);
  const AS_WRITTEN = [-2, 2, -1, 1, 1.5, 2.5];

  it.each([
    ["model://shed", { "shed/model.sdf": shed }],
    ["model://shed/", { "models/shed/model.sdf": shed }],
    ["parts/shed.sdf", { "parts/shed.sdf": shed }],
    ["file://parts/shed.sdf", { "parts/shed.sdf": shed }],
    ["\n https://fuel.gazebosim.org/1.0/OpenRobotics/models/Big Shed/2\n", { "models/Big Shed/model.sdf": shed }],
    [
      "model://shed",
      {
        "shed/model.config": '<model><sdf version="1.10">new.sdf</sdf><sdf version="1.5">old.sdf</sdf></model>',
        "shed/new.sdf": shed,
      },
    ],
  ])("finds %j", (uri, files) => {
    expect(only(`<include><uri>${uri}</uri></include>`, files)).toEqual({ shed: AS_WRITTEN });
  });

  it.each([
    ["<name>hut</name><pose>10 0 1 0 0 0</pose>", { hut: [8, 12, -1, 1, 0.5, 1.5] }],
    ["<placement_frame>door</placement_frame><pose>10 0 1 0 0 0</pose>", { shed: [6, 10, -1, 1, 1, 2] }],
    ["<static>false</static>", {}],
  ])("with %s overrides the model", (more, extents) => {
    expect(only(`<include><uri>shed.sdf</uri>${more}</include>`, { "shed.sdf": shed })).toEqual(extents);
  });

  it("that is merged gives its frames to the model round it", () => {
    const lamp = link(box("1 1 1"), '<pose relative_to="door"/>', "lamp");
    const content = `<model name="m"><static>1</static><include merge="true"><uri>shed.sdf</uri></include>${lamp}</model>`;
    expect(only(content, { "shed.sdf": shed })).toEqual({ m: AS_WRITTEN, "m::lamp": [1.5, 2.5, -0.5, 0.5, 1, 2] });
  });

  it("is looked for in the folders that the fleet lists, and is a warning until it is found or left out", () => {
    const content = ["a", "b"].map((name) => `<include><uri>model://shed</uri><name>${name}</name></include>`).join("");
    const given = (world) =>
      inWorld(content, { world: { file: "world.sdf", ...world } }, { "lab/shed/model.sdf": shed });
    expect(given({}).problems).toEqual([
      'warning: "a" and "b" are not obstacles: the model "shed" is not to be found.',
    ]);
    expect(given({ leave_out: ["a", "b"] }).problems).toEqual([]);
    expect(given({ models: ["lab"], leave_out: ["a"] }).extents).toEqual({ b: AS_WRITTEN });
    expect(given({ models: ["lab"], leave_out: ["c"] }).problems).toEqual(['warning: The world has no "c".']);
  });
});

describe("a mesh", () => {
  const corners = [0, 0, 0, 2, 0, 0, 0, 1, 3];
  const lines = (word: string) => [0, 3, 6].map((i) => `${word} ${corners.slice(i, i + 3).join(" ")}`).join("\r\n");
  const stl = [
    "solid".padEnd(80),
    new Uint8Array([1, 0, 0, 0]),
    new Uint8Array(new Float32Array([0, 0, 1, ...corners]).buffer),
    "  ",
  ];
  const dae = `<COLLADA><asset><unit meter="0.5"/></asset><library_geometries><geometry id="g"><mesh>
    <source id="p"><float_array>0 0 0 0 -2 0 1 0 3</float_array></source>
    <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
    <polylist><input semantic="NORMAL" offset="0"/><input semantic="VERTEX" source="#v" offset="1"/>
    <vcount>3</vcount><p>9 0 9 1 9 2</p></polylist></mesh></geometry></library_geometries>
    <library_visual_scenes><visual_scene id="s"><node><matrix>2 0 0 0 0 2 0 0 0 0 2 0 0 0 0 1</matrix>
    <node><rotate>0 0 1 90</rotate><instance_geometry url="#g"/></node></node></visual_scene></library_visual_scenes>
    <scene><instance_visual_scene url="#s"/></scene></COLLADA>`;
  const rock = (file: string) => fixed("rock", "5 0 0 0 0 0", `<mesh><uri>${file}</uri><scale>1 2 1</scale></mesh>`);

  it.each([
    ["a.obj", base64(`vn 9 9 9\n${lines("v")}\nf 1 2 3`)],
    ["a.STL", base64(...stl)],
    ["b.stl", base64(`solid a\n facet normal 0 0 1\n outer loop\n${lines("  vertex")}\n endloop\n endfacet\nendsolid`)],
    ["a.dae", base64(dae)],
  ])("in %s is bounded by its outline", (file, text) => {
    expect(only(rock(file), { [file]: text })).toEqual({ rock: [5, 7, 0, 2, 0, 3] });
  });

  it.each([
    ["a.glb", 'its mesh "a.glb" is not STL, OBJ or COLLADA'],
    ["gone.obj", 'its mesh "gone.obj" is not to be found, or is too large'],
    ["bad.dae", 'its mesh "bad.dae" is damaged or empty'],
  ])("in %s is a warning", (file, because) => {
    const { problems } = inWorld(rock(file), {}, { "bad.dae": base64("<COLLADA>") });
    expect(problems).toEqual([`warning: "rock" is not an obstacle: ${because}.`]);
  });

  it("round a vehicle's home is a room, with walls, a door and a ceiling", () => {
    const rim = (z: number) => [`v -3 -3 ${z}`, `v 3 -3 ${z}`, `v 3 3 ${z}`, `v -3 3 ${z}`];
    const door = ["v 3 -1 0", "v 3 -1 2", "v 3 1 2", "v 3 1 0"];
    // The east wall is cut into triangles that reach across its door.
    const faces = [
      "1 2 3 4",
      "5 6 7 8",
      "1 2 6 5",
      "3 4 8 7",
      "4 1 5 8",
      "2 9 10",
      "2 10 6",
      "6 10 7",
      "7 10 11",
      "12 3 11",
      "3 7 11",
    ];
    const files = { "a.obj": base64([...rim(0), ...rim(3), ...door, ...faces.map((it) => `f ${it}`)].join("\n")) };
    const given = (V) => inWorld(fixed("room", "", "<mesh><uri>a.obj</uri></mesh>"), { vehicles: { V } }, files);
    const way = new Router(given(ROVER).vehicle).require({ x: 0, y: 0, z: 0 }, { x: 0, y: 6, z: 0 });
    expect(way[0].x).toBeGreaterThan(3);
    expect(given({ ...DRONE, cruise: 2.7 }).problems).toEqual([
      expect.stringMatching(/within 0.6 m of the world's room/),
    ]);
  });

  it("that slopes under a drone's home is no obstacle to it, with a warning", () => {
    const files = { "a.obj": base64("v -9 -9 -2\nv 0 -9 -2\nv -5 9 2\nf -3 -2 -1") };
    const { problems, extents } = inWorld(rock("a.obj"), { vehicles: { V: DRONE } }, files);
    expect([problems, extents]).toEqual([
      ['warning: "rock" is not an obstacle to "V", which starts within its outline.'],
      {},
    ]);
  });
});

describe("a faulty world", () => {
  it.each([
    [
      posed("<pose>1,5 0 2 0 0 0</pose>"),
      'Expected 6 numbers with spaces between them in <pose>, not "1,5 0 2 0 0 0".',
    ],
    [posed("<pose>1 0 2</pose>"), 'Expected 6 numbers with spaces between them in <pose>, not "1 0 2".'],
    [posed('<pose relative_to="gat"/>', '<frame name="gate"/>'), 'There is no frame "gat" here.'],
    [posed('<pose relative_to="f"/>', '<frame name="f" attached_to="m"/>'), 'The pose of "m" is relative to itself.'],
    [posed("").replace(">1<", ">yes<"), 'Expected true or false in <static>, not "yes".'],
    ["<model>", "Missing end tag for element model."],
  ])("%s is an error, at its line", (content, message) => {
    const { diagnostics } = inWorld(content);
    expect(diagnostics).toMatchObject([
      { severity: "error", message, file: "world.sdf", line: expect.toBeOneOf([4, 5]) },
    ]);
  });

  it("may not include itself", () => {
    const include = "<include><uri>a.sdf</uri></include>";
    const { problems } = inWorld(include, {}, { "a.sdf": sdf(`<model name="a">${include}</model>`) });
    expect(problems).toEqual(['error: "a.sdf" includes itself.']);
  });

  it("that is not there is only a warning, since a robot may have the fleet file alone", () => {
    const { fleet, diagnostics } = inWorld("", { world: "gone.sdf", vehicles: { V: DRONE } });
    expect([fleet.gazeboWorld, diagnostics]).toMatchObject([
      "gone.sdf",
      [{ severity: "warning", code: "unread-world" }],
    ]);
  });
});
