/**
 * The neighbours that this agent has stopped granting leases to. The leader may give a robot up on this word, so it
 * is written down, and grants begin again only once the leader has noted that the word is withdrawn.
 */
import type { AgentName } from "../../language/model.js";
import { Signal, type Context } from "../context.js";
import type { EntryOf } from "../journal.js";
import type { Link } from "../transport/link.js";
import type { Outbox } from "../transport/outbox.js";
import type { Timer } from "../timers.js";
import type { Election } from "../consensus/election.js";
import type { Views } from "../consensus/views.js";

type Severed = EntryOf<"severed">["peers"][number];

export class Suspicions {
  readonly pardoned = new Signal<[AgentName]>();
  private peers: readonly Severed[];
  private serial: number;
  private tries = 0;
  private readonly timer: Timer;

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly outbox: Outbox,
    private readonly views: Views,
    private readonly election: Election,
  ) {
    const last = context.recall("severed").at(-1);
    this.peers = last?.peers ?? [];
    this.serial = last?.serial ?? 0;
    this.timer = context.timers.create(() => this.state());
    this.restate();
    election.changed.listen(() => this.restate());
    views.rosterChanged.listen(() => {
      const { roster } = views;
      const neighbours = this.peers.length > 0 ? roster.neighbours(context.self) : [];
      const kept = this.peers.filter(({ agent, seat }) => neighbours.includes(agent) && roster.seat(agent) === seat);
      if (kept.length < this.peers.length) this.change(kept);
      this.restate();
    });
    link.on("noted", ({ term, serial, team }) => {
      if (term !== election.term || serial !== this.serial || team > views.roster.version) return;
      this.timer.clear();
      const back = this.peers.filter((peer) => peer.back);
      if (back.length === 0) return;
      this.peers = this.peers.filter((peer) => !peer.back);
      context.write({ kind: "severed", serial, peers: [...this.peers] });
      for (const { agent } of back) this.pardoned.emit(agent);
    });
  }

  /** Undefined while this agent still grants to it. */
  standing(agent: AgentName): "silent" | "back" | undefined {
    const peer = this.peers.find((each) => each.agent === agent);
    return peer && (peer.back ? "back" : "silent");
  }

  mark(peer: Severed): void {
    this.change([...this.peers.filter(({ agent }) => agent !== peer.agent), peer]);
  }

  private change(peers: Severed[]): void {
    this.peers = peers;
    this.context.write({ kind: "severed", serial: ++this.serial, peers });
    this.tries = 0;
    this.context.soon(this.state);
  }

  private restate(): void {
    this.tries = 0;
    if (this.peers.length > 0) this.context.soon(this.state);
  }

  private readonly state = (): void => {
    const { election, serial } = this;
    const { roster } = this.views;
    const silent = this.peers.filter(({ back }) => !back).map(({ agent, seat, ring }) => ({ agent, seat, ring }));
    // Word of a silent leader is for those who can replace it, and a candidate should have it by the time it wins.
    const to = new Set(silent.some(({ agent }) => agent === election.lastLeader) ? roster.voters : []);
    to.add(election.leader ?? election.votedFor ?? election.lastLeader);
    this.link.send([...to], { type: "suspicions", term: election.term, serial, team: roster.version, silent }, "link");
    this.timer.set(this.context.nowMs + this.outbox.retryMs(this.tries++));
  };
}
