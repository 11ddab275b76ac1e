import type { Radio } from "../agent/ports.js";
import { KeyedRadio } from "./keyed.js";
import type { Broker } from "./mqtt.js";
import type { Connection } from "./settings.js";
import type { Notice, Station } from "./station.js";

/** The radio that `resolveRadio` described, behind the team key if there is one. `dds` is called only if it is needed. */
export async function openRadio(
  { broker, key }: Connection,
  station: Station,
  notice: Notice,
  dds: () => Radio | Promise<Radio>,
): Promise<Radio> {
  return broker ? openBrokerRadio(broker, key, station, notice) : keyed(await dds(), key, station, notice);
}

export async function openBrokerRadio(broker: Broker, key: Connection["key"], station: Station, notice: Notice) {
  const { mqttRadio } = await import("./mqtt.js");
  return keyed(await mqttRadio(broker, station, notice), key, station, notice);
}

const keyed = (radio: Radio, key: Connection["key"], station: Station, notice: Notice): Radio =>
  key ? new KeyedRadio(radio, key, station, notice) : radio;
