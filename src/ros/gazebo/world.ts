/** Turns a fleet into what Gazebo and its bridge are started with. */
import type { XmlElement } from "@rgrove/parse-xml";
import { packagePath } from "../../installation.js";
import { childrenOf } from "../../language/maps/xml.js";
import type { Fleet, Vehicle } from "../../model/fleet.js";
import type { BridgedTopic } from "../../model/gazebo.js";
import { quote } from "../../model/names.js";
import { RosUnavailable } from "../ament.js";
import { CONTACTS } from "../contacts.js";
import { floorModels } from "../floor-sdf.js";
import { modelled, originOf } from "./fleet.js";
import { equip, loadModel, makePuppet, place, readSource, truthSystem, type Workshop } from "./models.js";
import { modelName, thingName } from "./names.js";
import { append, hasSystem, parseSdf, remove, system, tags, textOf } from "./sdf.js";
import { coloursOf, thingModel } from "./things.js";
import { CLOCK, handlesOfThing, handleTopics, topicsOf } from "./topics.js";

/** A world that names any system gets none of Gazebo's usual ones. Those of sensors cost nothing until one is used. */
const SYSTEMS = {
  Physics: system("Physics"),
  SceneBroadcaster: system("SceneBroadcaster"),
  UserCommands: system("UserCommands"),
  Contact: system("Contact"),
  Sensors: system("Sensors", { render_engine: "ogre2" }),
  Imu: system("Imu"),
  NavSat: system("NavSat", {}, "gz-sim-navsat-system"),
};
/** Muster's own rovers stay steady with this step. Rotors need the shorter one that the shipped worlds have. */
const WHEELED_STEP_S = 0.01;

/** The bridge's settings, which it reads as YAML and so also as JSON. */
export function bridgeFor(fleet: Fleet, { expand }: Pick<Workshop, "expand">): object[] {
  const entry = ({ topic, type, gazeboTopic, gazeboType, to }: BridgedTopic) => ({
    ros_topic_name: topic,
    gz_topic_name: gazeboTopic,
    ros_type_name: type,
    gz_type_name: gazeboType,
    direction: to === "ros" ? "GZ_TO_ROS" : "ROS_TO_GZ",
    // These come at every step of the physics, and often nothing listens.
    lazy: type === CLOCK.type || type === CONTACTS.type,
  });
  const vehicles = [...fleet.vehicles.values()].flatMap((vehicle) =>
    topicsOf(vehicle).map((each) => ({ ...each, gazeboTopic: expand(vehicle)(each.gazeboTopic) })),
  );
  const things = fleet.things.flatMap((it) => (it.moves ? handleTopics(thingName(it), handlesOfThing(fleet, it)) : []));
  return [CLOCK, ...vehicles, ...things].map(entry);
}

const nameOf = (model: XmlElement) => model.attributes.name ?? childrenOf(model, "name")[0]?.text.trim();

function addVehicle(world: XmlElement, vehicle: Vehicle, shop: Workshop): void {
  const [name, written] = [modelName(vehicle), vehicle.gazebo?.model];
  const held = [...childrenOf(world, "model"), ...childrenOf(world, "include")].find((it) => nameOf(it) === name);
  if (held && written && "file" in written)
    throw new RosUnavailable(`The world already holds a model ${quote(name)}, and the fleet gives it another.`);
  if (held) {
    equip(held, vehicle, shop);
    return append(held, place(held, vehicle, false));
  }
  if (written && "inWorld" in written) throw new RosUnavailable(`The world holds no model named ${quote(name)}.`);
  const [root, model] = loadModel(vehicle, shop);
  equip(model, vehicle, shop);
  const pose = place(model, vehicle, true);
  // In a file of its own, it keeps its own version of SDF.
  const uri = shop.save(`models/${name}.sdf`, textOf(root));
  append(world, `<include>${tags({ uri, name })}${pose}</include>`);
}

function addThings(world: XmlElement, fleet: Fleet): void {
  const colours = coloursOf(fleet);
  for (const thing of fleet.things) {
    const model = parseSdf(thingModel(thing, colours.get(thing.kind)), thing.name);
    if (thing.moves) {
      makePuppet(model, thingName(thing));
      append(model, truthSystem(thingName(thing)));
    }
    append(world, textOf(model));
  }
}

/** The fleet's world with its vehicles and things added. */
export function worldFor(fleet: Fleet, shop: Workshop): string {
  const path = fleet.gazeboWorld ?? packagePath("sim", "worlds", "field.sdf");
  const root = parseSdf(readSource(path, "the fleet's world"), path);
  const [world] = childrenOf(root, "world");
  if (!world) throw new RosUnavailable(`${path} is not a Gazebo world: it has no <world> element.`);
  const vehicles = modelled(fleet);
  if (
    !fleet.gazeboWorld &&
    vehicles.every(({ kind, gazebo }) => gazebo?.ownPhysics || (kind === "rover" && !gazebo?.model))
  ) {
    const physics = childrenOf(world, "physics")[0]!;
    remove(physics, "max_step_size");
    append(physics, tags({ max_step_size: WHEELED_STEP_S }));
  }
  append(world, ...Object.entries(SYSTEMS).flatMap(([name, plugin]) => (hasSystem(world, name) ? [] : plugin)));
  if (fleet.origin || childrenOf(world, "spherical_coordinates").length === 0) {
    const { latDeg: latitude_deg, lonDeg: longitude_deg, amslM: elevation } = originOf(fleet);
    remove(world, "spherical_coordinates");
    append(
      world,
      tags({ spherical_coordinates: { surface_model: "EARTH_WGS84", latitude_deg, longitude_deg, elevation } }),
    );
  }
  for (const vehicle of vehicles) addVehicle(world, vehicle, shop);
  append(world, floorModels(fleet));
  addThings(world, fleet);
  return textOf(root);
}
