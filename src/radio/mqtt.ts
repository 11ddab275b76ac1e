/** A radio through an MQTT 5 broker. The kernel repeats what matters, so nothing here is retained, queued or resent. */
import { randomBytes } from "node:crypto";
import type { Socket } from "node:net";
import mqtt, { type MqttClient } from "mqtt";
import { Subject } from "rxjs";
import type { Radio } from "../agent/ports.js";
import { InputError } from "../model/errors.js";
import type { AgentName } from "../model/mission.js";
import { MAX_PACKET_BYTES, type Notice, type Station } from "./station.js";
import { Topics } from "./topics.js";

export interface Broker {
  readonly host: string;
  readonly port: number;
  /** PEM text. Without `ca` the broker's certificate must come from a public authority. */
  readonly tls?: { readonly ca?: string; readonly cert?: string; readonly key?: string };
  readonly username?: string;
  readonly password?: string;
}

/**
 * A connection on which nothing at all has arrived for this many checks is replaced, without waiting out TCP's
 * back-off. MQTT's own keepalive cannot be that short: it would also drop a link that is only slow to answer.
 */
const SILENT_CHECKS = 6;
const CHECK_EVERY_MS = 500;
const KEEPALIVE_S = 15;
const RECONNECT_MS = 200;
/** Allows a TLS handshake over a cellular link. */
const CONNECT_TIMEOUT_MS = 4000;
/** Room for the longest topic and MQTT's own header. */
const ENVELOPE_BYTES = 4096;
/** While this much waits for a stalled socket, more is dropped. */
const BACKLOG_BYTES = 4 * 1024 * 1024;

/**
 * Resolves once the first attempt to connect is over. A broker that is out of reach is tried for ever, since it may
 * just be starting. One that turns this agent away at that first attempt, or cannot be trusted, is an `InputError`.
 */
export async function mqttRadio(broker: Broker, station: Station, notice: Notice): Promise<Radio> {
  const radio = new MqttRadio(broker, station, notice);
  const refusal = await radio.firstAttempt;
  if (refusal === undefined) return radio;
  await radio.close();
  throw new InputError(refusal);
}

class MqttRadio implements Radio {
  readonly packets$ = new Subject<Uint8Array>();
  /** Gives the cause if trying again cannot help. */
  readonly firstAttempt: Promise<string | undefined>;
  private endFirstAttempt: ((refusal?: string) => void) | undefined;
  private readonly client: MqttClient;
  private readonly topics: Topics;
  private readonly name: string;
  /** What the user has been told since the link last worked. */
  private readonly told = new Set<string>();

  constructor(
    { host, port, tls, username, password }: Broker,
    station: Station,
    private readonly notice: Notice,
  ) {
    this.name = `the broker at ${host}:${port}`;
    this.topics = new Topics(station);
    this.firstAttempt = new Promise((resolve) => (this.endFirstAttempt = resolve));
    this.client = mqtt.connect({
      protocol: tls ? "mqtts" : "mqtt",
      host,
      port,
      ...tls,
      username,
      password,
      protocolVersion: 5,
      // The same for each connection of this process, so that the broker drops the dead one with what it had queued.
      clientId: `muster${randomBytes(8).toString("hex")}`,
      keepalive: KEEPALIVE_S,
      reconnectPeriod: RECONNECT_MS,
      connectTimeout: CONNECT_TIMEOUT_MS,
      reconnectOnConnackError: true,
      resubscribe: false,
      queueQoSZero: false,
      properties: { maximumPacketSize: MAX_PACKET_BYTES + ENVELOPE_BYTES },
      // The cache is 65,536 small buffers made at the first write.
      writeCache: false,
    });
    this.client.on("connect", () => {
      this.watch((this.client.stream as Socket).setNoDelay(true));
      this.subscribe();
    });
    this.client.on("message", (_, payload) => {
      if (payload.length <= MAX_PACKET_BYTES) this.packets$.next(payload);
    });
    this.client.on("error", (error) => this.trouble(causeOf(error), isRefusal(error)));
    this.client.on("close", () => {
      if (this.told.size === 0 && !this.client.disconnecting) this.trouble(HUNG_UP, false);
    });
  }

  get outage(): string | undefined {
    return [...this.told].at(-1);
  }

  send(to: readonly AgentName[], bytes: Uint8Array): void {
    if (!this.client.connected || bytes.length > MAX_PACKET_BYTES) return;
    const payload = Buffer.from(bytes);
    for (const topic of this.topics.reaching(to)) {
      if (this.client.stream.writableLength > BACKLOG_BYTES) return;
      this.client.publish(topic, payload);
    }
  }

  async close(): Promise<void> {
    this.packets$.complete();
    // Lets what was last sent reach the socket. A polite goodbye would hang on a dead link.
    await new Promise(setImmediate);
    await this.client.endAsync(true);
  }

  private watch(socket: Socket): void {
    let [bytesRead, silentChecks] = [0, 0];
    const checks = setInterval(() => {
      silentChecks = socket.bytesRead === bytesRead ? silentChecks + 1 : 0;
      bytesRead = socket.bytesRead;
      if (silentChecks === 2) this.client.sendPing();
      if (silentChecks < SILENT_CHECKS) return;
      this.trouble("it has gone silent", false);
      socket.destroy();
    }, CHECK_EVERY_MS);
    socket.on("close", () => clearInterval(checks));
  }

  private subscribe(): void {
    // Not our own publications, and not whatever somebody left retained.
    this.client.subscribe(this.topics.filters(), { qos: 0, nl: true, rh: 2 }, (error, _, answer) => {
      if (error) return this.trouble(error.message, answer !== undefined);
      if (this.told.size > 0) this.notice(`connected to ${this.name}`);
      this.told.clear();
      this.settle();
    });
  }

  private trouble(cause: string, refused: boolean): void {
    const hint = cause === HUNG_UP && this.endFirstAttempt ? " (is that port for mqtt:// or for mqtts://?)" : "";
    const text = `cannot use ${this.name}: ${cause}`;
    const fatal = refused && this.endFirstAttempt !== undefined;
    if (!fatal && !this.told.has(text)) this.notice(`${text}${hint}; trying again`);
    this.told.add(text);
    this.settle(fatal ? text : undefined);
  }

  private settle(refusal?: string): void {
    this.endFirstAttempt?.(refusal);
    this.endFirstAttempt = undefined;
  }
}

const HUNG_UP = "it hung up";

/** OpenSSL's `reason` is its message without the addresses and source lines. Failing on several addresses gives none. */
function causeOf(error: Error): string {
  const { code, reason } = error as { code?: unknown; reason?: string };
  return code === "ECONNRESET" ? HUNG_UP : (reason ?? (error.message || String(code)));
}

/** MQTT's reason codes for another protocol version, a bad user name or password, not authorised, and banned. */
const REFUSALS: readonly unknown[] = [0x84, 0x86, 0x87, 0x8a];

function isRefusal(error: Error): boolean {
  const { code } = error as { code?: unknown };
  return REFUSALS.includes(code) || (typeof code === "string" && /CERT|SSL|TLS|SIGNATURE|EPROTO/.test(code));
}
