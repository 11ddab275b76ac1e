/** What an operator can do to a live team. Opening and closing it change nothing in the team. */
import type { AgentName, Mission } from "../language/model.js";
import { listOf, quote } from "../language/names.js";
import type { Caller, Heard } from "./caller.js";
import type { Order } from "./messages.js";
import { type Outcome, outcomeOf } from "./outcome.js";
import { type Finding, HELD, judge, NotReady, passes, UNDER_WAY } from "./preflight.js";
import { Refused } from "./responder.js";
import { type Robot, allPresent, from, hostsIn, isBusy, rollCall } from "./roll-call.js";
import { type Team, editionOf, hostOf } from "./team.js";

/** A stop is repeated often, since each lost copy is that much more flying. */
const ORDER_EVERY_MS = 50;
const SURVEY_EVERY_MS = 200;
const DEPLOY_EVERY_MS = 1000;
const STRAGGLERS_MS = 300;
export const PATIENCE_MS = 5000;

export class Control {
  private aborts = 0;

  /** `patienceMs` is how long it calls a robot that does not answer. */
  constructor(
    readonly caller: Caller,
    readonly team: Team,
    private readonly patienceMs = PATIENCE_MS,
  ) {}

  async status(): Promise<{ robots: Robot[]; answers: Heard[] }> {
    const answers = await this.survey({}, (answers) => allPresent(rollCall(this.team, answers)));
    return { robots: rollCall(this.team, answers), answers };
  }

  /** Keeps asking while a check fails, since a team that has just been switched on needs a moment. */
  async preflight(mission: Mission): Promise<Finding[]> {
    const { fleet } = this.team;
    const standard = { edition: editionOf(mission, fleet), fleet };
    const findings = (answers: readonly Heard[]) =>
      judge(rollCall(this.team, answers, mission.agents.keys()), answers, standard);
    const isSettled = (found: readonly Finding[]) =>
      passes(found) || found.every(({ what, detail }) => what !== "agent" || detail === UNDER_WAY);
    return findings(await this.survey({ inspect: true }, (answers) => isSettled(findings(answers))));
  }

  /** Throws `NotReady` unless the preflight check passes. There is no other way to start a real team. */
  async start(mission: Mission, passed?: (findings: readonly Finding[]) => void | Promise<void>): Promise<Outcome> {
    const { aborts } = this;
    let findings = await this.preflight(mission);
    if (passes(findings) && aborts === this.aborts && findings.some(({ detail }) => detail === HELD)) {
      await this.order({ verb: "release" }, ({ guarded, lost }) => guarded && !lost);
      // An abort hides whatever else makes a vehicle unfit.
      findings = (await this.preflight(mission)).map((each) =>
        each.detail === HELD ? { ...each, verdict: "failed" } : each,
      );
    }
    if (!passes(findings)) throw new NotReady(findings);
    await passed?.(findings);
    if (aborts !== this.aborts) throw new Refused("Nothing was started, as an abort came during the preflight check.");
    return this.order({ verb: "start", edition: editionOf(mission, this.team.fleet) });
  }

  /** A vehicle has stopped if either its agent or its guard says so. */
  command(verb: "pause" | "resume" | "abort"): Promise<Outcome> {
    if (verb === "abort") this.aborts += 1;
    return this.order({ verb });
  }

  async declareLost(agent: AgentName): Promise<Outcome> {
    const answers = await this.survey({}, (answers) => from("agent", answers).length > 0);
    this.requireAmong(
      agent,
      rollCall(this.team, answers).map(({ name }) => name),
    );
    return this.order({ verb: "lost", agent }, (robot) => robot.name !== agent);
  }

  /** Drones fall. Without `agent`, all of them. */
  cutMotors(agent?: AgentName): Promise<Outcome> {
    if (agent !== undefined) this.requireAmong(agent, [...this.team.guarded]);
    return this.order({ verb: "cut-motors", agent }, ({ name, guarded }) => guarded && name === (agent ?? name));
  }

  /** Every host of the mission must be there and idle, so that no team is left with two missions. */
  async deploy(mission: Mission, files: Omit<Extract<Order, { verb: "deploy" }>, "verb">): Promise<Outcome> {
    const hosts = [...new Set([...mission.agents.keys()].map((agent) => hostOf(this.team.fleet, agent)))];
    const missing = (answers: readonly Heard[]) =>
      hosts.filter((host) => !hostsIn(answers).some(({ name }) => name === host));
    const before = await this.survey({}, (answers) => missing(answers).length === 0);
    const [absent] = missing(before);
    if (absent !== undefined) {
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
    return outcome(await this.caller.ask({ order: { verb: "deploy", ...files } }, patience));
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

  async order(order: Order, concerns = (robot: Robot) => !robot.lost): Promise<Outcome> {
    const outcome = (answers: readonly Heard[]) =>
      outcomeOf(
        rollCall(this.team, answers)
          .filter(concerns)
          .map(({ name, agents, guards }) => [name, [...agents, ...guards]]),
      );
    const enough = (answers: readonly Heard[]) => answers.length > 0 && outcome(answers).silent.length === 0;
    const patience = { everyMs: ORDER_EVERY_MS, forMs: this.patienceMs, atLeastMs: STRAGGLERS_MS, enough };
    return outcome(await this.caller.ask({ order }, patience));
  }

  requireAmong(agent: AgentName, names: readonly AgentName[]): void {
    if (names.includes(agent)) return;
    const known = names.length > 0 ? `It has ${listOf(names.map(quote), "and")}.` : "No agent answers.";
    throw new Refused(`The team has no robot ${quote(agent)}. ${known}`);
  }
}
