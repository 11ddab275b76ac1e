/** A live team, as an operator's link to it tells it. */
import type { Subscription } from "rxjs";
import type { Fleet } from "../model/fleet.js";
import type { AgentName, Mission } from "../model/mission.js";
import { listOf } from "../model/names.js";
import { isStop } from "../model/operator-commands.js";
import { inBursts } from "../operator/bursts.js";
import type { Heard } from "../operator/caller.js";
import type { Control } from "../operator/control.js";
import { type Outcome, requireComplete } from "../operator/outcome.js";
import { assign, proposalOf, propose } from "../operator/planning.js";
import { Refused } from "../operator/responder.js";
import { isBusy, type Robot } from "../operator/roll-call.js";
import { editionOf } from "../operator/team.js";
import { type News, showsOrder, watch } from "../operator/watch.js";
import type { TraceEvent } from "../protocol/trace.js";
import type { Command } from "../views/commands.js";
import type { Run } from "../views/feed.js";
import { EventStore } from "./event-store.js";
import { preflights } from "./preflight.js";
import type { Source } from "./source.js";
import { askTeam } from "./tasks.js";

const STALE_MS = 1500;
/** A page draws no more often than this. */
const FRAME_MS = 16;
const UNDER_WAY = new Set(["running", "paused"]);
const BEFORE_START = new Set(["inactive", "waiting"]);
const BETWEEN_RUNS = "The team is waiting for its next run. What you see is the last one.";

export class LiveSource implements Source {
  private readonly store: EventStore;
  readonly updates$;
  private readonly edition: string;
  private readonly subscription: Subscription;
  private stage: Run["stage"] = "ready";
  /** What a team that has ended one run says while it waits for the next. The last is shown until that begins. */
  private prelude: TraceEvent[] | undefined;
  /** When this run's order was given, on the watch's clock. */
  private orderT = 0;
  private t = 0;
  private warning: string | undefined;
  /** When each robot's agent and guard had both last answered. */
  private readonly heardMs = new Map<AgentName, number>();
  /** The answers that have already given a sample. */
  private sampled = new WeakSet<Heard>();
  /** The route that each vehicle's samples last gave, as JSON. */
  private readonly routes = new Map<AgentName, string>();
  private preflight: Run["preflight"];
  private commands = 0;
  private proposal: Run["proposal"];
  private lost: readonly AgentName[] = [];

  constructor(
    private readonly control: Control,
    private readonly mission: Mission,
    private readonly fleet: Fleet,
  ) {
    this.store = new EventStore(mission, fleet, () => this.run());
    this.updates$ = this.store.updates$;
    this.edition = editionOf(mission, control.team.fleet);
    this.subscription = watch(control.caller, control.team, inBursts(FRAME_MS)).subscribe((news) => this.take(news));
    const checks$ = preflights(control, mission, () => this.stage === "ready");
    this.subscription.add(checks$.subscribe((findings) => (this.preflight = findings)));
  }

  run(): Run {
    const { stage, t, warning, proposal, lost, outage } = this;
    const showsLastRun = this.prelude !== undefined;
    const silences = [...new Set([...this.mission.agents.keys(), ...this.heardMs.keys()])].flatMap((name) => {
      const silentMs = performance.now() - (this.heardMs.get(name) ?? NaN);
      return silentMs <= STALE_MS ? [] : [[name, Math.round(silentMs / 1000) || -1] as const];
    });
    return {
      source: "live",
      stage,
      t,
      speed: 1,
      reachedSpeed: 1,
      silentS: Object.fromEntries(silences),
      warning: warning ?? (showsLastRun ? BETWEEN_RUNS : undefined),
      proposal,
      lost,
      showsLastRun,
      outage,
      preflight: stage === "ready" ? this.preflight : undefined,
    };
  }

  snapshot() {
    return this.store.snapshot();
  }

  /** A stop is tried whatever is known of the radio. */
  async command(command: Command): Promise<string> {
    const unsent = this.outage;
    if (unsent !== undefined && !isStop(command.verb)) throw new Refused(`${unsent} Nothing was sent.`);
    try {
      return await this.obey(command);
    } catch (error) {
      if (!(error instanceof Refused) || this.outage === undefined) throw error;
      throw new Refused(`${this.outage} The team may not have heard "${command.verb}".`);
    }
  }

  close(): Promise<void> {
    this.commands++;
    this.subscription.unsubscribe();
    return this.control.close();
  }

  private get outage(): string | undefined {
    const { outage } = this.control.caller;
    return outage && `The console ${outage}.`;
  }

  private async obey(command: Command): Promise<string> {
    if (command.verb === "propose") return (await propose(this.control, this.mission), "");
    if (command.verb === "assign") return (await assign(this.control, this.mission, command.role, command.agent), "");
    if (command.verb === "submit" || command.verb === "cancel" || command.verb === "finish")
      return askTeam(this.control.caller, command, this.mission, this.fleet);
    return requireComplete(await this.carryOut(command));
  }

  private async carryOut(command: Command): Promise<Outcome> {
    const serial = ++this.commands;
    switch (command.verb) {
      case "start":
        // The preflight check takes seconds, in which the operator may have thought better of it.
        return this.control.start(this.mission, () => {
          if (serial !== this.commands) throw new Refused("The start was called off by a later command.");
        });
      case "pause":
      case "abort":
        return this.control.stop(command.verb);
      case "resume":
        return this.control.resume();
      case "release":
        return this.control.release(command.agent);
      case "lost":
        return this.control.declareLost(command.agent);
      default:
        throw new Refused("That can be done only in a simulation.");
    }
  }

  private take({ t, events, robots }: News): void {
    // The last answer of a process that has been restarted is kept for a while, before that of its successor.
    const agents = robots.flatMap((robot) => robot.agents.slice(-1));
    const phases = agents.map(({ state }) => state.phase);
    if (phases.length > 0 && phases.every((phase) => BEFORE_START.has(phase))) {
      if (this.stage !== "ready") this.prelude = [];
      this.stage = "ready";
    } else if (phases.length > 0) {
      const isParked = robots.every(({ guards }) => guards.every(({ state }) => !isBusy(state)));
      this.stage = phases.some((phase) => UNDER_WAY.has(phase)) || !isParked ? "underway" : "over";
    }
    const proposal = this.stage === "ready" ? proposalOf(robots, this.mission, this.control) : [];
    if (this.prelude && (this.stage !== "ready" || proposal.length > 0))
      return this.beginAgain({ t, events: [...this.prelude, ...events], robots });
    this.lost = robots.filter(({ lost }) => lost).map(({ name }) => name);

    const strangers = agents
      .filter(({ state }) => !state.recruit && state.edition !== this.edition)
      .map(({ name }) => name);
    this.warning =
      strangers.length > 0
        ? `The files of ${listOf(strangers)} differ from this console's, so the plan and the map here may be wrong.`
        : undefined;
    this.proposal = proposal.length > 0 ? proposal : undefined;
    if (this.prelude) this.prelude.push(...events);
    else {
      this.t = Math.max(this.t, (this.stage === "underway" ? t : (events.at(-1)?.t ?? 0)) - this.orderT);
      for (const event of events) this.store.note({ ...event, t: Math.max(0, event.t - this.orderT) });
    }
    for (const robot of robots) this.sample(robot);
    this.store.flush(true);
  }

  private beginAgain(news: News): void {
    [this.prelude, this.t, this.orderT] = [undefined, 0, news.events.find(showsOrder)?.t ?? news.t];
    this.store.clear();
    this.sampled = new WeakSet();
    this.routes.clear();
    this.updates$.next(this.snapshot());
    this.take(news);
  }

  private sample({ name, guarded, agents: [agent], guards: [guard] }: Robot): void {
    const heard = agent ?? guard;
    if (!heard || [agent, guard].every((each) => !each || this.sampled.has(each))) return;
    for (const each of [agent, guard]) if (each) this.sampled.add(each);
    if (agent && (guard || !guarded)) this.heardMs.set(name, Math.min(agent.atMs, guard?.atMs ?? Infinity));
    const ageS = this.stage === "underway" ? (performance.now() - (guard ?? heard).atMs) / 1000 : 0;
    if (ageS * 1000 > STALE_MS) return;
    const { pose, battery, duty = "idle", airborne, unfit } = guard?.state ?? {};
    const path = guard?.state.route ?? [];
    const isNewRoute = this.routes.get(name) !== JSON.stringify(path);
    this.routes.set(name, JSON.stringify(path));
    this.store.sample({
      t: Math.max(0, this.t - ageS),
      agent: name,
      ...pose,
      ...(isNewRoute && { path }),
      battery,
      airborne,
      duty: duty === "idle" ? (agent?.state.hindrance ?? duty) : duty,
      unfit: unfit ?? agent?.state.problem ?? agent?.state.doubt ?? "",
      roundTripMs: heard.roundTripMs,
    });
  }
}
