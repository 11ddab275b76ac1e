/** Carries beacons between the vehicles of one team that share a ROS 2 domain. */
import { map } from "rxjs";
import type { Point } from "../language/fleet/model.js";
import type { Beacon, BeaconLink } from "../vehicles/beacon.js";
import { teamNamespace } from "./graph.js";
import type { RosNode, Topic } from "./node.js";

interface BeaconMessage {
  readonly vehicle: string;
  readonly serial: bigint;
  readonly claim: readonly Point[];
  readonly wants: readonly Point[];
  readonly blocked: boolean;
  readonly asks: boolean;
  readonly answers_to: string;
  readonly answers_serial: bigint;
}

const points = (line: readonly Point[]) => line.map(({ x, y, z }) => ({ x, y, z }));

const toMessage = ({
  from,
  serial,
  claim,
  wants = [],
  blocked = false,
  asks = false,
  answers,
}: Beacon): BeaconMessage => ({
  vehicle: from,
  serial: BigInt(serial),
  claim: points(claim),
  wants: points(wants),
  blocked,
  asks,
  answers_to: answers?.to ?? "",
  answers_serial: BigInt(answers?.serial ?? 0),
});

const toBeacon = ({
  vehicle,
  serial,
  claim,
  wants,
  blocked,
  asks,
  answers_to,
  answers_serial,
}: BeaconMessage): Beacon => ({
  from: vehicle,
  serial: Number(serial),
  claim,
  blocked,
  asks,
  ...(wants.length > 0 && { wants }),
  ...(answers_to !== "" && { answers: { to: answers_to, serial: Number(answers_serial) } }),
});

export function beaconLink(node: RosNode, team: string): BeaconLink {
  const topic: Topic<BeaconMessage> = {
    name: `${teamNamespace(team)}/beacons`,
    type: "muster_interfaces/msg/Beacon",
    qos: { depth: 50, reliable: false },
  };
  const publisher = node.publisher(topic);
  return { send: (beacon) => publisher.publish(toMessage(beacon)), beacons$: node.listen(topic).pipe(map(toBeacon)) };
}
