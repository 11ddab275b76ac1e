import type { Radio } from "../agent/ports.js";
import { KeyedRadio, otherKeyNotice } from "./keyed.js";
import type { Broker } from "./mqtt.js";
import type { Connection } from "./settings.js";
import type { Notice, Station } from "./station.js";

/** The radio that `resolveRadio` described, behind the team key if there is one. `dds` is called only if it is needed. */
export async function openRadio(
  connection: Connection,
  station: Station,
  notice: Notice,
  dds: () => Radio | Promise<Radio>,
): Promise<Radio> {
  const { broker } = connection;
  return keyed(await (broker ? openMqtt(broker, station, notice) : dds()), connection, station, notice);
}

export async function openBrokerRadio(broker: Broker, key: Connection["key"], station: Station, notice: Notice) {
  return keyed(await openMqtt(broker, station, notice), { key }, station, notice);
}

async function openMqtt(broker: Broker, station: Station, notice: Notice): Promise<Radio> {
  return (await import("./mqtt.js")).mqttRadio(broker, station, notice);
}

export const keyed = (radio: Radio, connection: Connection, station: Station, notice: Notice): Radio =>
  connection.key ? new KeyedRadio(radio, connection.key, station, otherKeyNotice(connection, notice)) : radio;
