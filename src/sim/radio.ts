/** The simulated radio: delay, jitter, loss, repeats, range, bandwidth, relays, and links that are cut. */
import type { AgentName } from "../model/mission.js";
import type { Fault, RadioModel } from "../model/scenario.js";
import { routesFrom, type Hop } from "./mesh.js";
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
  /** Undefined for an agent with no vehicle, which is in range of everybody. */
  distanceM?(a: AgentName, b: AgentName): number | undefined;
  /** The radios that pass packets on in a mesh: those of the vehicles that are switched on. */
  relays(): readonly AgentName[];
  receive(agent: AgentName, bytes: Uint8Array): void;
}

export class SimulatedRadio {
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
    if (!this.model.mesh) return this.transmit(from, to, bytes, (agent) => this.surroundings.receive(agent, bytes));
    this.relay(this.routes(from, to), new Set(to), bytes);
  }

  /** Whether any link is cut. */
  get jammed(): boolean {
    return this.outages.size > 0;
  }

  /** How long a vehicle's claim takes to reach another, or nothing if it is lost. */
  claimDelayMs(from: AgentName, to: AgentName): number | undefined {
    const { delayMs, jitterMs, loss, mesh } = this.model;
    const { randomForClaims: random } = this.surroundings;
    let hops = this.reaches(from, to, true) ? 1 : 0;
    if (hops === 0 && mesh) for (let hop = this.routes(from, [to], true).next[0]; hop; hop = hop.next[0]) hops++;
    if (hops === 0) return undefined;
    let totalMs = 0;
    for (; hops > 0; hops--) {
      if (loss > 0 && random() < loss) return undefined;
      totalMs += delayMs + (jitterMs > 0 ? random() * jitterMs : 0);
    }
    // In whole tens of milliseconds, so that those who hear one claim share few instants.
    return Math.max(LEAST_CLAIM_DELAY_MS, jitterMs > 0 ? 10 * Math.round(totalMs / 10) : totalMs);
  }

  private routes(from: AgentName, to: readonly AgentName[], claims = false): Hop {
    const linked = (a: AgentName, b: AgentName): boolean => this.reaches(a, b, claims);
    return routesFrom(from, to, () => this.surroundings.relays(), linked);
  }

  /** Each radio on the way sends the packet once, for all who are beyond it, and passes on only its first copy. */
  private relay({ agent: from, next }: Hop, to: ReadonlySet<AgentName>, bytes: Uint8Array): void {
    const onward = new Map(next.map((hop) => [hop.agent, hop]));
    this.transmit(from, [...onward.keys()], bytes, (agent) => {
      const hop = onward.get(agent);
      onward.delete(agent);
      if (hop?.next.length) this.relay(hop, to, bytes);
      if (to.has(agent)) this.surroundings.receive(agent, bytes);
    });
  }

  /** One radio's sending, to those in its range. */
  private transmit(from: AgentName, to: readonly AgentName[], bytes: Uint8Array, hear: (by: AgentName) => void): void {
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
        if (jitterMs > 0) this.deliver(leavesMs + delayMs + surroundings.random() * jitterMs, [agent], hear);
        else if (hearers) hearers.push(agent);
        else this.deliver(leavesMs + delayMs, (hearers = [agent]), hear);
      }
    }
  }

  private deliver(atMs: number, hearers: readonly AgentName[], hear: (by: AgentName) => void): void {
    this.schedule.add(atMs, () => {
      for (const agent of hearers) hear(agent);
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
