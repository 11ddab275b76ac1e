/**
 * A kernel's steps in a bag. Nearly all are heartbeats, which hold little but times and packets. So those go in two flat
 * columns, and the packer, which costs a sleeping agent more for each value than anything else here, sees only the rest.
 */
import type { Effect, Input } from "../kernel/io.js";
import { packer } from "../protocol/packet.js";

export interface TimedStep {
  /** On the bag's clock. */
  readonly timeUs: number;
  /** On the agent's. */
  readonly nowMs: number;
  readonly input: Input;
  readonly effects: readonly Effect[];
}

/** KernelLog.msg describes them. */
type Columns = [numbers: Uint8Array, packets: Uint8Array, rest: unknown[]];
type Send = Extract<Effect, { kind: "send" }>;

/** What stands for an input or an effect among the numbers. A packet is its length. */
const [WAKE, LEASE, OTHER] = [-1, -2, -3];

export function packSteps(steps: readonly TimedStep[], stampUs: number): Uint8Array {
  const numbers: number[] = [];
  const packets: Uint8Array[] = [];
  const rest: unknown[] = [];
  for (let step = 0; step < steps.length; step++) {
    const { timeUs, nowMs, input, effects } = steps[step]!;
    const code = input.kind === "packet" ? input.bytes.length : input.kind === "wake" ? WAKE : OTHER;
    numbers.push(stampUs - timeUs, nowMs, code, effects.length);
    if (input.kind === "packet") packets.push(input.bytes);
    else if (code === OTHER) rest.push(input);
    for (let index = 0; index < effects.length; index++) {
      const effect = effects[index]!;
      if (effect.kind === "wake") numbers.push(WAKE, effect.atMs);
      else if (effect.kind === "lease") numbers.push(LEASE, effect.untilMs);
      else if (effect.kind === "send") {
        numbers.push(effect.bytes.length);
        packets.push(effect.bytes);
        rest.push(effect.to, effect.purpose);
      } else {
        numbers.push(OTHER);
        rest.push(effect);
      }
    }
  }
  const columns: Columns = [new Uint8Array(new Float64Array(numbers).buffer), Buffer.concat(packets), rest];
  return packer.pack(columns);
}

export function unpackSteps(bytes: Uint8Array, stampUs: number): TimedStep[] {
  const [numberBytes, packets, rest] = packer.unpack(bytes) as Columns;
  const numbers = new Float64Array(new Uint8Array(numberBytes).buffer);
  let [numberAt, packetAt, restAt] = [0, 0, 0];
  const present = <Item>(item: Item | undefined): Item => {
    if (item === undefined || packetAt > packets.length) throw new RangeError("it ends within a step");
    return item;
  };
  const number = () => present(numbers[numberAt++]);
  const packet = (length: number) => present(packets.subarray(packetAt, (packetAt += length)));
  const other = <Item>() => present(rest[restAt++] as Item);

  const input = (code: number): Input =>
    code === OTHER ? other() : code === WAKE ? { kind: "wake" } : { kind: "packet", bytes: packet(code) };
  const effect = (code: number): Effect => {
    if (code === WAKE) return { kind: "wake", atMs: number() };
    if (code === LEASE) return { kind: "lease", untilMs: number() };
    if (code === OTHER) return other();
    return { kind: "send", to: other<Send["to"]>(), bytes: packet(code), purpose: other<Send["purpose"]>() };
  };

  const steps: TimedStep[] = [];
  while (numberAt < numbers.length) {
    const step = { timeUs: stampUs - number(), nowMs: number(), input: input(number()), effects: [] as Effect[] };
    for (let left = number(); left > 0; left--) step.effects.push(effect(number()));
    steps.push(step);
  }
  return steps;
}
