/** The radio over DDS. Each member has a topic of its own, so DDS never wakes an agent for another's packets. */
import { randomInt } from "node:crypto";
import { Subject } from "rxjs";
import type { Radio } from "../agent/ports.js";
import type { AgentName } from "../model/mission.js";
import { MAX_PACKET_BYTES, type Station } from "../radio/station.js";
import { teamNamespace, token } from "./graph.js";
import { RosNode, type Topic } from "./node.js";

/** The protocol repeats what matters and wants no stale packet. The depth takes a burst from a large team. */
const QOS = { depth: 512, reliable: false };

/** A `Packet` in little-endian CDR: four bytes of header, the sender, the data's length, the data and the guest's name. */
const [SENDER_AT, LENGTH_AT, DATA_AT] = [4, 8, 12];
const nameAt = (dataBytes: number) => DATA_AT + 4 * Math.ceil(dataBytes / 4) + 4;

/** By hand, since a general encoder takes nearly as long over a heartbeat as DDS does. A guest's name is ASCII. */
function encode(sender: number, data: Uint8Array, guest: string): Buffer {
  const at = nameAt(data.length);
  const cdr = Buffer.allocUnsafe(at + guest.length + 1).fill(0);
  cdr[1] = 1;
  cdr.writeUInt32LE(sender, SENDER_AT);
  cdr.writeUInt32LE(data.length, LENGTH_AT);
  cdr.set(data, DATA_AT);
  cdr.writeUInt32LE(guest.length + 1, at - 4);
  if (guest !== "") cdr.write(guest, at, "latin1");
  return cdr;
}

function decode(cdr: Buffer) {
  if (cdr.length < DATA_AT || cdr[1] !== 1) return undefined;
  const length = cdr.readUInt32LE(LENGTH_AT);
  const at = nameAt(length);
  if (length > MAX_PACKET_BYTES || at > cdr.length) return undefined;
  const letters = cdr.readUInt32LE(at - 4) - 1;
  const guest = letters > 0 ? cdr.toString("latin1", at, at + letters) : "";
  return { sender: cdr.readUInt32LE(SENDER_AT), data: cdr.subarray(DATA_AT, DATA_AT + length), guest };
}

export class DdsRadio implements Radio {
  readonly packets$ = new Subject<Uint8Array>();
  private readonly sender = randomInt(2 ** 32);
  private readonly inboxes;
  private readonly toAll;
  private readonly toGuests;
  private readonly listening;
  private readonly teammates: readonly AgentName[];

  constructor(node: RosNode, { self, members, team }: Station) {
    const topic = (name: string): Topic<Buffer> => ({
      name: `${teamNamespace(team)}/radio/${name}`,
      type: "muster_interfaces/msg/Packet",
      qos: QOS,
      raw: true,
    });
    const inbox = (member: AgentName) => topic(`to/${token(member)}`);
    this.teammates = members.filter((member) => member !== self);
    // Made now and not on first use, when what is sent before DDS has matched them would be lost.
    this.inboxes = new Map(members.map((member) => [member, node.publisher(inbox(member))]));
    this.toAll = node.publisher(topic("all"));
    this.toGuests = node.publisher(topic("guests"));

    const isMember = this.inboxes.has(self);
    const addressee = isMember ? "" : token(self);
    const hear = (from: Topic<Buffer>, echoes: boolean) =>
      node.listen(from).subscribe((cdr) => {
        const packet = decode(cdr);
        if (packet?.guest === addressee && !(echoes && packet.sender === this.sender)) this.packets$.next(packet.data);
      });
    this.listening = hear(isMember ? inbox(self) : topic("guests"), false);
    if (isMember) this.listening.add(hear(topic("all"), true));
  }

  send(to: readonly AgentName[], bytes: Uint8Array): void {
    if (this.listening.closed || bytes.length > MAX_PACKET_BYTES) return;
    const packet = encode(this.sender, bytes, "");
    const addressees = new Set(to);
    if (this.teammates.length > 1 && this.teammates.every((teammate) => addressees.has(teammate))) {
      this.toAll.publish(packet);
      for (const teammate of this.teammates) addressees.delete(teammate);
    }
    for (const name of addressees) {
      const inbox = this.inboxes.get(name);
      if (inbox) inbox.publish(packet);
      else this.toGuests.publish(encode(this.sender, bytes, token(name)));
    }
  }

  /** The teammates whose radios DDS has not found. */
  missing(): AgentName[] {
    return this.teammates.filter((teammate) => this.inboxes.get(teammate)?.subscribers() === 0);
  }

  close(): Promise<void> {
    this.listening.unsubscribe();
    this.packets$.complete();
    return Promise.resolve();
  }
}

/** A radio on a node of its own. */
export async function ddsRadio(options: Station, domain?: number): Promise<Radio & Pick<DdsRadio, "missing">> {
  const node = await RosNode.open({
    name: `radio_${token(options.self)}`,
    namespace: teamNamespace(options.team),
    domain,
  });
  const radio = new DdsRadio(node, options);
  return {
    packets$: radio.packets$,
    send: (to, bytes) => radio.send(to, bytes),
    missing: () => radio.missing(),
    close: () => radio.close().then(() => node.close()),
  };
}
