/** The radio over DDS. Each member has a topic of its own, so DDS never wakes an agent for another's packets. */
import { randomInt } from "node:crypto";
import { CdrReader, CdrWriter } from "@foxglove/cdr";
import { Subject } from "rxjs";
import type { Radio } from "../agent/ports.js";
import type { AgentName } from "../language/model.js";
import { MAX_PACKET_BYTES, type Station } from "../radio/station.js";
import { teamNamespace, token } from "./graph.js";
import { RosNode, type Topic } from "./node.js";

/** The protocol repeats what matters and wants no stale packet. The depth takes a burst from a large team. */
const QOS = { depth: 512, reliable: false };

/** By hand, because rclnodejs would build a message anew for each addressee, and slowly. */
function encode(sender: number, data: Uint8Array, guest: string): Buffer {
  const writer = new CdrWriter({ size: data.length + guest.length + 24 });
  const cdr = writer.uint32(sender).uint8Array(data, true).string(guest).data;
  return Buffer.from(cdr.buffer, cdr.byteOffset, cdr.length);
}

function decode(cdr: Buffer) {
  try {
    const reader = new CdrReader(cdr);
    const packet = { sender: reader.uint32(), data: reader.uint8Array(), guest: reader.string() };
    return packet.data.length <= MAX_PACKET_BYTES ? packet : undefined;
  } catch {
    return undefined;
  }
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
