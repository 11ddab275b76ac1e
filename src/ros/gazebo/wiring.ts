/** Joins the topics in a lab's model to those that the bridge carries. Gazebo says nothing when they differ. */
import { type XmlElement, XmlText } from "@rgrove/parse-xml";
import { childrenOf } from "../../language/maps/xml.js";
import type { Vehicle } from "../../model/fleet.js";
import { listOf } from "../../model/names.js";
import type { Expand } from "./fleet.js";
import { modelName } from "./names.js";
import { descendantsOf } from "./sdf.js";
import { gazeboTopic, handlesOf, topicsOf } from "./topics.js";

/** Gazebo's systems that take a `Twist` on their `<topic>`. */
const DRIVE = /::(DiffDrive|AckermannSteering|MecanumDrive|TrackedVehicle|VelocityControl)$/;
const CLASSIC_PLUGIN = /^libgazebo_/;
/** What comes from a `<sensor>`, and not from a plugin. */
const SENSED = /\.(Image|LaserScan|PointCloudPacked|IMU|NavSat|Magnetometer|FluidPressure)$/;

/** As Gazebo spells it. */
const absolute = (topic: string) => topic.trim().replace(/^\/?/, "/").replaceAll(" ", "_");
/** A sensor may publish under its topic too, as a lidar does its `points`. */
const covers = (topic: string, bridged: string) => `${bridged}/`.startsWith(`${topic}/`);
const topicsIn = (parts: readonly XmlElement[]) => parts.flatMap((part) => childrenOf(part, "topic"));

/** Moves a topic such as `cmd_vel` under `/model/NAME/` if the bridge looks for it there. Gives what is still amiss. */
export function wire(model: XmlElement, vehicle: Vehicle, expand: Expand): string[] {
  const { name, gazebo } = vehicle;
  const parts = [model, ...descendantsOf(model)];
  const tagged = (tag: string) => parts.filter((part) => part.name === tag);
  const [plugins, sensors] = [tagged("plugin"), tagged("sensor")];
  const drives = plugins.filter(({ attributes }) => DRIVE.test(attributes.name ?? ""));
  const own = (topic: string) => gazeboTopic(modelName(vehicle), topic.slice(1));
  const inGazebo = (entry: { gazeboTopic: string }) => absolute(expand(entry.gazeboTopic));
  const command = inGazebo(topicsOf(vehicle).find(({ topic }) => topic === handlesOf(vehicle).command)!);
  // Muster's own sensors publish on the rest.
  const listed = gazebo?.bridge ?? [];
  const isBridged = (topic: string) => [command, ...listed.map(inGazebo)].some((each) => covers(topic, each));
  for (const element of topicsIn([...plugins, ...sensors])) {
    const topic = absolute(element.text);
    if (!isBridged(topic) && isBridged(own(topic))) element.children = [new XmlText(own(topic))];
  }
  // What an included file holds is not known here.
  if (tagged("include").length > 0) return [];

  const faults: string[] = [];
  const heard = drives.map((drive) => absolute(topicsIn([drive])[0]?.text ?? own("/cmd_vel")));
  const isSteered = !gazebo?.ownPhysics;
  if (isSteered && plugins.every(({ attributes }) => CLASSIC_PLUGIN.test(attributes.filename ?? "")))
    faults.push(
      `${name} will not move: its model has no plugin such as gz-sim-diff-drive-system. ` +
        "Those of Gazebo Classic do not load.",
    );
  if (isSteered && heard.length > 0 && !heard.includes(command))
    faults.push(
      `${name} will not move: it is steered on ${command}, and its model listens on ${listOf(heard)}. ` +
        `Write <topic>${command}</topic> in the model, or bridge cmd_vel to its "gazebo_topic".`,
    );
  const published = topicsIn(sensors).map(({ text }) => absolute(text));
  for (const entry of listed.filter(({ to, gazeboType }) => to === "ros" && SENSED.test(gazeboType))) {
    const topic = inGazebo(entry);
    // A topic elsewhere may be that of a sensor in the world.
    if (!topic.startsWith(own("/")) || published.some((each) => covers(each, topic))) continue;
    const others = published.length > 0 ? ` They publish on ${listOf(published)}.` : "";
    faults.push(
      `${name} will get nothing on ${entry.topic}: no sensor of its model publishes on ${topic}.${others} ` +
        `Write <topic>${topic}</topic> in the sensor, or give the bridge its "gazebo_topic".`,
    );
  }
  return faults;
}
