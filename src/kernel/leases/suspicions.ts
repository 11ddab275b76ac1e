/**
 * The neighbours that this agent has stopped granting leases to. The leader may give a robot up on this report, so it
 * is written down, and grants begin again only once the leader has noted that the report is withdrawn.
 */
import type { AgentName } from "../../model/mission.js";
import type { MessageOf } from "../../protocol/messages.js";
import type { Election } from "../consensus/election.js";
import type { Views } from "../consensus/views.js";
import type { Context } from "../context.js";
import type { EntryOf } from "../journal.js";
import type { Timer } from "../timers.js";
import type { Link } from "../transport/link.js";
import type { Outbox } from "../transport/outbox.js";

type Suspect = EntryOf<"severed">["peers"][number];

export class Suspicions {
  private peers: readonly Suspect[];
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
  }

  /** Gives the neighbours that may be granted leases again. */
  handleNoted({ term, serial, team }: MessageOf<"noted">): AgentName[] {
    if (term !== this.election.term || serial !== this.serial || team > this.views.roster.version) return [];
    this.timer.clear();
    const back = this.peers.filter((peer) => peer.back);
    if (back.length === 0) return [];
    this.peers = this.peers.filter((peer) => !peer.back);
    this.context.write({ kind: "severed", serial, peers: [...this.peers] });
    return back.map(({ agent }) => agent);
  }

  onRosterChanged(): void {
    const { roster } = this.views;
    const neighbours = this.peers.length > 0 ? roster.neighbours(this.context.self) : [];
    const kept = this.peers.filter(({ agent, seat }) => neighbours.includes(agent) && roster.joinEpoch(agent) === seat);
    if (kept.length < this.peers.length) this.change(kept);
    this.restate();
  }

  /** Undefined while this agent still grants to it. */
  status(agent: AgentName): "silent" | "back" | undefined {
    const peer = this.peers.find((each) => each.agent === agent);
    return peer && (peer.back ? "back" : "silent");
  }

  mark(peer: Suspect): void {
    this.change([...this.peers.filter(({ agent }) => agent !== peer.agent), peer]);
  }

  private change(peers: Suspect[]): void {
    this.peers = peers;
    this.context.write({ kind: "severed", serial: ++this.serial, peers });
    this.tries = 0;
    this.context.soon(this.state);
  }

  /** A new leader, or one with a new ring, has yet to hear them. */
  restate(): void {
    this.tries = 0;
    if (this.peers.length > 0) this.context.soon(this.state);
  }

  private readonly state = (): void => {
    const { election, serial } = this;
    const { roster } = this.views;
    const silent = this.peers.filter(({ back }) => !back).map(({ agent, seat, ring }) => ({ agent, seat, ring }));
    // A report of a silent leader is for those who can replace it, and a candidate should have it by the time it wins.
    const to = new Set(silent.some(({ agent }) => agent === election.lastLeader) ? roster.voters : []);
    to.add(election.leader ?? election.votedFor ?? election.lastLeader);
    this.link.send([...to], { type: "suspicions", term: election.term, serial, team: roster.version, silent }, "link");
    this.timer.set(this.context.nowMs + this.outbox.retryMs(this.tries++));
  };
}
