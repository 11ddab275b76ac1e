/** As much of MAVLink 2 as a pilot's ground station needs. It shares nothing with Muster's drivers. */
import type { RemoteInfo, Socket } from "node:dgram";
import { EventEmitter } from "node:events";

const TYPES = { u8: "UInt8", u16: "UInt16LE", u32: "UInt32LE", i16: "Int16LE", i32: "Int32LE", f32: "FloatLE" };

/** Each message's id, checksum seed and length, and the type and offset of the fields that are used. */
const MESSAGES = {
  heartbeat: [0, 50, 9, { mode: "u32@0", type: "u8@4", autopilot: "u8@5", flags: "u8@6", version: "u8@8" }],
  health: [1, 124, 31, { healthy: "u32@8" }],
  parameter: [22, 220, 25, { value: "f32@0", bits: "i32@0", name: "text@8", type: "u8@24" }],
  readParameter: [20, 214, 20, { index: "i16@0", system: "u8@2", component: "u8@3", name: "text@4" }],
  setParameter: [23, 168, 23, { bits: "i32@0", system: "u8@4", component: "u8@5", name: "text@6", type: "u8@22" }],
  attitude: [30, 39, 28, { bootMs: "u32@0" }],
  sticks: [69, 243, 11, { forward: "i16@0", right: "i16@2", throttle: "i16@4", system: "u8@10" }],
  command: [
    76,
    152,
    33,
    { p1: "f32@0", p2: "f32@4", p3: "f32@8", command: "u16@28", system: "u8@30", component: "u8@31" },
  ],
  ack: [77, 143, 3, { command: "u16@0", result: "u8@2" }],
  vision: [102, 158, 32, { north: "f32@8", east: "f32@12", down: "f32@16" }],
  ardupilotTruth: [
    108,
    32,
    92,
    { altM: "f32@60", north: "f32@72", east: "f32@76", down: "f32@80", lat: "i32@84", lon: "i32@88" },
  ],
  px4Truth: [
    115,
    4,
    64,
    { lat: "i32@36", lon: "i32@40", altMm: "i32@44", north: "i16@48", east: "i16@50", down: "i16@52" },
  ],
  estimator: [193, 71, 22, { flags: "u16@20" }],
  text: [253, 83, 51, { text: "text@1" }],
} as const;

export type MessageName = keyof typeof MESSAGES;
export const idOf = (name: MessageName): number => MESSAGES[name][0];

const NAMES = new Map(Object.keys(MESSAGES).map((name: MessageName) => [idOf(name), name]));
const [MAGIC, HEADER, CHECKSUM] = [0xfd, 10, 2];
const STATION = { system: 255, component: 190 };
const TEXT_LENGTHS = { name: 16, text: 50 };

const fieldsOf = (name: MessageName) =>
  Object.entries(MESSAGES[name][3]).map(([field, place]) => {
    const [type, offset] = place.split("@");
    return { field, type: TYPES[type], offset: Number(offset) };
  });

function checksum(bytes: Iterable<number>): number {
  let sum = 0xffff;
  for (const byte of bytes) {
    let mixed = (byte ^ sum) & 0xff;
    mixed = (mixed ^ (mixed << 4)) & 0xff;
    sum = (sum >> 8) ^ (mixed << 8) ^ (mixed << 3) ^ (mixed >> 4);
  }
  return sum;
}

/** Emits each message of one autopilot under its name, and answers to where they came from. */
export class Mavlink extends EventEmitter {
  private peer: RemoteInfo | undefined;
  private sequence = 0;
  private unread = Buffer.alloc(0);

  constructor(
    private readonly socket: Socket,
    readonly system: number,
  ) {
    super();
    socket.on("message", (packet, from) => {
      this.peer = from;
      this.read(packet);
    });
  }

  send(name: MessageName, values: object): void {
    if (!this.peer) return;
    const [id, seed, length] = MESSAGES[name];
    const all = { system: this.system, component: 1, ...values };
    const payload = Buffer.alloc(length);
    for (const { field, type, offset } of fieldsOf(name)) {
      if (type) payload[`write${type}`](all[field] ?? 0, offset);
      else payload.write(all[field], offset);
    }
    const body = [length, 0, 0, this.sequence++ & 0xff, STATION.system, STATION.component, id, 0, 0, ...payload];
    const sum = checksum([...body, seed]);
    this.socket.send(Buffer.from([MAGIC, ...body, sum & 0xff, sum >> 8]), this.peer.port, this.peer.address);
  }

  close(): void {
    this.peer = undefined;
    this.socket.close();
  }

  /** ArduPilot treats UDP as a serial line, so a message may be split between packets. */
  private read(packet: Buffer): void {
    let bytes = Buffer.concat([this.unread, packet]);
    for (let start; (start = bytes.indexOf(MAGIC)) >= 0;) {
      bytes = bytes.subarray(start);
      const end = HEADER + bytes[1];
      if (!(bytes.length >= end + CHECKSUM)) break;
      const name = NAMES.get(bytes.readUIntLE(7, 3));
      const ours = name && bytes[5] === this.system && bytes[6] === 1;
      if (ours && checksum([...bytes.subarray(1, end), MESSAGES[name][1]]) === bytes.readUInt16LE(end)) {
        this.emit(name, decode(name, bytes.subarray(HEADER, end)));
      }
      bytes = bytes.subarray(end + CHECKSUM);
    }
    this.unread = bytes[0] === MAGIC ? bytes : Buffer.alloc(0);
  }
}

function decode(name: MessageName, sent: Buffer): object {
  // The sender leaves out zeros at the end.
  const payload = Buffer.concat([sent], MESSAGES[name][2]);
  const text = (field: string, at: number) => payload.toString("latin1", at, at + TEXT_LENGTHS[field]).split("\0")[0];
  return Object.fromEntries(
    fieldsOf(name).map(({ field, type, offset }) => [
      field,
      type ? payload[`read${type}`](offset) : text(field, offset),
    ]),
  );
}
