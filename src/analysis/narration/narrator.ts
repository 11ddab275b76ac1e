/** A trace told to a person as it happens: who took which role and why, a timeline, and the verdict with its cause. */
import { append } from "../../model/graph.js";
import type { AgentName, Mission } from "../../model/mission.js";
import { counted, listOf } from "../../model/names.js";
import { isReaction, titleOf } from "../../protocol/paths.js";
import type { EventOf, TraceEvent, Wait } from "../../protocol/trace.js";
import { Causes } from "./causes.js";
import { contactText, formatTime, isCircular, phrase, type Tone } from "./phrases.js";

export type Paint = (style: Tone | "bold", text: string) => string;

const TIME_WIDTH = 10;
const MOST_WAITS = 40;
const MOST_CONTACTS = 10;
const LEAVINGS: ReadonlySet<TraceEvent["kind"]> = new Set(["killed", "crashed", "paused"] as const);
const RETURNS: ReadonlySet<TraceEvent["kind"]> = new Set(["restarted", "unpaused"] as const);

export class Narrator {
  private readonly agentWidth: number;
  private readonly causes: Causes;
  /** The last news told on each subject. */
  private readonly told = new Map<string, string>();
  private readonly plans = new Map<string, EventOf<"established">>();
  /** Those who know the verdict, and those who are running and do not. */
  private readonly informed = new Set<AgentName>();
  private readonly engaged: Set<AgentName>;
  private readonly down = new Map<AgentName, string>();
  private readonly waits = new Map<AgentName, readonly Wait[]>();
  /** The plans of the tasks that have not ended. */
  private readonly tasks = new Set<string>();
  private readonly contacts: EventOf<"contact">[] = [];
  private finish?: EventOf<"finished">;
  private lastT = 0;

  constructor(
    private readonly mission: Mission,
    private readonly paint: Paint = (_, text) => text,
  ) {
    this.agentWidth = Math.min(24, Math.max(...Array.from(mission.agents.keys(), (name) => name.length)));
    this.causes = new Causes(mission);
    this.engaged = new Set(mission.agents.keys());
  }

  /** The lines that an event is worth, which for most of the protocol's work is none. */
  tell(event: TraceEvent): string[] {
    if (!this.note(event)) return [];
    if (event.kind === "established") return this.introduce(event);
    return this.isNews(event) ? this.line(event) : [];
  }

  /** As `tell`, for one who wants only the conclusion. False if the event no longer matters. */
  note(event: TraceEvent): boolean {
    if (this.isMoot(event)) return false;
    this.remember(event);
    return true;
  }

  /** The verdict and its cause or, if there was none, what each agent is waiting for. `stopped` says why it ended. */
  conclude(stopped = `by ${formatTime(this.lastT)}`): string[] {
    const { finish, paint, mission } = this;
    if (!finish) return [paint("bold", paint("yellow", `${mission.goal} has no verdict ${stopped}.`)), ...this.stall()];
    const [tone, verb] = finish.result === "success" ? (["green", "succeeded"] as const) : (["red", "failed"] as const);
    const headline = paint("bold", paint(tone, `${mission.goal} ${verb} at ${formatTime(finish.t)}`));
    const because = isCircular(mission.goal, finish.because) ? "" : `: ${finish.because}`;
    const causes = finish.result === "failure" ? this.causes.ofFailure(mission.goal) : [];
    return [`${headline}${because}.`, ...causes.map((cause) => `  ${cause}`), ...this.mishaps()];
  }

  private line(event: TraceEvent, told = phrase(event)): string[] {
    if (!told) return [];
    const { paint } = this;
    const text = told.tone ? paint(told.tone, told.text) : told.text;
    return [
      `${paint("dim", formatTime(event.t).padStart(TIME_WIDTH))}  ${event.agent.padEnd(this.agentWidth)}  ${text}`,
    ];
  }

  /** A new leader declares again the plans that it inherits, with finished steps under those who did them. */
  private introduce(event: EventOf<"established">): string[] {
    const { plan, recipe, roles, leader } = event;
    const before = this.plans.get(plan);
    this.plans.set(plan, event);
    const isInherited =
      before?.recipe === recipe && Object.entries(roles).some(([step, [holder]]) => before.roles[step]?.[0] === holder);
    if (!isInherited) return [...this.line(event), ...this.roles(event)];
    // Who leads the goal's plan is told by the election.
    if (before.leader === leader || plan === this.mission.goal) return [];
    return this.line(event, { text: `now leads ${titleOf(plan)}`, tone: "cyan" });
  }

  /** A scenario's faults go on after the mission is over for everybody. Only one who returns unaware still matters. */
  private isMoot({ kind, agent }: TraceEvent): boolean {
    if (!this.finish || this.engaged.size > 0) return false;
    return RETURNS.has(kind) ? this.informed.has(agent) : LEAVINGS.has(kind) || kind === "fault" || kind === "healed";
  }

  /** Many agents perceive one event or wind up one plan, and a reaction's leader concludes it until it is closed. */
  private isNews(event: TraceEvent): boolean {
    if (event.kind === "accepted") return !this.tasks.has(event.plan) && Boolean(this.tasks.add(event.plan));
    if (event.kind === "task-ended") return this.tasks.delete(event.plan) || !event.again;
    if (event.kind === "finishing") return !event.again;
    const [subject, news] =
      event.kind === "perceived"
        ? [event.event, event.payload]
        : event.kind === "winding-up"
          ? [event.plan, event.result]
          : event.kind === "concluded" && isReaction(event.step)
            ? [event.step, event.result]
            : [];
    if (subject === undefined) return true;
    const [key, text] = [`${event.kind} ${subject}`, JSON.stringify([news])];
    return this.told.get(key) !== text && Boolean(this.told.set(key, text));
  }

  private remember(event: TraceEvent): void {
    this.lastT = event.t;
    this.causes.note(event);
    if (event.kind === "closed") {
      this.plans.delete(event.plan);
      for (const kind of ["winding-up", "concluded"]) this.told.delete(`${kind} ${event.plan}`);
    }
    if (event.kind === "finished") {
      this.finish ??= event;
      this.informed.add(event.agent);
    }
    if (event.kind === "finished" || LEAVINGS.has(event.kind)) this.engaged.delete(event.agent);
    if (RETURNS.has(event.kind) && !this.informed.has(event.agent)) this.engaged.add(event.agent);
    if (event.kind === "contact") this.contacts.push(event);
    if (event.kind === "waiting") this.waits.set(event.agent, event.waits);
    if (event.kind === "killed") this.down.set(event.agent, `was killed at ${formatTime(event.t)}`);
    if (event.kind === "crashed") this.down.set(event.agent, `lost its agent, which crashed at ${formatTime(event.t)}`);
    if (event.kind === "paused") this.down.set(event.agent, `has been frozen since ${formatTime(event.t)}`);
    if (RETURNS.has(event.kind)) this.down.delete(event.agent);
  }

  private roles({ recipe, roles, why }: EventOf<"established">): string[] {
    const rows = (this.mission.recipes.get(recipe)?.roles ?? []).map(({ name, steps }) => {
      const role = steps.length === 1 && steps[0] === name ? titleOf(name) : `${name} (${listOf(steps.map(titleOf))})`;
      const holders = steps.flatMap((step) => (Object.hasOwn(roles, step) ? roles[step]! : []));
      const reason = Object.hasOwn(why, name) ? this.paint("dim", ` - ${why[name]}`) : "";
      return `${role}: ${this.paint("bold", listOf([...new Set(holders)]) || "nobody")}${reason}`;
    });
    const indent = " ".repeat(TIME_WIDTH + this.agentWidth + 6);
    return rows.map((row) => indent + row);
  }

  private stall(): string[] {
    const waiters = new Map<string, AgentName[]>();
    for (const [agent, waits] of this.waits) {
      for (const wait of waits) {
        const what = `for ${wait.for}${wait.step === undefined ? "" : `, in ${titleOf(wait.step)}`}`;
        append(waiters, what, agent);
      }
    }
    const lines = [...waiters].map(([what, all]) => {
      const agents = [...new Set(all)];
      return `  ${listOf(agents)} ${agents.length === 1 ? "is" : "are"} waiting ${what}.`;
    });
    if (lines.length > MOST_WAITS) {
      lines.splice(MOST_WAITS, Infinity, `  The trace lists ${counted(lines.length - MOST_WAITS, "more wait")}.`);
    }
    return [...lines, ...this.mishaps()];
  }

  /** Who is down, and what was run into. */
  private mishaps(): string[] {
    const { contacts, paint } = this;
    const told = contacts
      .slice(0, MOST_CONTACTS)
      .map((it) => `${it.agent} ran into ${contactText(it)}, at ${formatTime(it.t)}.`);
    if (contacts.length > told.length)
      told.push(`The trace lists ${counted(contacts.length - told.length, "more contact")}.`);
    return [
      ...[...this.down].map(([agent, fate]) => `  ${agent} ${fate}.`),
      ...told.map((line) => `  ${paint("red", line)}`),
    ];
  }
}
