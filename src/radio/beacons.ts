/** Carries beacons through the broker, between vehicles that share ground and may not share a ROS 2 graph. */
import { merge, mergeMap } from "rxjs";
import * as z from "zod";
import { shareGround } from "../language/fleet/geometry.js";
import type { Fleet, Vehicle } from "../language/fleet/model.js";
import type { BeaconLink } from "../vehicles/beacon.js";
import { jsonIn, jsonOut } from "./json.js";
import { openBrokerRadio } from "./open.js";
import type { Connection } from "./settings.js";
import type { Notice } from "./station.js";

const line = z.array(z.object({ x: z.number(), y: z.number(), z: z.number() }));
const beacon = z.object({
  from: z.string(),
  serial: z.number(),
  claim: line,
  wants: line.optional(),
  blocked: z.boolean().optional(),
  asks: z.boolean().optional(),
  answers: z.object({ to: z.string(), serial: z.number() }).optional(),
});

/** Absent if there is no broker, or no such vehicle. */
export async function brokerBeacons(
  fleet: Fleet,
  self: Vehicle,
  { broker, key }: Connection,
  notice: Notice,
): Promise<(BeaconLink & { close(): Promise<void> }) | undefined> {
  const all = [...fleet.vehicles.values(), ...fleet.bystanders];
  const afar = all
    .filter((other) => other.rosDomain !== self.rosDomain || other.host !== self.host)
    .filter((other) => other.kind !== "station" && self.kind !== "station" && shareGround(self, other))
    .map(({ name }) => name);
  if (!broker || afar.length === 0) return undefined;
  const station = { team: `${fleet.team}_beacons`, self: self.name, members: all.map(({ name }) => name) };
  const radio = await openBrokerRadio(broker, key, station, notice);
  return {
    send(sent) {
      const to = afar.filter((name) => name === (sent.answers?.to ?? name));
      if (to.length > 0) radio.send(to, jsonOut(sent));
    },
    beacons$: radio.packets$.pipe(mergeMap((bytes) => jsonIn(beacon, bytes))),
    close: () => radio.close(),
  };
}

export function bothLinks(near: BeaconLink, afar: BeaconLink | undefined): BeaconLink {
  if (!afar) return near;
  return {
    send: (sent) => [near, afar].forEach((link) => link.send(sent)),
    beacons$: merge(near.beacons$, afar.beacons$),
  };
}
