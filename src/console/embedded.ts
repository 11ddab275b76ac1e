/** A run of the embedded world, paced by the wall clock, into which an operator can reach. */
import type { Proposal } from "../kernel/io.js";
import type { Fleet } from "../language/fleet/model.js";
import type { AgentName } from "../language/model.js";
import { isAssigned, passedOver, requireAble, requireRole } from "../operator/assignment.js";
import { describeProposal, ownRoles } from "../operator/proposal.js";
import { Refused } from "../operator/responder.js";
import type { TraceEvent } from "../protocol/trace.js";
import { EmbeddedField } from "../sim/field/field.js";
import type { Machine } from "../sim/field/machine.js";
import type { RunOptions } from "../sim/run.js";
import { World } from "../sim/simulate.js";
import { eventsOf } from "../views/events.js";
import type { Command, Run } from "../views/feed.js";
import type { Guests } from "./guests.js";
import { Newsroom, type Source } from "./source.js";

export interface EmbeddedOptions {
  readonly options: RunOptions;
  readonly fleet: Fleet | undefined;
  readonly speed: number;
  readonly guests?: Guests;
  /** Has a run recorded: gives the options to run in place of these. It `replaces` one that never began. */
  readonly record?: (options: RunOptions, replaces: boolean) => { options: RunOptions; close(): void };
}

/** The world runs for at most this long at a time, so that news leaves and commands come in between. */
const SLICE_MS = 12;
const GLANCE_MS = 250;
/** After the verdict, time for the last agent to hear it. */
const EPILOGUE_MS = 2000;
/** How long the team is given to hand out its roles, and how long they must then have stood. */
const PROPOSING_MS = 20_000;
const STEADY_MS = 500;

type Intervention = Exclude<Command, { verb: "speed" | "assign" }>;

export class EmbeddedSource implements Source {
  private readonly news: Newsroom;
  readonly updates$;
  private world!: World;
  private stage: Run["stage"] = "ready";
  private speed: number;
  private reachedSpeed = 0;
  private nowMs = 0;
  private verdictMs = Infinity;
  private timer: NodeJS.Timeout | undefined;
  private stopRecording: (() => void) | undefined;
  private proposal: Run["proposal"];
  /** What was asked for before the start. */
  private early: Intervention[] = [];
  private readonly cuts = new Map<AgentName, () => void>();
  /** The last that was told of each robot's state and route, so that only changes are. */
  private readonly told = new Map<string, string>();

  constructor(private readonly settings: EmbeddedOptions) {
    this.speed = settings.speed;
    this.news = new Newsroom(settings.options.mission, settings.fleet, () => this.run());
    this.updates$ = this.news.updates$;
    this.prepare();
  }

  run(): Run {
    const { stage, speed } = this;
    const hasGuests = this.settings.guests && true;
    return {
      source: "embedded",
      hasGuests,
      proposal: this.proposal,
      stage,
      t: this.nowMs / 1000,
      speed,
      reachedSpeed: Math.min(this.reachedSpeed, speed),
    };
  }

  snapshot() {
    return this.news.snapshot();
  }

  command(command: Command): string {
    if ("agent" in command && command.agent !== undefined && !this.settings.options.mission.agents.has(command.agent)) {
      throw new Refused(`The mission has no agent ${command.agent}.`);
    }
    if (command.verb === "speed" && this.settings.guests) throw new Refused("Real members keep to real time.");
    if (command.verb === "speed") this.speed = this.reachedSpeed = command.speed;
    else if (command.verb === "again") this.again();
    else if (this.stage === "over") throw new Refused("This run is over.");
    else if (command.verb === "start") this.start();
    else if (command.verb === "propose") this.propose();
    else if (command.verb === "assign") this.assign(command.role, command.agent);
    else {
      this.world.schedule.add(this.nowMs, this.intervention(command));
      if (this.proposal && command.verb === "abort") return (this.release(), "");
      if (this.stage === "ready") this.early.push(command);
      if (this.stage === "ready" || this.speed === 0) return "That will happen as soon as the simulation runs.";
    }
    this.news.flush(true);
    return "";
  }

  close(): void {
    clearTimeout(this.timer);
    this.settings.guests?.endRun();
    this.stopRecording?.();
    this.stopRecording = undefined;
  }

  private intervention(command: Intervention): () => void {
    const { world, cuts, nowMs: atMs } = this;
    switch (command.verb) {
      case "kill":
      case "restart":
        return () => world.inflict({ kind: command.verb as "kill" | "restart", agent: command.agent, atMs });
      case "cut":
        return () =>
          cuts.has(command.agent) ||
          cuts.set(command.agent, world.inflict({ kind: "cut", agents: [command.agent], atMs })!);
      case "heal":
        if (!cuts.has(command.agent)) throw new Refused(`The link of ${command.agent} was not cut from here.`);
        return () => {
          cuts.get(command.agent)?.();
          cuts.delete(command.agent);
        };
      case "raise":
        if (!eventsOf(world.options.mission).includes(command.event))
          throw new Refused(`Nothing waits for ${command.event}.`);
        return () => world.raise(command.event, command.agent);
      case "lost":
        return () => world.command({ verb: "lost", agent: command.agent });
      default:
        return () => world.command({ verb: command.verb as "pause" | "resume" | "abort" });
    }
  }

  /** The clock stands at zero until the start, so that the scenario's times and the seed give what `muster run` does. */
  private prepare(attended?: true): void {
    const { guests } = this.settings;
    const onEvent = (event: TraceEvent) => {
      if (event.kind === "finished") this.verdictMs = Math.min(this.verdictMs, event.t * 1000);
      this.news.note(event);
      guests?.note(event);
    };
    const field: RunOptions["field"] = (clock) => {
      const built = this.settings.options.field?.(clock);
      if (!built || !guests) return built;
      const simulated = built.body.bind(built);
      built.body = (agent, ...rest) => guests.body(agent, clock) ?? simulated(agent, ...rest);
      return built;
    };
    const options = { ...this.settings.options, onEvent, field, ...(attended && { attended }) };
    if (attended) this.close();
    const recording = this.settings.record?.(options, attended === true);
    this.close();
    [this.proposal, this.early] = [undefined, []];
    this.stopRecording = recording?.close;
    [this.stage, this.nowMs, this.verdictMs] = ["ready", 0, Infinity];
    for (const memory of [this.news, this.cuts, this.told]) memory.clear();
    this.world = new World(recording?.options ?? options);
    this.watchField();
  }

  private again(): void {
    this.prepare();
    this.updates$.next(this.snapshot());
  }

  /** Begins afresh with a team that waits for its start, and lets time pass only while it gives out roles. */
  private propose(): void {
    if (this.stage !== "ready") throw new Refused("The mission is already under way.");
    if (this.proposal) return;
    const { early } = this;
    this.prepare(true);
    this.updates$.next(this.snapshot());
    for (const command of early) this.world.schedule.add(0, this.intervention(command));
    this.settle((roles) => roles.length > 0);
  }

  private assign(role: string, agent: AgentName): void {
    if (!this.proposal) throw new Refused("Roles can be changed only in a plan that waits for its start.");
    requireRole(this.roles(), role);
    requireAble(this.roles(), this.settings.options.mission, role, agent);
    const holder = this.roles().find((each) => each.role === role)!.agents[0];
    this.world.command({ verb: "assign", role, agent });
    // A role changes hands only once its holder's vehicle could have stopped.
    const { blackoutMs = 0, stoppingMs = 0 } = this.world.options.timing ?? {};
    if (this.settle((roles) => isAssigned(roles, role, agent), 4 * STEADY_MS + blackoutMs + stoppingMs)) return;
    if (holder !== undefined) this.world.command({ verb: "assign", role, agent: holder });
    throw passedOver(role, agent);
  }

  private roles(): Proposal[] {
    const { world } = this;
    return [...world.options.mission.agents.keys()].flatMap((agent) =>
      ownRoles(agent, world.status(agent)?.leader, world.castings(agent)),
    );
  }

  private settle(holds: (roles: readonly Proposal[]) => boolean, forMs = PROPOSING_MS): boolean {
    const { schedule, options } = this.world;
    const { delayMs, jitterMs } = options.scenario.radio;
    const steadyMs = Math.max(STEADY_MS, 6 * (delayMs + jitterMs));
    let [roles, before] = [this.roles(), ""];
    for (let left = forMs / STEADY_MS; left > 0 && !(holds(roles) && JSON.stringify(roles) === before); left--) {
      before = JSON.stringify(roles);
      this.nowMs += steadyMs;
      schedule.add(this.nowMs, () => undefined);
      while (schedule.nextMs <= this.nowMs) schedule.advance();
      roles = this.roles();
    }
    this.proposal = describeProposal(roles, options.mission, this.settings.fleet);
    return holds(roles);
  }

  private start(): void {
    if (this.proposal) this.world.command({ verb: "start" });
    if (this.stage === "ready") this.release();
  }

  private release(): void {
    this.proposal = undefined;
    [this.stage, this.reachedSpeed] = ["underway", this.speed];
    let [lastMs, glancedMs] = [performance.now(), 0];
    const slice = () => {
      const [beganMs, fromMs] = [performance.now(), this.nowMs];
      // Time that the machine could not keep up with is lost, and not caught up on.
      const caughtUp = this.advance(fromMs + Math.min(beganMs - lastMs, GLANCE_MS) * this.speed, beganMs + SLICE_MS);
      const weight = Math.min(1, (beganMs - lastMs) / 1000);
      if (weight > 0) this.reachedSpeed += weight * ((this.nowMs - fromMs) / (beganMs - lastMs) - this.reachedSpeed);
      lastMs = beganMs;
      if (beganMs - glancedMs > GLANCE_MS || this.stage === "over") {
        glancedMs = beganMs;
        for (const agent of this.world.options.mission.agents.keys()) this.glance(agent);
      }
      this.news.flush(this.stage === "over" || this.speed > 1);
      if (this.stage === "over") this.close();
      else this.timer = setTimeout(slice, caughtUp ? SLICE_MS : 0);
    };
    slice();
  }

  /** Unlike `muster run`, it does not give up on a team that has stalled: the operator may yet raise its event. */
  private advance(untilMs: number, deadlineMs: number): boolean {
    const { world } = this;
    const { schedule, options } = world;
    const endMs = Math.min(untilMs, options.scenario.limitMs);
    while (schedule.nextMs <= endMs && this.speed > 0) {
      if (performance.now() > deadlineMs) return false;
      schedule.advance();
      this.nowMs = Math.max(this.nowMs, schedule.nowMs);
    }
    this.nowMs = endMs;
    if (endMs >= options.scenario.limitMs || (endMs > this.verdictMs + EPILOGUE_MS && !world.field?.busy())) {
      world.finish();
      // A drone may have touched down since its last sample.
      if (world.field instanceof EmbeddedField)
        for (const machine of world.field.machines.values()) this.place(machine);
      this.stage = "over";
    }
    return true;
  }

  private watchField(): void {
    const { field, schedule } = this.world;
    if (!(field instanceof EmbeddedField)) return;
    for (const [agent, machine] of field.machines) {
      if (machine.vehicle.kind === "station") continue;
      machine.moved$.subscribe(() => {
        this.place(machine);
        this.glance(agent, true);
      });
    }
    field.sent$.subscribe(({ from: agent, claim, wants = [], answers }) => {
      const path = claim.length + wants.length > 1 ? [...claim, ...wants].map(({ x, y }) => ({ x, y })) : [];
      if (answers || !this.isNews(`route ${agent}`, [wants.length, path.at(-1)])) return;
      this.news.sample({ t: schedule.nowMs / 1000, agent, path });
    });
  }

  private place(machine: Machine): void {
    const { name: agent, kind } = machine.vehicle;
    const { x, y, z, yawRad } = machine.truth();
    if (kind !== "station") this.news.sample({ t: this.world.schedule.nowMs / 1000, agent, x, y, z, yawRad });
  }

  private glance(agent: AgentName, justSampled = false): void {
    const { field, schedule } = this.world;
    const embedded = field instanceof EmbeddedField ? field : undefined;
    // Asking a moving machine where it is at any other moment would change the rounding of its motion.
    if (embedded?.machines.get(agent)?.working && !justSampled) return;
    const { battery, duty = "", unfit = "" } = embedded?.status(agent) ?? {};
    const roundTripMs = this.world.status(agent)?.roundTripMs;
    const state = {
      duty,
      unfit,
      battery: battery && Math.round(battery * 100) / 100,
      roundTripMs: roundTripMs && Number(roundTripMs.toPrecision(2)),
    };
    if (this.isNews(`state ${agent}`, state)) this.news.sample({ t: schedule.nowMs / 1000, agent, ...state });
  }

  private isNews(subject: string, value: unknown): boolean {
    const [before, text] = [this.told.get(subject), JSON.stringify(value)];
    this.told.set(subject, text);
    return text !== before;
  }
}
