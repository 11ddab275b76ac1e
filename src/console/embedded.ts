/** A run of the embedded world, paced by the wall clock, into which an operator can reach. */
import type { Fleet } from "../model/fleet.js";
import type { AgentName } from "../model/mission.js";
import { Refused } from "../operator/responder.js";
import type { TraceEvent } from "../protocol/trace.js";
import type { RunOptions } from "../sim/run.js";
import { World } from "../sim/simulate.js";
import { History } from "../trace/history.js";
import type { Command } from "../views/commands.js";
import type { Run } from "../views/feed.js";
import { EventStore } from "./event-store.js";
import { PendingProposal } from "./pending-proposal.js";
import { checkRaising } from "./raising.js";
import type { RealMembers } from "./real-members.js";
import { Sampler } from "./sampler.js";
import type { Source } from "./source.js";
import { readForm } from "./tasks.js";

export interface EmbeddedOptions {
  readonly options: RunOptions;
  readonly fleet: Fleet | undefined;
  readonly speed: number;
  readonly members?: RealMembers;
  /** Has a run recorded: gives the options to run in place of these. It `replaces` one that never began. */
  readonly record?: (options: RunOptions, replaces: boolean) => { options: RunOptions; close(): void };
}

/** The world runs for at most this long at a time, so that news leaves and commands come in between. */
const SLICE_MS = 12;
const GLANCE_MS = 250;
/** After the verdict, time for the last agent to hear it. */
const EPILOGUE_MS = 2000;
/** After an abort, time for those that are left to elect a leader and give a verdict. The fleet's blackout is added. */
const ABORTING_MS = 5000;

type Intervention = Exclude<Command, { verb: "speed" | "again" | "start" | "propose" | "assign" }>;

export class EmbeddedSource implements Source {
  private readonly store: EventStore;
  readonly updates$;
  private world!: World;
  private sampler!: Sampler;
  private history!: History;
  private stage: Run["stage"] = "ready";
  private speed: number;
  private reachedSpeed = 0;
  private nowMs = 0;
  private verdictMs = Infinity;
  private abortedMs = Infinity;
  private timer: NodeJS.Timeout | undefined;
  private stopRecording: (() => void) | undefined;
  /** Present while the team waits for its plan to be approved. */
  private pending: PendingProposal | undefined;
  /** What was asked for before the start. */
  private early: Intervention[] = [];
  private readonly cuts = new Map<AgentName, () => void>();

  constructor(private readonly settings: EmbeddedOptions) {
    this.speed = settings.speed;
    this.store = new EventStore(settings.options.mission, settings.fleet, () => this.run());
    this.updates$ = this.store.updates$;
    this.prepare();
  }

  run(): Run {
    const { stage, speed } = this;
    const hasRealMembers = this.settings.members && true;
    return {
      source: "embedded",
      hasRealMembers,
      aborted: this.abortedMs < Infinity || undefined,
      proposal: this.pending?.proposal,
      stage,
      t: this.nowMs / 1000,
      speed,
      reachedSpeed: Math.min(this.reachedSpeed, speed),
    };
  }

  snapshot() {
    return this.store.snapshot();
  }

  command(command: Command): string {
    if ("agent" in command && command.agent !== undefined && !this.settings.options.mission.agents.has(command.agent)) {
      throw new Refused(`The mission has no agent ${command.agent}.`);
    }
    if (command.verb === "speed" && this.settings.members) throw new Refused("Real members keep to real time.");
    if (command.verb === "speed") this.speed = this.reachedSpeed = command.speed;
    else if (command.verb === "again") this.again();
    else if (this.stage === "over") throw new Refused("This run is over.");
    else if (command.verb === "start") this.start();
    else if (command.verb === "propose") this.propose();
    else if (command.verb === "assign") this.assign(command.role, command.agent);
    else {
      this.world.schedule.add(this.nowMs, this.intervention(command));
      const remark = command.verb === "raise" ? this.raising(command).remark : "";
      if (this.pending && command.verb === "abort") return (this.release(), "");
      if (this.stage === "ready") this.early.push(command);
      if (this.stage === "ready" || this.speed === 0)
        return `That will happen as soon as the simulation runs. ${remark}`.trim();
      if (remark) return remark;
    }
    this.store.flush(true);
    return "";
  }

  close(): void {
    clearTimeout(this.timer);
    this.settings.members?.endRun();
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
      case "raise": {
        const { payload } = this.raising(command);
        return () => world.raise(command.event, command.agent, payload);
      }
      case "abort":
        return () => {
          this.abortedMs = Math.min(this.abortedMs, atMs);
          world.command(command);
        };
      case "submit": {
        const { task } = readForm(command, world.options.mission, this.settings.fleet);
        return () => world.command({ verb: "submit", ...task });
      }
      default:
        return () => world.command(command);
    }
  }

  private raising(command: Extract<Command, { verb: "raise" }>) {
    return checkRaising(command, this.world, this.settings.fleet, this.history);
  }

  /** The clock stands at zero until the start, so that the scenario's times and the seed give what `muster run` does. */
  private prepare(attended?: true): void {
    const { members } = this.settings;
    const onEvent = (event: TraceEvent) => {
      if (event.kind === "finished") this.verdictMs = Math.min(this.verdictMs, event.t * 1000);
      this.store.note(event);
      this.history.note(event);
      members?.note(event);
    };
    const field: RunOptions["field"] = (clock) => {
      const built = this.settings.options.field?.(clock);
      if (!built || !members) return built;
      const simulated = built.body.bind(built);
      built.body = (agent, ...rest) => members.body(agent, clock) ?? simulated(agent, ...rest);
      return built;
    };
    const options = { ...this.settings.options, onEvent, field, ...(attended && { attended }) };
    if (attended) this.close();
    const recording = this.settings.record?.(options, attended === true);
    this.close();
    [this.pending, this.early] = [undefined, []];
    this.stopRecording = recording?.close;
    [this.stage, this.nowMs, this.verdictMs, this.abortedMs] = ["ready", 0, Infinity, Infinity];
    members?.beginRun();
    this.store.clear();
    this.history = new History(options.mission, { forgetful: true });
    this.cuts.clear();
    this.world = new World(recording?.options ?? options);
    this.sampler = new Sampler(this.world, (sample) => this.store.sample(sample));
  }

  private again(): void {
    this.prepare();
    this.updates$.next(this.snapshot());
  }

  /** Begins afresh with a team that waits for its start, and lets time pass only while it gives out roles. */
  private propose(): void {
    if (this.stage !== "ready") throw new Refused("The mission is already under way.");
    if (this.pending) return;
    const { early } = this;
    this.prepare(true);
    this.updates$.next(this.snapshot());
    for (const command of early) this.world.schedule.add(0, this.intervention(command));
    this.pending = new PendingProposal(this.world, this.settings.fleet, (forMs) => this.skip(forMs));
  }

  private assign(role: string, agent: AgentName | undefined): void {
    if (!this.pending) throw new Refused("Roles can be changed only in a plan that waits for its start.");
    this.pending.assign(role, agent);
  }

  /** Lets this much of the world's time pass at once. */
  private skip(forMs: number): void {
    const { schedule } = this.world;
    this.nowMs += forMs;
    schedule.add(this.nowMs, () => undefined);
    while (schedule.nextMs <= this.nowMs) schedule.advance();
  }

  private start(): void {
    if (this.pending) this.world.command({ verb: "start" });
    if (this.stage === "ready") this.release();
  }

  private release(): void {
    this.pending = undefined;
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
        this.sampler.glanceAtAll();
      }
      this.store.flush(this.stage === "over" || this.speed > 1);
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
    if (endMs >= options.scenario.limitMs || (endMs > this.decidedMs() + EPILOGUE_MS && !world.field?.busy())) {
      world.finish();
      // A drone may have touched down since its last sample.
      this.sampler.placeAll();
      this.stage = "over";
      this.settings.members?.conclude(this.abortedMs < Infinity);
    }
    return true;
  }

  /** An abort ends the run even if too few agents are left to give a verdict. */
  private decidedMs(): number {
    const { world, verdictMs, abortedMs } = this;
    if (abortedMs === Infinity) return verdictMs;
    const { mission, timing } = world.options;
    const isAnyLeft = [...mission.agents.keys()].some((agent) => world.status(agent));
    return Math.min(verdictMs, abortedMs + (isAnyLeft ? ABORTING_MS + (timing?.blackoutMs ?? 0) : 0));
  }
}
