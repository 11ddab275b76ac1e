/**
 * Tells one sender's new packets from recordings, with nothing on disk and no agreement on the time of day.
 *
 * A life of the sender counts only once it has answered a random challenge, which no recording can. The answer's stamp
 * also says where the sender's clock stood after the challenge left. Counting back from there gives the earliest stamp
 * that cannot have been accepted before, by this process or an earlier one. So the packets that led to the challenge
 * are held and then delivered, and first contact costs a round trip but loses nothing.
 */
import { randomBytes } from "node:crypto";
import type { Envelope } from "./seal.js";

/** The rates of two clocks agree to within 1%. */
const SLOWEST_RATE = 0.99;
const CHALLENGE_EVERY_MS = 50;
/** An answer later than this, or a held packet older, is stale. */
const STALE_MS = 5000;
const MOST_HELD = 64;
/** A packet that this many later ones have overtaken is dropped. */
const WINDOW = 256;

interface Challenge {
  readonly nonce: Buffer;
  readonly firstMs: number;
  lastMs: number;
  readonly held: Envelope[];
}

export class Freshness {
  private life: number | undefined;
  private floorUs = 0;
  private readonly seenUs = new Set<number>();
  private challenge: Challenge | undefined;

  /** `acceptedMs` is the last time at which a packet of this sender may have been accepted: at first, our own start. */
  constructor(private acceptedMs: number) {}

  trusts(envelope: Envelope): boolean {
    return envelope.life === this.life;
  }

  /** Whether to deliver a packet. Says yes at most once for each. */
  accept(envelope: Envelope, nowMs: number): boolean {
    const { stampUs } = envelope;
    if (!this.trusts(envelope) || stampUs <= this.floorUs || this.seenUs.has(stampUs)) return false;
    this.seenUs.add(stampUs);
    for (const oldestUs of this.seenUs) {
      if (this.seenUs.size <= WINDOW) break;
      this.seenUs.delete(oldestUs);
      this.floorUs = Math.max(this.floorUs, oldestUs);
    }
    this.acceptedMs = nowMs;
    return true;
  }

  /** Holds a packet of an untrusted life. Gives the nonce to challenge the sender with, unless one has just gone. */
  doubt(envelope: Envelope, nowMs: number): Buffer | undefined {
    const challenge = (this.challenge = this.openChallenge(nowMs) ?? {
      nonce: randomBytes(12),
      firstMs: nowMs,
      lastMs: -Infinity,
      held: [],
    });
    if (envelope.kind === "data" && challenge.held.push(envelope) > MOST_HELD) challenge.held.shift();
    if (nowMs - challenge.lastMs < CHALLENGE_EVERY_MS) return undefined;
    challenge.lastMs = nowMs;
    return challenge.nonce;
  }

  /** Takes an answer to a challenge, and gives back the packets that were held for it, each still to be accepted. */
  prove(proof: Envelope, nowMs: number): Envelope[] {
    const challenge = this.openChallenge(nowMs);
    if (!challenge?.nonce.equals(proof.payload)) return [];
    this.challenge = undefined;
    if (!this.trusts(proof)) {
      const safeMs = Math.min(Math.max(challenge.firstMs - this.acceptedMs, 0) * SLOWEST_RATE, STALE_MS);
      this.life = proof.life;
      this.floorUs = proof.stampUs - safeMs * 1000;
      this.seenUs.clear();
    }
    return challenge.held;
  }

  private openChallenge(nowMs: number): Challenge | undefined {
    return this.challenge && nowMs - this.challenge.firstMs < STALE_MS ? this.challenge : undefined;
  }
}
