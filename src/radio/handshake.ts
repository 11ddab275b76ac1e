/**
 * Comes to trust one teammate, whose packets have no room for an echo.
 *
 * An incarnation of the sender counts only once it has echoed a challenge. The echo's stamp also says where the
 * sender's clock stood after the challenge left. Counting back from there gives the earliest stamp that cannot have
 * been accepted before, by this process or an earlier one. So the packets that led to the challenge are held and then
 * delivered, and first contact costs a round trip but loses nothing.
 */
import { ReplayWindow, STALE_MS, type Stamps } from "./freshness.js";
import type { Envelope } from "./seal.js";

/** The rates of two clocks agree to within 1%. */
const SLOWEST_RATE = 0.99;
const CHALLENGE_EVERY_MS = 50;
const MOST_HELD = 64;
const WINDOW = 256;

interface Challenge {
  readonly stampUs: number;
  lastMs: number;
  readonly held: Envelope[];
}

export class Handshake {
  private trusted: { readonly incarnation: string; readonly window: ReplayWindow } | undefined;
  private challenge: Challenge | undefined;
  /** The last time at which a packet of this sender may have been accepted: at first, our own start. */
  private acceptedMs: number;

  constructor(private readonly stamps: Stamps) {
    this.acceptedMs = stamps.startMs;
  }

  trusts(envelope: Envelope): boolean {
    return envelope.incarnation === this.trusted?.incarnation;
  }

  /** Whether to deliver a packet. */
  accept(envelope: Envelope, nowMs: number): boolean {
    if (!this.trusts(envelope) || !this.trusted!.window.accept(envelope.stampUs)) return false;
    this.acceptedMs = nowMs;
    return true;
  }

  /** Holds a packet of an untrusted incarnation. Gives what to challenge the sender with, unless that has just gone. */
  doubt(envelope: Envelope, nowMs: number): Buffer | undefined {
    const challenge = this.openChallenge(nowMs) ?? { stampUs: this.stamps.next(nowMs), lastMs: -Infinity, held: [] };
    this.challenge = challenge;
    if (envelope.kind === "data" && challenge.held.push(envelope) > MOST_HELD) challenge.held.shift();
    if (nowMs - challenge.lastMs < CHALLENGE_EVERY_MS) return undefined;
    challenge.lastMs = nowMs;
    return this.nonceOf(challenge);
  }

  /** Takes an echo of a challenge, and gives back the packets that were held for it, each still to be accepted. */
  prove(proof: Envelope, nowMs: number): Envelope[] {
    const challenge = this.openChallenge(nowMs);
    if (!challenge || !this.nonceOf(challenge).equals(proof.payload)) return [];
    this.challenge = undefined;
    if (!this.trusts(proof)) {
      const quietMs = Math.max(this.stamps.timeMsOf(challenge.stampUs) - this.acceptedMs, 0);
      const floorUs = proof.stampUs - Math.min(quietMs * SLOWEST_RATE, STALE_MS) * 1000;
      this.trusted = { incarnation: proof.incarnation, window: new ReplayWindow(WINDOW, floorUs) };
    }
    return challenge.held;
  }

  private nonceOf({ stampUs }: Challenge): Buffer {
    return Buffer.from(this.stamps.id + stampUs.toString(16).padStart(12, "0"), "hex");
  }

  private openChallenge(nowMs: number): Challenge | undefined {
    return this.stamps.isRecent(this.challenge?.stampUs, nowMs) ? this.challenge : undefined;
  }
}
