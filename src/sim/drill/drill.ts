/**
 * The embedded world with a person in one agent's place. That agent's kernel still forms plans and keeps its leases,
 * but the person does its steps, and stands between it and the facts: it is given only what they choose to tell, and
 * they hear only what the role would be told unasked and what they ask for themselves.
 */
import type { Clock } from "../../agent/ports.js";
import { coach } from "../../analysis/coach/coach.js";
import { type Conduct, type Finding, lastOn } from "../../analysis/coach/conduct.js";
import type { Move, TimedMove } from "../../analysis/coach/moves.js";
import { type Role, writtenName } from "../../analysis/coach/role.js";
import { literalText } from "../../analysis/graphs/words.js";
import { detail, phrase } from "../../analysis/narration/phrases.js";
import type { AgentName, Mission } from "../../model/mission.js";
import type { Scenario } from "../../model/scenario.js";
import { actionOf, labelOf, titleOf } from "../../protocol/paths.js";
import type { EventOf, TraceEvent, Verdict } from "../../protocol/trace.js";
import { historyOf } from "../../trace/history.js";
import { sees, type Field, type RunOptions } from "../run.js";
import { World } from "../simulate.js";
import { Crews } from "./crews.js";
import { TraineeBody, type Result } from "./trainee-body.js";

export interface DrillOptions {
  readonly world: Omit<RunOptions, "onEvent">;
  readonly role: Role;
  /** Says when each step is due. */
  readonly hints?: boolean;
  /** What the trainee sees and hears. `who` is absent for their own doings. */
  readonly show: (t: number, who: AgentName | undefined, text: string) => void;
}

/** What anybody in the room would notice of a teammate. */
const IN_VIEW: ReadonlySet<TraceEvent["kind"]> = new Set([
  ...(["started", "ended", "concluded", "perceived", "reacted", "acquired", "allotted"] as const),
  ...(["reassigned", "given-up", "unfilled"] as const),
]);
const ENDINGS = { success: "complete", failure: "fail at", cancelled: "must leave off" } as const;

export class Drill {
  readonly trace: TraceEvent[] = [];
  readonly conduct: Conduct = { deeds: [], news: [], tellings: [], questions: [] };
  verdict: Verdict | undefined;
  /** While a person is there, a team that is stuck waits for them. */
  attended = false;
  private readonly world: World;
  private traineeBody!: TraineeBody;
  private crews!: Crews;
  /** Whether the trainee has given up. */
  quit = false;
  /** Each fact's last value among the teammates who know it at first hand, and the facts that were asked about. */
  private readonly firstHand = new Map<string, { readonly is: boolean | null; readonly from: AgentName }>();
  private readonly asked = new Set<string>();

  constructor(private readonly options: DrillOptions) {
    const { world, role } = options;
    this.world = new World({
      ...world,
      mission: withTrainee(world.mission, role),
      scenario: outOfSight(world.scenario, world.mission, role.trainee),
      field: (clock) => this.withTraineeBody(world.field?.(clock), clock),
      onEvent: (event) => this.notice(event),
    });
    const trainee = world.mission.agents.get(role.trainee)!;
    for (const change of world.scenario.facts ?? [])
      if (sees(trainee, change)) this.world.script(change.atMs, () => this.find(change.fact, change.is, "see"));
  }

  /** No earlier than any instant that has been run. */
  play(move: TimedMove): void {
    this.world.script(move.atMs, () => this.make(move));
  }

  /** False once the drill is over. */
  runUntil(untilMs: number): boolean {
    while (!this.verdict && !this.quit) {
      if (this.world.schedule.nextMs >= untilMs && untilMs < this.options.world.scenario.limitMs) return true;
      if (!this.world.advance()) break;
    }
    return false;
  }

  get nowT(): number {
    return this.world.schedule.nowMs / 1000;
  }

  debrief(graceMs: number): Finding[] {
    const { trace, conduct, nowT: endT, options } = this;
    const history = historyOf(options.world.mission, trace);
    return coach({ history, role: options.role, conduct, endT, graceS: graceMs / 1000 });
  }

  private withTraineeBody(field: Field | undefined, clock: Clock): Field {
    const { role } = this.options;
    this.crews = new Crews(role, clock, (agent, { step, args }) =>
      this.show(agent, `starts ${titleOf(step)}${detail(args)}`),
    );
    return {
      body: (agent, scripted, note) => {
        const body = field?.body(agent, scripted, note) ?? scripted;
        if (agent !== role.trainee) return this.crews.patient(agent, body);
        return (this.traineeBody = new TraineeBody(body, clock, {
          chose: (deed, waits) => {
            this.conduct.deeds.push(deed);
            if (waits)
              this.show(undefined, `are early for ${labelOf(deed.step)}, and your vehicle waits until it is due`);
          },
          began: ({ step }, goal) => this.show(undefined, `begin ${labelOf(step)}${detail(goal?.args)}`),
          answered: ({ step }) => this.crews.settle(step),
          saw: (fact, is) => lastOn(this.conduct.news, fact, Infinity)?.is === is || this.find(fact, is, "see"),
          ended: ({ step }, result) => {
            this.show(undefined, `${ENDINGS[result as keyof typeof ENDINGS] ?? "cannot do"} ${labelOf(step)}`);
            const made = result === "success" ? role.steps.get(step)?.makes : [];
            for (const { fact, is } of made ?? []) this.find(fact, is, "know");
          },
        }));
      },
      distanceM: (a, b) => field?.distanceM(a, b),
      tune: (radio) => field?.tune?.(radio),
      inflict: (fault) => field?.inflict?.(fault),
      obey: (command) => field?.obey?.(command),
      status: (agent) => field?.status?.(agent),
      busy: () => this.attended || field?.busy() === true,
    };
  }

  private make(move: Move): void {
    const { nowT: t, conduct } = this;
    if (move.verb === "quit") this.quit = true;
    else if (move.verb === "do") {
      if (!this.traineeBody.do(move.step, this.answer(move)))
        this.show(undefined, `will do ${labelOf(move.step)} next`);
    } else if (move.verb === "tell") {
      conduct.tellings.push({ t, fact: move.fact, is: move.is });
      this.show(undefined, `say that ${literalText(move)}`);
      this.world.reveal(move.fact, move.is, this.options.role.trainee);
    } else {
      const { fact } = move;
      conduct.questions.push({ t, fact });
      this.show(undefined, `ask whether ${fact}`);
      this.world.script(this.world.schedule.nowMs + 2 * this.options.world.scenario.radio.delayMs, () =>
        this.reply(fact),
      );
    }
  }

  private answer({ step, choice }: Extract<Move, { verb: "do" }>): Partial<Result> | undefined {
    if (choice === undefined) return undefined;
    if (this.options.world.mission.decisions?.get(actionOf(step))?.options)
      return { result: "success", outputs: { choice } };
    return { result: choice === "yes" ? "success" : "failure" };
  }

  /** Whoever is asked keeps the trainee told from then on, as agents do for each other. */
  private reply(fact: string): void {
    const { agents, facts } = this.options.world.mission;
    this.asked.add(fact);
    const observer = [...agents.values()].find(
      ({ name, observes }) => observes?.has(fact) && name !== this.options.role.trainee,
    );
    const {
      is = facts?.get(fact)?.initially ?? null,
      from = observer?.name ?? this.options.role.wanted.get(fact)?.from[0],
    } = this.firstHand.get(fact) ?? {};
    if (from === undefined || !this.world.status(from)) this.show(undefined, "get no answer");
    else this.hear(fact, is, from);
  }

  private hear(fact: string, is: boolean | null, from: AgentName): void {
    this.conduct.news.push({ t: this.nowT, fact, is, from });
    this.show(from, is === null ? `cannot say whether ${fact}` : `tells you that ${literalText({ fact, is })}`);
  }

  private find(fact: string, is: boolean | null, verb: "see" | "know"): void {
    const { role } = this.options;
    this.conduct.news.push({ t: this.nowT, fact, is });
    this.show(undefined, is === null ? `cannot ${verb} whether ${fact}` : `${verb} that ${literalText({ fact, is })}`);
    // With nobody to tell, the trainee's own agent must still know it, or it would not call for their next step.
    if (!role.owed.has(fact)) this.world.reveal(fact, is, role.trainee);
  }

  private notice(event: TraceEvent): void {
    const { role, hints, world } = this.options;
    if (event.kind === "sent") return;
    this.trace.push(event);
    this.crews.notice(event);
    const own = event.agent === role.trainee;
    switch (event.kind) {
      case "finished":
        this.verdict ??= event.result;
        return;
      case "believed":
        return this.overhear(event);
      case "asked":
        if (event.of.includes(role.trainee) && role.own.has(event.fact))
          this.show(event.agent, `asks you whether ${event.fact}`);
        return;
      case "whistle":
        return this.show("The team", `begins ${titleOf(event.plan)}`);
      case "started": {
        const call = labelOf(writtenName(event.step)) + detail(event.args);
        if (!own && this.crews.waits(event.step))
          return this.show(event.agent, `is ready for ${titleOf(event.step)}, and waits for you`);
        if (own && hints) this.show(undefined, `are due to do ${call}`);
        // Nobody can answer a question that they have not seen.
        else if (own && world.mission.decisions?.has(event.action)) this.show(undefined, `are asked ${call}`);
        break;
      }
      case "suspended":
      case "resumed":
        if (own)
          this.show(undefined, `${event.kind === "resumed" ? "may go on with" : "must hold"} ${titleOf(event.step)}`);
        return;
    }
    const text = IN_VIEW.has(event.kind) ? phrase(event)?.text : undefined;
    const personal = event.kind === "started" || event.kind === "ended";
    if (text && !(own && personal)) this.show(personal || event.kind === "perceived" ? event.agent : "The team", text);
  }

  private overhear({ agent, fact, is, from }: EventOf<"believed">): void {
    const { role, world } = this.options;
    if (agent === role.trainee) {
      const source = from ?? this.firstHand.get(fact)?.from;
      const isNews = source !== undefined && lastOn(this.conduct.news, fact, Infinity)?.is !== is;
      if (isNews && role.wanted.get(fact)?.unasked && !this.asked.has(fact)) this.hear(fact, is, source);
    } else if (from === undefined && this.firstHand.get(fact)?.is !== is) {
      this.firstHand.set(fact, { is, from: agent });
      if (this.asked.has(fact))
        this.world.script(this.world.schedule.nowMs + world.scenario.radio.delayMs, () => this.hear(fact, is, agent));
    }
  }

  private show(who: AgentName | undefined, text: string): void {
    this.options.show(this.nowT, who, text);
  }
}

/** A teammate that asks the trainee must wait for their word, and not act on what was so at first. */
function withTrainee(mission: Mission, { trainee, owed }: Role): Mission {
  const agents = new Map(mission.agents).set(trainee, { ...mission.agents.get(trainee)!, trainee: true });
  const facts = new Map(mission.facts);
  for (const [fact, { presumed }] of owed) facts.set(fact, { ...facts.get(fact), initially: presumed });
  return { ...mission, agents, facts };
}

/** The scenario's facts, for every agent but the trainee's. */
function outOfSight(scenario: Scenario, { agents }: Mission, trainee: AgentName): Scenario {
  const facts = (scenario.facts ?? []).flatMap((change) =>
    [...agents.values()]
      .filter((agent) => agent.name !== trainee && sees(agent, change))
      .map(({ name }) => ({ ...change, by: name })),
  );
  return { ...scenario, facts };
}
