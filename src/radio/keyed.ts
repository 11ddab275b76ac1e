/** Any radio, made to deliver only what a holder of the team key sent, and each packet at most once. */
import { Subject } from "rxjs";
import type { Radio } from "../agent/ports.js";
import { InputError } from "../model/errors.js";
import type { AgentName } from "../model/mission.js";
import { Stamps } from "./freshness.js";
import { Handshake } from "./handshake.js";
import { type Envelope, MAX_NAME_BYTES, Seal } from "./seal.js";
import type { Connection } from "./settings.js";
import type { Notice, Station } from "./station.js";

/** Up to this size a team gets acquainted at the start. Beyond it, doing so costs more than it saves on hand-offs. */
const MOST_GREETED = 32;
const NOTICE_EVERY_MS = 60_000;

/** To be called for each packet that the key does not open. It speaks at most once a minute. */
export function otherKeyNotice({ keyAdvice }: Pick<Connection, "keyAdvice">, notice: Notice): () => void {
  let noticedMs = -Infinity;
  return () => {
    if (performance.now() - noticedMs < NOTICE_EVERY_MS) return;
    noticedMs = performance.now();
    const question = "dropping packets that no teammate signed: does every robot have the same key and mission?";
    notice(keyAdvice ? `${question} If they are another lab's, all is well. ${keyAdvice}` : question);
  };
}

export class KeyedRadio implements Radio {
  readonly packets$ = new Subject<Uint8Array>();
  private readonly seal: Seal;
  private readonly stamps: Stamps;
  private readonly senders = new Map<AgentName, Handshake>();

  constructor(
    private readonly radio: Radio,
    key: Uint8Array,
    private readonly station: Station,
    private readonly onOtherKey: () => void,
    private readonly now: () => number = () => performance.now(),
  ) {
    const { self, members } = station;
    if (Buffer.byteLength(self) > MAX_NAME_BYTES) {
      throw new InputError(`with a team key, an agent's name is at most ${MAX_NAME_BYTES} bytes long`);
    }
    this.seal = new Seal(key, station);
    this.stamps = new Stamps(now());
    radio.packets$.subscribe({
      next: (bytes) => this.receive(bytes),
      error: (error) => this.packets$.error(error),
      complete: () => this.packets$.complete(),
    });
    const teammates = members.filter((name) => name !== self);
    if (teammates.length > 0 && members.length <= MOST_GREETED) this.send(teammates, new Uint8Array());
  }

  get outage(): string | undefined {
    return this.radio.outage;
  }

  send(to: readonly AgentName[], bytes: Uint8Array): void {
    this.transmit(to, "data", bytes);
  }

  close(): Promise<void> {
    return this.radio.close();
  }

  private transmit(to: readonly AgentName[], kind: Envelope["kind"], payload: Uint8Array): void {
    const [incarnation, stampUs] = [this.stamps.id, this.stamps.next(this.now())];
    this.radio.send(to, this.seal.close({ kind, from: this.station.self, incarnation, stampUs, payload }));
  }

  private receive(bytes: Uint8Array): void {
    const nowMs = this.now();
    const envelope = this.seal.open(bytes);
    if (!envelope) return this.onOtherKey();
    const { kind, from } = envelope;
    if (envelope.incarnation === this.stamps.id) return;
    const sender = this.senders.get(from) ?? new Handshake(this.stamps);
    this.senders.set(from, sender);

    if (kind === "proof") {
      for (const held of sender.prove(envelope, nowMs)) this.deliver(sender, held, nowMs);
      return;
    }
    if (kind === "challenge") this.transmit([from], "proof", envelope.payload);
    if (!sender.trusts(envelope)) {
      const nonce = sender.doubt(envelope, nowMs);
      if (nonce) this.transmit([from], "challenge", nonce);
    } else if (kind === "data") {
      this.deliver(sender, envelope, nowMs);
    }
  }

  private deliver(sender: Handshake, envelope: Envelope, nowMs: number): void {
    // An empty packet is a greeting.
    if (envelope.payload.length > 0 && sender.accept(envelope, nowMs)) this.packets$.next(envelope.payload);
  }
}
