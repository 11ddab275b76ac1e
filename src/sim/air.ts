/** The simulated radio: delay, jitter, loss, repeats, range, bandwidth, and links that are cut. */
import type { AgentName } from "../language/model.js";
import type { Fault, RadioModel } from "../language/scenario-model.js";
import type { Schedule } from "./schedule.js";

/** A transmitter drops what it could not get on the air within this time. */
const LONGEST_QUEUE_MS = 2000;
const LEAST_CLAIM_DELAY_MS = 20;

export type Outage = Extract<Fault, { kind: "cut" | "mute" | "deaf" | "blackout" | "lost_claims" }>;

export interface Surroundings {
  /** Uniform in [0, 1). */
  random(): number;
  /** The same, for vehicles' claims alone, so that they do not change which of the team's packets are lost. */
  randomForClaims(): number;
  distanceM?(a: AgentName, b: AgentName): number;
  receive(agent: AgentName, bytes: Uint8Array): void;
}

export class Air {
  private readonly outages = new Map<Outage, ReadonlySet<AgentName>>();
  private readonly freeMs = new Map<AgentName, number>();

  constructor(
    private readonly schedule: Schedule,
    private readonly model: RadioModel,
    private readonly surroundings: Surroundings,
  ) {}

  begin(outage: Outage): void {
    this.outages.set(outage, new Set(outage.kind === "blackout" ? [] : outage.agents));
  }

  heal(outage: Outage): void {
    this.outages.delete(outage);
  }

  send(from: AgentName, to: readonly AgentName[], bytes: Uint8Array): void {
    const { schedule, surroundings } = this;
    const { delayMs, jitterMs, loss, duplicate, bytesPerSecond } = this.model;
    let leavesMs = schedule.nowMs;
    if (bytesPerSecond !== undefined) {
      const startMs = Math.max(leavesMs, this.freeMs.get(from) ?? 0);
      if (startMs > leavesMs + LONGEST_QUEUE_MS) return;
      this.freeMs.set(from, (leavesMs = startMs + (1000 * bytes.length) / bytesPerSecond));
    }
    // One task for all who hear it at the same moment, rather than one each.
    let hearers: AgentName[] | undefined;
    for (const agent of to) {
      if (!this.reaches(from, agent)) continue;
      for (let copies = duplicate > 0 && surroundings.random() < duplicate ? 2 : 1; copies > 0; copies--) {
        if (loss > 0 && surroundings.random() < loss) continue;
        if (jitterMs > 0) this.deliver(leavesMs + delayMs + surroundings.random() * jitterMs, [agent], bytes);
        else if (hearers) hearers.push(agent);
        else this.deliver(leavesMs + delayMs, (hearers = [agent]), bytes);
      }
    }
  }

  /** Whether any link is cut. */
  get jammed(): boolean {
    return this.outages.size > 0;
  }

  /** How long a vehicle's claim takes to reach another, or nothing if it is lost. */
  claimDelayMs(from: AgentName, to: AgentName): number | undefined {
    const { delayMs, jitterMs, loss } = this.model;
    const { randomForClaims: random } = this.surroundings;
    if (!this.reaches(from, to, true) || (loss > 0 && random() < loss)) return undefined;
    // In whole tens of milliseconds, so that those who hear one claim share few instants.
    return Math.max(
      LEAST_CLAIM_DELAY_MS,
      jitterMs > 0 ? 10 * Math.round((delayMs + random() * jitterMs) / 10) : delayMs,
    );
  }

  private deliver(atMs: number, hearers: readonly AgentName[], bytes: Uint8Array): void {
    this.schedule.add(atMs, () => {
      for (const agent of hearers) this.surroundings.receive(agent, bytes);
    });
  }

  private reaches(from: AgentName, to: AgentName, claims = false): boolean {
    if (this.outages.size > 0) {
      for (const [{ kind }, agents] of this.outages) {
        if (kind === "lost_claims" && !claims) continue;
        const [sending, hearing] = [agents.has(from), agents.has(to)];
        if (
          kind === "blackout" ||
          (sending !== hearing && (kind === "cut" || kind === "lost_claims" || sending === (kind === "mute")))
        )
          return false;
      }
    }
    const { rangeM } = this.model;
    return rangeM === undefined || (this.surroundings.distanceM?.(from, to) ?? 0) <= rangeM;
  }
}
