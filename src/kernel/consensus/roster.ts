/** Who is in the team, as one team record says: the ring that watches for losses, and the voters. */
import type { AgentName, Mission } from "../../model/mission.js";
import type { VoterConfig, TeamRecord } from "../../protocol/records.js";
import { CLOCK_MARGIN, compareNames, obtain } from "../context.js";
import type { Timing } from "../io.js";
import { recipeIndexOf } from "../recipe-index.js";

const TEAM_LEASE_MS = 5000;
const SHORTEST_SYNC_MS = 160_000;
/** The leader and two on each side of it vote, so that its neighbours' heartbeats alone give it a majority. */
const VOTERS_EACH_SIDE = 2;

interface RingOrder {
  readonly agents: readonly AgentName[];
  readonly places: ReadonlyMap<AgentName, number>;
}

const ringOrders = new WeakMap<Mission, RingOrder>();
const initials = new WeakMap<Mission, Map<number, Roster>>();

const ringOrderOf = (agents: readonly AgentName[]): RingOrder => ({
  agents,
  places: new Map(agents.map((agent, place) => [agent, place])),
});

/** How often each agent measures the leader's clock afresh. The leader hears no more than one a second. */
export const syncPeriodMs = (mission: Mission): number =>
  Math.max(SHORTEST_SYNC_MS, 1150 * recipeIndexOf(mission).founders.length);

/** Allows for a slow link, and for the clocks' drift over a longer period between measurements. */
export function teamLeaseMs(mission: Mission, timing: Timing, roundTripMs: number): number {
  const extraMs = 3 * roundTripMs + (syncPeriodMs(mission) - SHORTEST_SYNC_MS) * (CLOCK_MARGIN - 1);
  return TEAM_LEASE_MS + Math.ceil(timing.blackoutMs) + 1000 * Math.round(extraMs / 1000);
}

export class Roster {
  readonly voters: readonly AgentName[];
  private readonly order: RingOrder;
  private readonly absent: ReadonlySet<AgentName>;
  private readonly joinEpochs: ReadonlyMap<AgentName, number>;
  private readonly rings: ReadonlyMap<AgentName, number>;
  private present: readonly AgentName[] | undefined;
  private config: VoterConfig | undefined;

  constructor(
    private readonly mission: Mission,
    readonly record: TeamRecord,
  ) {
    const founding = obtain(ringOrders, mission, () =>
      ringOrderOf(recipeIndexOf(mission).founders.map(({ name }) => name)),
    );
    // Recruits come last, so that nobody's place ever changes.
    this.order = record.recruits ? ringOrderOf([...founding.agents, ...record.recruits]) : founding;
    this.absent = new Set(record.absent.map(({ agent }) => agent));
    this.joinEpochs = new Map(record.seats);
    this.rings = new Map(record.rings);
    this.voters = [...new Set(record.councils.flatMap(({ voters }) => voters))];
  }

  /** The team that every agent assumes until it is told otherwise. */
  static initial(mission: Mission, timing: Timing): Roster {
    const leaseMs = teamLeaseMs(mission, timing, 0);
    const byLease = obtain(initials, mission, () => new Map());
    return obtain(byLease, leaseMs, () => Roster.founding(mission, leaseMs));
  }

  private static founding(mission: Mission, leaseMs: number): Roster {
    const record: TeamRecord = {
      kind: "team",
      version: 0,
      run: 0,
      absent: [],
      seats: [],
      rings: [],
      councils: [],
      leaseMs,
      orders: [],
    };
    return new Roster(mission, { ...record, councils: [new Roster(mission, record).votersAround(mission.leader)] });
  }

  get version(): number {
    return this.record.version;
  }

  /** Every agent of the mission and every recruit, present or not, in ring order. */
  get everyone(): readonly AgentName[] {
    return this.order.agents;
  }

  get members(): readonly AgentName[] {
    return (this.present ??= this.absent.size === 0 ? this.everyone : this.everyone.filter((agent) => this.has(agent)));
  }

  has(agent: AgentName): boolean {
    return !this.absent.has(agent) && this.order.places.has(agent);
  }

  place(agent: AgentName): number {
    return this.order.places.get(agent) ?? 0;
  }

  joinEpoch(agent: AgentName): number | undefined {
    return this.has(agent) ? (this.joinEpochs.get(agent) ?? 0) : undefined;
  }

  /** The version since which the agent has had the neighbours that it has now. */
  ringSince(agent: AgentName): number {
    return this.rings.get(agent) ?? 0;
  }

  /** The nearest members on each side. Fewer in a small team. */
  neighbours(agent: AgentName, eachSide = 1): AgentName[] {
    const { agents } = this.order;
    const found = new Set<AgentName>();
    for (const direction of [1, -1]) {
      let wanted = eachSide;
      for (let distance = 1; distance < agents.length && wanted > 0; distance++) {
        const other = agents[(this.place(agent) + direction * distance + agents.length) % agents.length];
        if (other === undefined || this.absent.has(other)) continue;
        found.add(other);
        wanted--;
      }
    }
    return [...found];
  }

  votersAround(leader: AgentName): VoterConfig {
    // The leader asks after every commit.
    if (this.config?.anchor === leader) return this.config;
    const voters = [leader, ...this.neighbours(leader, VOTERS_EACH_SIDE)].sort(compareNames);
    return (this.config = { voters, anchor: leader });
  }

  without(agent: AgentName, because: string, version: number): TeamRecord {
    const absent = [...this.record.absent, { agent, because }];
    return { ...this.record, absent, rings: this.withNewNeighbours(this.neighbours(agent), version) };
  }

  /** Whether it has ever been in the team. */
  knows(agent: AgentName): boolean {
    return this.order.places.has(agent);
  }

  shutsOut(agent: AgentName): boolean {
    return this.record.closed === true && !this.knows(agent);
  }

  with(agent: AgentName, version: number): TeamRecord {
    if (!this.knows(agent)) {
      const recruits = [...(this.record.recruits ?? []), agent];
      return new Roster(this.mission, { ...this.record, recruits }).with(agent, version);
    }
    return {
      ...this.record,
      absent: this.record.absent.filter((each) => each.agent !== agent),
      seats: [...new Map(this.joinEpochs).set(agent, version)],
      rings: this.withNewNeighbours([agent, ...this.neighbours(agent)], version),
    };
  }

  private withNewNeighbours(agents: readonly AgentName[], version: number): [AgentName, number][] {
    const rings = new Map(this.rings);
    for (const agent of agents) rings.set(agent, version);
    return [...rings];
  }
}
