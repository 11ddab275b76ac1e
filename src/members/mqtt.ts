/** Calls an MQTT client, on a connection of its own for each call, so that no reply is left over for the next. */
import { randomBytes } from "node:crypto";
import { Unable } from "../model/errors.js";
import type { Fleet } from "../model/fleet.js";
import type { MqttCall } from "../model/member.js";
import type { RadioSettings } from "../model/radio.js";
import { MAX_PACKET_BYTES } from "../protocol/packet.js";
import type { Broker } from "../radio/mqtt.js";
import { resolveBroker } from "../radio/settings.js";
import { type Exchange, tooLong } from "./exchange.js";
import { fill, fillData } from "./fill.js";

const KEEPALIVE_S = 10;

export const brokerOf = ({ broker }: MqttCall, fleet: Fleet): Broker =>
  resolveBroker((broker ?? fleet.radio) as Extract<RadioSettings, { kind: "mqtt" }>, process.env, false);

/** An argument is one level of a topic, and no wildcard. */
const level = (text: string): string => text.replace(/[/+#%$\p{Cc}]/gu, encodeURIComponent);

export async function callMqtt(call: MqttCall, { fleet, args, variables, signal, onReply }: Exchange): Promise<string> {
  const { tls, ...broker } = brokerOf(call, fleet);
  const [publish, listen] = [call.publish, call.listen].map((topic) => topic && fill(topic, variables, level));
  const data = call.send === undefined ? args : fillData(call.send, variables);
  const correlationData = randomBytes(12);
  const { default: mqtt } = await import("mqtt");
  signal.throwIfAborted();
  const client = mqtt.connect({
    ...broker,
    ...tls,
    protocol: tls ? "mqtts" : "mqtt",
    protocolVersion: 5,
    keepalive: KEEPALIVE_S,
    reconnectPeriod: 0,
    writeCache: false,
    // A reply that is somewhat too long comes, and is refused at once. The broker drops one that would fill the memory.
    properties: { maximumPacketSize: call.mostBytes + MAX_PACKET_BYTES },
  });
  let abandon = () => {};
  try {
    return await new Promise<string>((resolve, reject) => {
      const trouble = (cause: string) =>
        reject(new Unable(`cannot use the broker at ${broker.host}:${broker.port}: ${cause}`));
      signal.addEventListener("abort", (abandon = () => reject(signal.reason as Error)));
      client.on("error", (error) => trouble(error.message));
      client.on("close", () => trouble("it hung up"));
      client.on("message", (_, payload, { properties }) => {
        // A client that does not echo the correlation can be told apart only by `$request` in its topics.
        if (publish && properties?.correlationData?.equals(correlationData) === false) return;
        if (payload.length > call.mostBytes) reject(tooLong(call.mostBytes));
        else (onReply ?? resolve)(payload.toString());
      });
      const ask = async () => {
        // A retained message is news for a subscriber, but no answer to a request.
        if (listen) await client.subscribeAsync(listen, { qos: 1, nl: true, rh: publish ? 2 : 0 });
        if (!publish) return;
        const properties = { correlationData, ...(listen && !/[+#]/.test(listen) && { responseTopic: listen }) };
        await client.publishAsync(publish, typeof data === "string" ? data : JSON.stringify(data), {
          qos: 1,
          properties,
        });
        if (!listen) resolve("");
      };
      client.on("connect", () => void ask().catch((error: Error) => trouble(error.message)));
    });
  } finally {
    signal.removeEventListener("abort", abandon);
    client.end(true);
  }
}
