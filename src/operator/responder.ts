/**
 * A robot's end of the operator's channel. It obeys a command once, and only if the command is fresh.
 *
 * A command is fresh if it echoes a ticket, which is a recent stamp of this process. That takes a round trip. A stop
 * must not wait for one, and may have only a one-way link. So a stop also counts if its time of day is recent and later
 * than this process began, by this machine's clock or by the last operator's.
 */
import { setImmediate as nextTurn } from "node:timers/promises";
import { Subject } from "rxjs";
import { carryOut, type Handlers, isStop, type Part } from "../model/operator-commands.js";
import type { TraceEvent } from "../protocol/trace.js";
import { ReplayWindow, Stamps } from "../radio/freshness.js";
import { inBursts } from "./bursts.js";
import type { Channel } from "./channel.js";
import { type Answer, type Call, entryFor, type State } from "./messages.js";
import type { TaskAnswer, TaskCall } from "./task-messages.js";

const STOP_MS = 10_000;
const MOST_REMEMBERED = 4096;
const MOST_EVENTS = 20_000;
const EVENTS_PER_ANSWER = 200;
/** For this long after its call, an operator that follows the run is sent new events without asking again. */
const FOLLOWING_MS = 1000;
/** The first event after a lull is sent at once, and those that follow it are gathered for this long. */
const GATHER_MS = 10;

/** The command was understood and cannot be carried out. The message says why, for the operator. */
export class Refused extends Error {}

/** What is wrong with each field of a form, as a sentence. */
export type Faults = Readonly<Record<string, string>>;

/** Refused for what was typed. A page shows each fault at its field. */
export class Invalid extends Refused {
  constructor(
    readonly faults: Faults,
    message = Object.values(faults).join(" "),
  ) {
    super(message);
  }
}

type StateOf<Of extends Part> = Extract<State, { part: Of }>;

export interface TaskService {
  /** Whether it leads, or knows that the run is over. */
  isConcerned(): Promise<boolean>;
  /** Gives nothing unless it leads, and the voters have stored the request in good time. */
  serve(call: TaskCall): Promise<TaskAnswer | undefined>;
}

export interface Endpoint<Of extends Part> {
  readonly part: Of;
  readonly name: string;
  /** Each may throw `Refused`. */
  readonly handlers: Handlers<Of>;
  readonly tasks?: TaskService;
  state(inspect: boolean): StateOf<Of> | Promise<StateOf<Of>>;
}

export class Responder<Of extends Part = Part> {
  private readonly stamps: Stamps;
  private readonly callers = new Map<string, ReplayWindow>();
  private readonly receipts = new Map<string, Promise<Answer["receipt"]>>();
  private readonly events: { readonly event: TraceEvent; readonly atMs: number }[] = [];
  private forgotten = 0;
  private readonly followers = new Map<string, { readonly call: Call; readonly ticket: number }>();
  private readonly news$ = new Subject<void>();
  /** The serial of the latest call that had each command. */
  private readonly repeats = new Map<string, number>();
  /** The last operator's time of day, less this process's steady clock. */
  private operatorOffsetMs: number | undefined;

  constructor(
    private readonly channel: Channel<Answer, Call>,
    private readonly endpoint: Endpoint<Of>,
    private readonly clock = { steadyMs: () => performance.now(), dayMs: () => Date.now() },
  ) {
    this.stamps = new Stamps(clock.steadyMs());
    channel.messages$.subscribe((call) => void this.hear(call));
    this.news$.pipe(inBursts(GATHER_MS)).subscribe(() => this.tellFollowers());
  }

  /** Keeps an event for the operators that follow the run. */
  note(event: TraceEvent): void {
    if (event.kind === "sent" && event.purpose === "link") return;
    if (this.events.push({ event, atMs: this.clock.steadyMs() }) > 2 * MOST_EVENTS) {
      this.forgotten += this.events.splice(0, MOST_EVENTS).length;
    }
    if (this.followers.size > 0 && event.kind !== "sent") this.news$.next();
  }

  private tellFollowers(): void {
    for (const [caller, { call, ticket }] of this.followers) {
      const heldMs = this.clock.steadyMs() - this.stamps.timeMsOf(ticket);
      if (heldMs > FOLLOWING_MS) this.followers.delete(caller);
      else void this.answer(call, { ticket, heldMs });
    }
  }

  private async hear(call: Call): Promise<void> {
    const { caller, serial, have } = call;
    const command = (call.order?.only ?? this.endpoint.part) === this.endpoint.part ? call.order : undefined;
    // A call that a later one has overtaken is out of date.
    const window = this.callers.get(caller) ?? new ReplayWindow(0);
    if (!window.accept(serial)) return;
    remember(this.callers, caller, window);
    const nowMs = this.clock.steadyMs();
    const ticket = this.stamps.next(nowMs);
    const ticketed = this.stamps.isRecent(entryFor(this.stamps.id, call.tickets), nowMs);
    if (ticketed) this.operatorOffsetMs = call.sentMs - nowMs;
    if (call.tasks) return this.hearOfTasks(call, call.tasks, ticket, ticketed);
    if (command && !this.receipts.has(command.id) && (ticketed || this.isRecentStop(call, nowMs))) {
      remember(this.receipts, command.id, this.obey(command));
    }
    if (command && call.receipted?.includes(this.stamps.id)) return;
    if (command) remember(this.repeats, command.id, serial);
    const receipt = await (command && this.receipts.get(command.id));
    // Whatever the command has set going comes before the answer.
    if (command) await nextTurn();
    // A process that has fallen behind answers only the last of the copies that were waiting, and so catches up.
    if (command && this.repeats.get(command.id) !== serial) return;
    if (have && ticketed) remember(this.followers, caller, { call, ticket });
    await this.answer(call, { ticket, receipt });
  }

  private async hearOfTasks(call: Call, request: TaskCall, ticket: number, ticketed: boolean): Promise<void> {
    const service = this.endpoint.tasks;
    if (!(await service?.isConcerned())) return;
    await this.answer(call, { ticket, tasks: ticketed ? await service?.serve(request) : undefined });
  }

  private async answer(
    { caller, serial, inspect, have }: Call,
    more: Pick<Answer, "ticket" | "receipt" | "heldMs" | "tasks">,
  ): Promise<void> {
    const state = await this.endpoint.state(inspect ?? false);
    const story = have && this.story(entryFor(this.stamps.id, have) ?? 0);
    const { name } = this.endpoint;
    this.channel.send({ caller, serial, responder: this.stamps.id, name, state, story, ...more });
  }

  private isRecentStop({ order: command, sentMs }: Call, nowMs: number): boolean {
    if (!command || !isStop(command.verb)) return false;
    const recent = (dayMs: number) =>
      sentMs - dayMs < STOP_MS && dayMs - sentMs < Math.min(STOP_MS, nowMs - this.stamps.startMs);
    return recent(this.clock.dayMs()) || (this.operatorOffsetMs !== undefined && recent(nowMs + this.operatorOffsetMs));
  }

  private async obey({ only: _, ...command }: NonNullable<Call["order"]>): Promise<Answer["receipt"]> {
    try {
      return (await carryOut(this.endpoint.handlers, command)) ? { id: command.id } : undefined;
    } catch (error) {
      if (error instanceof Refused) return { id: command.id, refusal: error.message };
      throw error;
    }
  }

  private story(have: number): Answer["story"] {
    const first = Math.max(have - this.forgotten, 0);
    const nowMs = this.clock.steadyMs();
    const events = this.events
      .slice(first, first + EVENTS_PER_ANSWER)
      .map(({ event, atMs }) => ({ ...event, t: (atMs - nowMs) / 1000 }));
    return { from: this.forgotten + first, events };
  }
}

function remember<Value>(map: Map<string, Value>, key: string, value: Value): void {
  map.delete(key);
  if (map.set(key, value).size > MOST_REMEMBERED) map.delete(map.keys().next().value!);
}
