import { parseXml } from "@rgrove/parse-xml";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { urdfOf } from "../../src/ros/description.js";
import { rvizFor } from "../../src/ros/rviz.js";
import { fleetOf } from "../field/rig.js";

const fleet = fleetOf({
  team: "lab",
  fence: { x: [0, 20], y: [-4, 4] },
  vehicles: { Zoë: { kind: "drone", home: [2, 0] }, R: { kind: "rover", home: [5, 0] }, Desk: { kind: "station" } },
});

describe("RViz's configuration", () => {
  it("shows the site, and each vehicle that moves with the sensors that RViz can draw", () => {
    const sensed = ["LaserScan", "Imu"].map((type) => ({ topic: `/R/${type}`, type: `sensor_msgs/msg/${type}` }));
    const { Displays, Views } = parse(rvizFor(fleet, ({ name }) => (name === "R" ? sensed : [])))[
      "Visualization Manager"
    ];
    const topics = (display) =>
      display.Displays?.flatMap(topics) ?? (display.Topic ?? display["Description Topic"])?.Value ?? [];
    expect(Displays.flatMap(topics)).toEqual([
      "/muster/lab/markers",
      "/Zoe/muster/robot_description",
      "/muster/lab/ZoXebX/path",
      "/R/muster/robot_description",
      "/muster/lab/R/path",
      "/R/LaserScan",
    ]);
    expect(Views.Current["Focal Point"]).toEqual({ X: 10, Y: 0, Z: 0 });
  });

  it.each([
    ["Zoë", "muster/ZoXebX"],
    ["R", "muster/R"],
  ])("finds %s described as one link, in the frame %s", (name, frame) => {
    const { root } = parseXml(urdfOf(fleet.vehicles.get(name)));
    expect(root.children.map((link: any) => [link.name, link.attributes.name])).toEqual([["link", frame]]);
  });
});
