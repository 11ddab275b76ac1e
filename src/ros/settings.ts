/** What each node shows as its parameters. They have the fleet file's names, and are in metres, radians and seconds. */
import type { Fleet, Vehicle } from "../model/fleet.js";
import type { AgentName } from "../model/mission.js";
import { USE_SIM_TIME } from "./node.js";
import type { Settings } from "./parameters.js";

const shared = ({ team, blackoutMs, stoppingMs, real }: Fleet, name: AgentName): Settings => ({
  team: [team, "The team's name."],
  name: [name, "The agent's name."],
  simulated: [!real, "Whether nothing real moves."],
  blackout: [blackoutMs / 1000, "The longest radio gap that the team rides out, in seconds."],
  stopping: [stoppingMs / 1000, "How long a vehicle is given to stop, in seconds."],
});

export const agentSettings = (fleet: Fleet, self: AgentName, members: readonly AgentName[]): Settings => ({
  ...shared(fleet, self),
  members: [members, "The agents that the mission lists."],
  radio: [fleet.radio.kind, "What carries the team's messages."],
  [USE_SIM_TIME]: [false, "An agent's leases and delays always run on wall time."],
});

export function vehicleSettings(fleet: Fleet, vehicle: Vehicle, onSimTime: boolean): Settings {
  const { kind, home, shape, limits, battery, bounds, lostLink } = vehicle;
  const ofDrone = (value: number) => (kind === "drone" ? value : undefined);
  const moving: Settings = {
    home: [[home.x, home.y, home.z, home.yawRad], "East, north, up and yaw in the site's frame."],
    outdoors: [vehicle.outdoors, "Whether it is outdoors, where each drone has a layer."],
    fence: [bounds.fence?.corners.flatMap(({ x, y }) => [x, y]), "The x and y of each corner."],
    ceiling: [ofDrone(bounds.ceilingM), "The highest that it may fly, in metres."],
    cruise: [ofDrone(vehicle.cruiseM), "The height at which it travels, in metres."],
    idle: [ofDrone(vehicle.idleMs / 1000), "How long it hovers with nothing to do, in seconds."],
    "shape.radius": [shape.radiusM, "In metres."],
    "shape.height": [shape.heightM, "In metres."],
    "shape.downwash": [ofDrone(shape.downwashM), "How far below it the air is too rough for another, in metres."],
    "shape.margin": [shape.marginM, "How far it may stray from its line, in metres."],
    "limits.speed": [limits.speedMps, "In metres a second."],
    "limits.climb": [ofDrone(limits.climbMps), "In metres a second."],
    "limits.acceleration": [limits.accelerationMps2, "In metres a second squared."],
    "limits.turn": [limits.turnRadps, "In radians a second."],
    "battery.lasts": [battery.lastsMs / 1000, "How long a full charge lasts at work, in seconds."],
    "battery.reserve": [battery.reserve, "The fraction that must be left on getting home."],
    "pose.timeout": [vehicle.pose.timeoutMs / 1000, "The age at which a pose is too old, in seconds."],
    "lost_link.hold": [lostLink.holdMs / 1000, "How long it holds once its lease has lapsed, in seconds."],
    "lost_link.then": [lostLink.then, "What it does after that."],
  };
  return {
    ...shared(fleet, vehicle.name),
    kind: [kind, "A drone, a rover or a station."],
    driver: [vehicle.driver.name, "The stack that it commands."],
    actions: [[...vehicle.actions.keys()], "The actions that it has scripts for."],
    monitors: [vehicle.monitors.map(({ event }) => event), "The events and facts that it watches for."],
    ...(kind !== "station" && moving),
    [USE_SIM_TIME]: [onSimTime, "Whether its motions, waits and monitors run on a simulator's time."],
  };
}
