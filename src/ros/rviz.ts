/** RViz's configuration for a fleet: the shipped one, with the site and a group of displays for each vehicle. */
import { readFileSync } from "node:fs";
import { parse, stringify } from "yaml";
import { packagePath } from "../installation.js";
import type { Fleet, Vehicle } from "../model/fleet.js";
import { topicOf } from "../record/format.js";
import { framing } from "../record/markers.js";
import { DESCRIPTION } from "./description.js";
import { within } from "./graph.js";

/** A topic by its full name. */
type Sensed = { readonly topic: string; readonly type: string };

const SENSORS: Readonly<Record<string, readonly [plugin: string, settings?: object]>> = {
  "sensor_msgs/msg/Image": ["Image"],
  "sensor_msgs/msg/LaserScan": ["LaserScan", { "Size (m)": 0.05, "Color Transformer": "FlatColor" }],
  "sensor_msgs/msg/PointCloud2": ["PointCloud2"],
};

const display = (plugin: string, name: string, settings: object) => ({
  Class: `rviz_default_plugins/${plugin}`,
  Name: name,
  Enabled: true,
  ...settings,
});
const topic = (name: string, qos: object = {}) => ({ Value: name, ...qos });
const LATCHED = { "Durability Policy": "Transient Local", "Reliability Policy": "Reliable" };

export function rvizFor(fleet: Fleet, sensedBy: (vehicle: Vehicle) => readonly Sensed[] = () => []): string {
  const movers = [...fleet.vehicles.values()].filter(({ kind }) => kind !== "station");
  const sensor = ({ topic: name, type }: Sensed) => {
    const [plugin, settings] = SENSORS[type] ?? [];
    return plugin
      ? display(plugin, name, { Topic: topic(name, { "Reliability Policy": "Best Effort" }), ...settings })
      : [];
  };
  const groups = movers.map((vehicle) => ({
    Class: "rviz_common/Group",
    Name: vehicle.name,
    Enabled: true,
    Displays: [
      display("RobotModel", "Model", {
        "Description Source": "Topic",
        "Description Topic": topic(within(vehicle.namespace, DESCRIPTION).name, LATCHED),
      }),
      display("Path", "Route", { Topic: topic(topicOf("path", fleet.team, vehicle.name)) }),
      ...sensedBy(vehicle).flatMap(sensor),
    ],
  }));
  const markers = topic(topicOf("markers", fleet.team), { ...LATCHED, Depth: Math.max(1, movers.length) });

  const config = parse(readFileSync(packagePath("sim", "muster.rviz"), "utf8")) as {
    "Visualization Manager": { Displays: object[]; Views: { Current: object } };
  };
  const { Displays, Views } = config["Visualization Manager"];
  const { centre, distanceM } = framing(fleet);
  Displays.push(display("MarkerArray", "Site", { Topic: markers }), ...groups);
  Views.Current = { ...Views.Current, Distance: distanceM, "Focal Point": { X: centre.x, Y: centre.y, Z: 0 } };
  return stringify(config, { aliasDuplicateObjects: false });
}
