/**
 * A kernel's steps in a bag. Nearly all are heartbeats, so the kinds that those use go without their fields' names,
 * which are most of the cost of packing them. Every other kind is stored as it is.
 */
import type { Effect, Input } from "../kernel/io.js";
import { packer } from "../protocol/packet.js";

type Send = Extract<Effect, { kind: "send" }>;
/** A packet is its bytes, and a wake-up is null. */
type StoredInput = Input | Uint8Array | null;
/** A request to be woken is its time, and a lease is its end in a list. */
type StoredEffect = Effect | number | [untilMs: number] | [Send["to"], Send["bytes"], Send["purpose"]];

type StoredStep = [beforeStampUs: number, nowMs: number, input: StoredInput, effects: StoredEffect[]];

export interface TimedStep {
  /** On the bag's clock. */
  readonly timeUs: number;
  /** On the agent's. */
  readonly nowMs: number;
  readonly input: Input;
  readonly effects: readonly Effect[];
}

export function packSteps(steps: readonly TimedStep[], stampUs: number): Uint8Array {
  return packer.pack(
    steps.map(({ timeUs, nowMs, input, effects }): StoredStep => [
      stampUs - timeUs,
      nowMs,
      storeInput(input),
      effects.map(storeEffect),
    ]),
  );
}

export function unpackSteps(bytes: Uint8Array, stampUs: number): TimedStep[] {
  return (packer.unpack(bytes) as StoredStep[]).map(([beforeUs, nowMs, input, effects]) => ({
    timeUs: stampUs - beforeUs,
    nowMs,
    input: inputOf(input),
    effects: effects.map(effectOf),
  }));
}

function storeInput(input: Input): StoredInput {
  return input.kind === "packet" ? input.bytes : input.kind === "wake" ? null : input;
}

export function storeEffect(effect: Effect): StoredEffect {
  switch (effect.kind) {
    case "send":
      return [effect.to, effect.bytes, effect.purpose];
    case "wake":
      return effect.atMs;
    case "lease":
      return [effect.untilMs];
    default:
      return effect;
  }
}

function inputOf(stored: StoredInput): Input {
  return stored instanceof Uint8Array ? { kind: "packet", bytes: stored } : (stored ?? { kind: "wake" });
}

function effectOf(stored: StoredEffect): Effect {
  if (!Array.isArray(stored)) return typeof stored === "number" ? { kind: "wake", atMs: stored } : stored;
  if (stored.length === 1) return { kind: "lease", untilMs: stored[0] };
  return { kind: "send", to: stored[0], bytes: stored[1], purpose: stored[2] };
}
