import { randomBytes } from "node:crypto";
import { afterAll, beforeAll } from "vitest";
import { KeyedRadio } from "../../src/radio/keyed.js";
import { mqttRadio } from "../../src/radio/mqtt.js";
import { radioContract } from "./contract.js";
import { MemoryNetwork } from "./memory.js";
import { hasMosquitto, startBroker } from "./mosquitto.js";

let broker;
beforeAll(async () => void (broker = hasMosquitto && (await startBroker())));
afterAll(() => broker && broker.remove());

const quiet = () => undefined;
const inMemory = async (stations) => {
  const network = new MemoryNetwork();
  return stations.map(({ self }) => network.radio(self));
};
const overMqtt = (stations) =>
  Promise.all(stations.map((station) => mqttRadio({ host: broker.host, port: broker.port }, station, quiet)));
const keyed = (connect) => async (stations) => {
  const key = randomBytes(32);
  const radios = (await connect(stations)).map((radio, index) => new KeyedRadio(radio, key, stations[index], quiet));
  // A packet that is sent as its receiver starts cannot be told from one that was sent to an earlier life.
  await new Promise((resolve) => setTimeout(resolve, 500));
  return radios;
};

radioContract("keyed in-memory", keyed(inMemory));
radioContract("MQTT (needs mosquitto)", overMqtt, { skip: !hasMosquitto });
radioContract("keyed MQTT (needs mosquitto)", keyed(overMqtt), { skip: !hasMosquitto });
