/** What an operator can do to a live team. Opening and closing it change nothing in the team. */
import { randomUUID } from "node:crypto";
import type { AgentName, Mission } from "../model/mission.js";
import { listOf, quote } from "../model/names.js";
import type { ArgsOf, OperatorCommand, SentCommand, StopVerb } from "../model/operator-commands.js";
import type { Caller, Heard, Question } from "./caller.js";
import { type Outcome, outcomeOf, type Stopped } from "./outcome.js";
import { type Finding, HELD, judge, NotReady, passes, UNDER_WAY } from "./preflight.js";
import { Refused } from "./responder.js";
import { Rest } from "./rest.js";
import { type Robot, allPresent, from, hostsIn, isBusy, rollCall } from "./roll-call.js";
import { type Team, editionOf, hostOf } from "./team.js";

/** A stop is repeated often, since each lost copy is that much more flying. */
const COMMAND_EVERY_MS = 50;
const SURVEY_EVERY_MS = 200;
const DEPLOY_EVERY_MS = 1000;
const STRAGGLERS_MS = 300;
/** DDS finds each process by itself, and Fast DDS looks again for one that it has missed only after 3 s. */
const DISCOVERY_MS = 4000;
/** An answer that is older than this says nothing of how its robot stands now. */
const CURRENT_MS = 2000;
export const PATIENCE_MS = 5000;

interface Stopping {
  /** That of a command which an agent has already given itself. */
  readonly id?: string;
  /** Called with how things stand, again and again while vehicles are waited for. */
  readonly meanwhile?: (sofar: Stopped) => void;
}

export class Control {
  private aborts = 0;

  /** `patienceMs` is how long it calls a robot that does not answer. */
  constructor(
    readonly caller: Caller,
    readonly team: Team,
    private readonly patienceMs = PATIENCE_MS,
    /** Called when a robot or a host has given no answer at all. */
    private readonly missed = (): void => undefined,
  ) {}

  async status(): Promise<{ robots: Robot[]; answers: Heard[] }> {
    const answers = current(await this.survey({}, (answers) => allPresent(rollCall(this.team, current(answers)))));
    return { robots: this.noticing(rollCall(this.team, answers)), answers };
  }

  /** Keeps asking while a check fails, since a team that has just been switched on needs a moment. */
  async preflight(mission: Mission): Promise<Finding[]> {
    const { fleet } = this.team;
    const standard = { edition: editionOf(mission, fleet), fleet };
    const findings = (answers: readonly Heard[]) =>
      judge(rollCall(this.team, current(answers), mission.agents.keys()), answers, standard);
    const isSettled = (found: readonly Finding[]) =>
      passes(found) || found.every(({ what, detail }) => what !== "agent" || detail === UNDER_WAY);
    const answers = await this.survey({ inspect: true }, (answers) => isSettled(findings(answers)));
    this.noticing(rollCall(this.team, answers, mission.agents.keys()));
    return findings(answers);
  }

  /** Throws `NotReady` unless the preflight check passes. There is no other way to start a real team. */
  async start(mission: Mission, passed?: (findings: readonly Finding[]) => void | Promise<void>): Promise<Outcome> {
    const { aborts } = this;
    let findings = await this.preflight(mission);
    if (passes(findings) && aborts === this.aborts && findings.some(({ detail }) => detail === HELD)) {
      await this.command({ verb: "reset" }, ({ guarded, lost }) => guarded && !lost);
      // An abort hides whatever else makes a vehicle unfit.
      findings = (await this.preflight(mission)).map((each) =>
        each.detail === HELD ? { ...each, verdict: "failed" } : each,
      );
    }
    if (!passes(findings)) throw new NotReady(findings);
    await passed?.(findings);
    if (aborts !== this.aborts) throw new Refused("Nothing was started, as an abort came during the preflight check.");
    return this.command({ verb: "start", edition: editionOf(mission, this.team.fleet) });
  }

  /** Resolves when every vehicle is seen at rest, which after an abort is on the ground, or is not going to be. */
  async stop(verb: StopVerb, { id = randomUUID(), meanwhile }: Stopping = {}): Promise<Stopped> {
    if (verb === "abort") this.aborts += 1;
    const rest = new Rest(verb, this.patienceMs);
    // A robot that was declared lost is not waited for, but its vehicle counts if its guard answers.
    const judged = (answers: readonly Heard[]) =>
      rest.judge(rollCall(this.team, answers).filter(({ lost, guards }) => !lost || guards.length > 0));
    // No guard passes a stop on to the team, so its mission goes on unless some agent hears.
    const untilMs = performance.now() + DISCOVERY_MS;
    const awaitsAgent = (answers: readonly Heard[]) =>
      performance.now() < untilMs && !from("agent", answers).some(({ receipt }) => receipt);
    const first = await this.deliver({ verb, id }, (answers) => this.receipts(answers), awaitsAgent);
    return this.awaitRest({ verb, id }, first, judged, meanwhile);
  }

  /** A vehicle goes on only if both its agent and its guard have heard. */
  async resume(id?: string): Promise<Outcome> {
    const outcome = (answers: readonly Heard[]) =>
      outcomeOf(
        rollCall(this.team, answers)
          .filter(({ lost }) => !lost)
          .map(({ name, guarded, agents, guards }) => (guarded ? [name, agents, guards] : [name, agents])),
      );
    return outcome(await this.deliver({ verb: "resume", id }, outcome));
  }

  /** Its steps go to others at once, so a vehicle that is seen to move is first brought to rest. */
  async declareLost(agent: AgentName): Promise<Outcome> {
    const answers = await this.survey({}, (answers) => from("agent", answers).length > 0);
    const robots = rollCall(this.team, answers);
    this.requireAmong(
      agent,
      robots.map(({ name }) => name),
    );
    const command = { verb: "lost", agent, id: randomUUID() } as const;
    const own = (answers: readonly Heard[]) => rollCall(this.team, answers).filter(({ name }) => name === agent);
    if (own(answers)[0]!.guards.some(({ state }) => state.pose && !state.parked)) {
      const rest = new Rest("abort", this.patienceMs);
      const [moving] = (await this.awaitRest(command, answers, (answers) => rest.judge(own(answers)))).moving;
      if (moving) throw new Refused(`${agent} was not declared lost, as it has not stopped: ${moving.because}.`);
    }
    return this.command(command, (robot) => robot.name !== agent);
  }

  /** Takes a vehicle back after a takeover, a landing that nobody asked for, or a motor cut. */
  release(agent: AgentName): Promise<Outcome> {
    return this.commandGuards({ verb: "release", agent });
  }

  /** Drones fall. Without `agent`, all of them. */
  cutMotors(agent?: AgentName): Promise<Outcome> {
    return this.commandGuards({ verb: "cut-motors", agent });
  }

  /** Every host of the mission must be there and idle, so that no team is left with two missions. */
  async deploy(mission: Mission, files: ArgsOf<"deploy">): Promise<Outcome> {
    const hosts = [...new Set([...mission.agents.keys()].map((agent) => hostOf(this.team.fleet, agent)))];
    const missing = (answers: readonly Heard[]) =>
      hosts.filter((host) => !hostsIn(answers).some(({ name }) => name === host));
    const before = await this.survey({}, (answers) => missing(answers).length === 0);
    const [absent] = missing(before);
    if (absent !== undefined) {
      this.missed();
      const run = `Is \`muster agent --host ${absent}\` running there, with the same radio and key?`;
      throw new Refused(`Nothing was sent, as there is no answer from ${listOf(missing(before), "and")}. ${run}`);
    }
    const busy = [...new Set(before.filter(({ state }) => isBusy(state)).map(({ name }) => name))];
    if (busy.length > 0) {
      throw new Refused(`Nothing was sent, as work is under way on ${listOf(busy, "and")}. Let it end, or abort it.`);
    }
    // A host with no part in the new mission must still end the old one.
    const all = [...new Set(hostsIn(before).map(({ name }) => name))];
    const outcome = (answers: readonly Heard[]) =>
      outcomeOf(all.map((name) => [name, hostsIn(answers).filter((heard) => heard.name === name)]));
    const enough = (answers: readonly Heard[]) => outcome(answers).silent.length === 0;
    const patience = { everyMs: DEPLOY_EVERY_MS, forMs: 4 * this.patienceMs, enough };
    return outcome(await this.caller.ask({ command: { verb: "deploy", ...files } }, patience));
  }

  close(): Promise<void> {
    return this.caller.close();
  }

  /** Asks until it has `enough`, or its patience ends. */
  survey(question: { inspect?: boolean }, enough: (answers: readonly Heard[]) => boolean): Promise<Heard[]> {
    let firstMs: number | undefined;
    const settled = (answers: readonly Heard[]) =>
      answers.length > 0 && performance.now() - (firstMs ??= performance.now()) >= STRAGGLERS_MS && enough(answers);
    return this.caller.ask(question, { everyMs: SURVEY_EVERY_MS, forMs: this.patienceMs, enough: settled });
  }

  async command(
    command: OperatorCommand & Pick<SentCommand, "edition">,
    concerns?: (robot: Robot) => boolean,
  ): Promise<Outcome> {
    const outcome = (answers: readonly Heard[]) => this.receipts(answers, concerns);
    return outcome(await this.deliver(command, outcome));
  }

  requireAmong(agent: AgentName, names: readonly AgentName[]): void {
    if (names.includes(agent)) return;
    const known = names.length > 0 ? `It has ${listOf(names.map(quote), "and")}.` : "No agent answers.";
    throw new Refused(`The team has no robot ${quote(agent)}. ${known}`);
  }

  private async commandGuards(command: OperatorCommand<"release" | "cut-motors">): Promise<Outcome> {
    const { agent } = command;
    if (agent === undefined) return this.command(command, ({ guarded }) => guarded);
    this.requireAmong(agent, [...this.team.fleet.vehicles.keys()]);
    if (!this.team.guarded.has(agent)) throw new Refused(`${agent} has no vehicle that Muster commands.`);
    const outcome = (answers: readonly Heard[]) => outcomeOf([[agent, answers.filter(({ name }) => name === agent)]]);
    return outcome(await this.deliver(command, outcome));
  }

  /** Who has heard a command, by its agent or by its guard. */
  private receipts(answers: readonly Heard[], concerns = (robot: Robot) => !robot.lost): Outcome {
    return outcomeOf(
      rollCall(this.team, answers)
        .filter(concerns)
        .map(({ name, agents, guards }) => [name, [...agents, ...guards]]),
    );
  }

  /** Repeats a command until nobody is silent and it `awaits` nothing else, or its patience ends. */
  private async deliver(
    command: Question["command"],
    outcome: (answers: readonly Heard[]) => Outcome,
    awaits?: (answers: readonly Heard[]) => boolean,
  ): Promise<Heard[]> {
    const enough = (answers: readonly Heard[]) =>
      answers.length > 0 && outcome(answers).silent.length === 0 && !awaits?.(answers);
    const patience = { everyMs: COMMAND_EVERY_MS, forMs: this.patienceMs, atLeastMs: STRAGGLERS_MS, enough };
    const answers = await this.caller.ask({ command }, patience);
    if (!enough(answers)) this.noticing(rollCall(this.team, answers));
    return answers;
  }

  private noticing(robots: Robot[]): Robot[] {
    if (robots.some(({ lost, agents, guards }) => !lost && agents.length + guards.length === 0)) this.missed();
    return robots;
  }

  /**
   * Goes on giving the command to guards, since one may be restarting. Agents no longer get it: their hosts may have
   * them waiting for the next run before the last drone is down.
   */
  private async awaitRest(
    command: SentCommand,
    earlier: readonly Heard[],
    judge: (answers: readonly Heard[]) => ReturnType<Rest["judge"]>,
    meanwhile?: Stopping["meanwhile"],
  ): Promise<Stopped> {
    const judged = (later: readonly Heard[]) => judge([...earlier, ...from("guard", later)]);
    const enough = (later: readonly Heard[]) => {
      const { outcome, settled } = judged(later);
      if (!settled) meanwhile?.(outcome);
      return settled;
    };
    const question = { command: { ...command, only: "guard" }, following: true } as const;
    const patience = { everyMs: SURVEY_EVERY_MS, forMs: Infinity, enough };
    return judged(judged([]).settled ? [] : await this.caller.ask(question, patience)).outcome;
  }
}

function current(answers: readonly Heard[]): Heard[] {
  const nowMs = performance.now();
  return answers.filter(({ atMs, roundTripMs }) => nowMs - atMs < CURRENT_MS + roundTripMs);
}
