/** Carries beacons as JSON on a radio of their own, behind the team key like all else that the team says. */
import { merge, mergeMap } from "rxjs";
import type { Radio } from "../agent/ports.js";
import { shareGround } from "../geometry/shapes.js";
import type { Fleet, Vehicle } from "../model/fleet.js";
import type { AgentName } from "../model/mission.js";
import { addressees, beacon, type Beacon, type BeaconLink } from "../motion/beacon.js";
import type { Waypoint } from "../motion/schedule/itinerary.js";
import { jsonIn, jsonOut } from "./json.js";
import { keyed, openBrokerRadio } from "./open.js";
import type { Connection } from "./settings.js";
import type { Notice, Station } from "./station.js";

const moversOf = ({ vehicles, bystanders }: Fleet): Vehicle[] =>
  [...vehicles.values(), ...bystanders].filter(({ kind }) => kind !== "station");

const stationOf = (fleet: Fleet, self: Vehicle): Station => ({
  team: `${fleet.team}_beacons`,
  self: self.name,
  members: moversOf(fleet).map(({ name }) => name),
});

/** Millimetres and milliseconds are enough, and take half the bytes. So do waypoints as rows, which go to everybody. */
export const encodeBeacon = (sent: Beacon): Uint8Array =>
  jsonOut(sent, (key, value) => {
    if (key === "waypoints") return (value as Waypoint[]).map(({ x, y, arriveS, leaveS }) => [x, y, arriveS, leaveS]);
    return typeof value === "number" && value % 1 !== 0 ? Number(value.toFixed(3)) : value;
  });

export const decodeBeacon = (bytes: Uint8Array): Beacon[] =>
  jsonIn(beacon, bytes, (key, value) =>
    key === "waypoints" ? (value as number[][]).map(([x, y, arriveS, leaveS]) => ({ x, y, arriveS, leaveS })) : value,
  );

function linkOver(radio: Radio, vehicles: readonly AgentName[]): BeaconLink {
  return {
    send(sent) {
      const to = addressees(sent, vehicles);
      if (to.length > 0) radio.send(to, encodeBeacon(sent));
    },
    beacons$: radio.packets$.pipe(mergeMap(decodeBeacon)),
  };
}

/** To every vehicle of the team that shares a ROS 2 domain. Another key is told of by the team's own radio. */
export function ddsBeacons(fleet: Fleet, self: Vehicle, connection: Connection, dds: (station: Station) => Radio) {
  const station = stationOf(fleet, self);
  return linkOver(
    keyed(dds(station), connection, station, () => undefined),
    station.members,
  );
}

/** To those that share ground and may not share a ROS 2 graph. Absent if there is no broker, or no such vehicle. */
export async function brokerBeacons(
  fleet: Fleet,
  self: Vehicle,
  { broker, key }: Connection,
  notice: Notice,
): Promise<(BeaconLink & { close(): Promise<void> }) | undefined> {
  const afar = moversOf(fleet)
    .filter((other) => other.rosDomain !== self.rosDomain || other.host !== self.host)
    .filter((other) => self.kind !== "station" && shareGround(self, other))
    .map(({ name }) => name);
  if (!broker || afar.length === 0) return undefined;
  const radio = await openBrokerRadio(broker, key, stationOf(fleet, self), notice);
  const link = linkOver(radio, afar);
  return { ...link, close: () => radio.close() };
}

export function bothLinks(near: BeaconLink, afar: BeaconLink | undefined): BeaconLink {
  if (!afar) return near;
  return {
    send: (sent) => [near, afar].forEach((link) => link.send(sent)),
    beacons$: merge(near.beacons$, afar.beacons$),
  };
}
