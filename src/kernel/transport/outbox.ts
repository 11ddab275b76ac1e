/**
 * Repeats what must get through. A letter has a slot, and a newer letter for that slot replaces it, so the outbox is
 * never larger than the number of things that are still owed.
 */
import type { AgentName } from "../../model/mission.js";
import type { Message, MessageOf } from "../../protocol/messages.js";
import type { Purpose } from "../../protocol/trace.js";
import { obtain, type Context } from "../context.js";
import type { Timer } from "../timers.js";
import type { Link } from "./link.js";

/** Repeats at the pace of the link before slowing down. At 50% loss, 1 letter in 4,000 needs more. */
const QUICK_TRIES = 12;
const SLOWEST_MS = 1000;

interface Post {
  /** What it is about, usually a plan. All of a topic's letters can be withdrawn at once. */
  readonly topic: string;
  readonly slot: string;
  /** Posting the same edition again reaches only those who were not on it before. */
  readonly edition?: string | number;
  readonly message: Message;
  /** Of its first sending, if not "plan". */
  readonly purpose?: Purpose;
  /** Called once for each recipient that answers. */
  readonly onAnswer?: (from: AgentName) => void;
}

class Letter {
  readonly answered = new Set<AgentName>();
  tries = 0;
  stale = false;

  constructor(
    readonly post: Post,
    readonly id: number,
    readonly message: Message,
    /** Absent in a request, which goes to whoever leads the mission. */
    readonly waiting: Set<AgentName> | undefined,
    readonly timer: Timer,
  ) {}
}

interface Directory {
  leader(): AgentName | undefined;
  /** Letters to the others wait until they are back. */
  present(agent: AgentName): boolean;
}

const ACKNOWLEDGED: ReadonlySet<Message["type"]> = new Set([
  "view",
  "delta",
  "whistle",
  "report",
  "event",
  "belief",
] as const);

export class Outbox {
  private readonly topics = new Map<string, Map<string, Letter>>();
  private readonly byId = new Map<number, Letter>();

  constructor(
    private readonly context: Context,
    private readonly link: Link,
    private readonly directory: Directory,
    /** A letter has had an answer. */
    private readonly onAnswered: () => void,
  ) {}

  handleAck({ to, incarnation, ids }: MessageOf<"ack">, from: AgentName): void {
    if (to !== this.context.self || incarnation !== this.link.identity.incarnation) return;
    for (const id of ids) {
      this.link.handleAck(id, from);
      this.strike(this.byId.get(id), from);
    }
  }

  /** Repeats the message to each of `to` until it acknowledges, or until `answered` says so. */
  tell(to: readonly AgentName[], post: Post): void {
    const letter = this.letterFor(post, new Set());
    const { waiting, answered } = letter;
    const fresh = to.filter((agent) => !answered.has(agent) && !waiting?.has(agent));
    for (const agent of fresh)
      (agent === this.context.self && ACKNOWLEDGED.has(post.message.type) ? answered : waiting)?.add(agent);
    if (fresh.length === 0) return;
    letter.tries = 0;
    this.transmit(letter, fresh, post.purpose);
  }

  /** Repeats the message to the mission's leader until it is withdrawn. */
  ask(post: Post): void {
    const letter = this.letterFor(post, undefined);
    if (letter.tries === 0 && !letter.timer.armed) this.transmit(letter, this.recipients(letter), post.purpose);
  }

  answered(topic: string, slot: string, from: AgentName): void {
    this.strike(this.topics.get(topic)?.get(slot), from);
  }

  /** Whether anybody who is present has yet to answer. */
  pending(topic: string, slot: string): boolean {
    for (const agent of this.topics.get(topic)?.get(slot)?.waiting ?? [])
      if (this.directory.present(agent)) return true;
    return false;
  }

  withdraw(topic: string, slot?: string): void {
    const letters = this.topics.get(topic);
    if (!letters) return;
    for (const letter of slot === undefined ? [...letters.values()] : [letters.get(slot)]) {
      if (!letter) continue;
      letter.timer.clear();
      letters.delete(letter.post.slot);
      this.byId.delete(letter.id);
    }
    if (letters.size === 0) this.topics.delete(topic);
  }

  withdrawWhere(topic: string, doomed: (slot: string) => boolean): void {
    for (const slot of [...(this.topics.get(topic)?.keys() ?? [])]) if (doomed(slot)) this.withdraw(topic, slot);
  }

  /** Withdraws the topic's letters, except those that `repost` posts again. */
  revise(topic: string, repost: () => void): void {
    const letters = [...(this.topics.get(topic)?.values() ?? [])];
    for (const letter of letters) letter.stale = true;
    repost();
    for (const letter of letters) if (letter.stale && this.byId.has(letter.id)) this.withdraw(topic, letter.post.slot);
  }

  /** The leader or the members have changed, so letters may have somewhere new to go. */
  readdress(): void {
    for (const letter of this.byId.values()) {
      if (letter.waiting && (letter.waiting.size === 0 || letter.tries < QUICK_TRIES) && letter.timer.armed) continue;
      letter.tries = 0;
      this.transmit(letter, this.recipients(letter), "link");
    }
  }

  /** How long to wait after a message's `tries`th sending, when its answer takes `roundTrips`. */
  retryMs(tries: number, roundTrips = 1): number {
    const { quality } = this.link;
    const baseMs = this.link.answerMs(roundTrips);
    const slowing = quality.measured ? Math.max(0, tries - QUICK_TRIES) : tries / 2;
    return Math.min(baseMs * 2 ** slowing, Math.max(baseMs, SLOWEST_MS));
  }

  private letterFor(post: Post, waiting: Set<AgentName> | undefined): Letter {
    const known = this.topics.get(post.topic)?.get(post.slot);
    if (known && known.post.edition === post.edition) return Object.assign(known, { stale: false });
    this.withdraw(post.topic, post.slot);
    const id = this.link.nextId();
    const message = ACKNOWLEDGED.has(post.message.type) ? { id, ...post.message } : post.message;
    const timer = this.context.timers.create(() => this.transmit(letter, this.recipients(letter), "link"));
    const letter: Letter = new Letter(post, id, message, waiting, timer);
    obtain(this.topics, post.topic, () => new Map()).set(post.slot, letter);
    this.byId.set(id, letter);
    return letter;
  }

  private recipients({ waiting }: Letter): AgentName[] {
    if (waiting) return [...waiting].filter((agent) => this.directory.present(agent));
    const leader = this.directory.leader();
    return leader === undefined ? [] : [leader];
  }

  private transmit(letter: Letter, to: readonly AgentName[], purpose: Purpose = "plan"): void {
    const present = letter.waiting ? to.filter((agent) => this.directory.present(agent)) : to;
    if (present.length === 0) return;
    this.link.send(present, letter.message, purpose, `${letter.post.topic} ${letter.post.slot}`);
    if (letter.waiting?.size === 0) return;
    letter.timer.by(this.context.nowMs + this.retryMs(letter.tries++, letter.waiting ? 1 : 2));
  }

  private strike(letter: Letter | undefined, from: AgentName): void {
    if (!letter?.waiting?.delete(from)) return;
    letter.answered.add(from);
    if (letter.waiting.size === 0) letter.timer.clear();
    letter.post.onAnswer?.(from);
    this.onAnswered();
  }
}
