import type { Radio } from "../agent/ports.js";
import { KeyedRadio } from "./keyed.js";
import type { Connection } from "./settings.js";
import type { Notice, Station } from "./station.js";

/** The radio that `resolveRadio` described, behind the team key if there is one. `dds` is called only if it is needed. */
export async function openRadio(
  { broker, key }: Connection,
  station: Station,
  notice: Notice,
  dds: () => Radio | Promise<Radio>,
): Promise<Radio> {
  const radio = broker ? await (await import("./mqtt.js")).mqttRadio(broker, station, notice) : await dds();
  return key ? new KeyedRadio(radio, key, station, notice) : radio;
}
