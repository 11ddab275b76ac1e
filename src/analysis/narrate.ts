/** A trace told to a person as it happens: who took which role and why, a timeline, and the verdict with its cause. */
import type { AgentName, Mission } from "../language/model.js";
import { counted, listOf } from "../language/names.js";
import type { TraceEvent, Wait } from "../protocol/trace.js";
import { Causes } from "./narrate-causes.js";
import { clock, phrase, titleOf, type Tone } from "./narrate-phrases.js";

export type Paint = (style: Tone | "bold", text: string) => string;
type Of<Kind> = Extract<TraceEvent, { kind: Kind }>;

const TIME_WIDTH = 10;
const MOST_WAITS = 40;

export class Narrator {
  private readonly agentWidth: number;
  private readonly causes: Causes;
  /** The last news told on each subject. */
  private readonly told = new Map<string, string>();
  private readonly down = new Map<AgentName, string>();
  private readonly waits = new Map<AgentName, readonly Wait[]>();
  private finish?: Of<"finished">;
  private lastT = 0;

  constructor(
    private readonly mission: Mission,
    private readonly paint: Paint = (_, text) => text,
  ) {
    this.agentWidth = Math.min(24, Math.max(...Array.from(mission.agents.keys(), (name) => name.length)));
    this.causes = new Causes(mission);
  }

  /** The lines that an event is worth, which for most of the protocol's work is none. */
  tell(event: TraceEvent): string[] {
    this.remember(event);
    if (!this.isNews(event)) return [];
    const told = phrase(event);
    if (!told) return [];
    const { paint } = this;
    const text = told.tone ? paint(told.tone, told.text) : told.text;
    const line = `${paint("dim", clock(event.t).padStart(TIME_WIDTH))}  ${event.agent.padEnd(this.agentWidth)}  ${text}`;
    return event.kind === "established" ? [line, ...this.roles(event)] : [line];
  }

  /** The verdict and its cause or, if there was none, what each agent is waiting for. `stopped` says why it ended. */
  conclude(stopped = `by ${clock(this.lastT)}`): string[] {
    const { finish, paint, mission } = this;
    if (!finish) return [paint("bold", paint("yellow", `${mission.goal} has no verdict ${stopped}.`)), ...this.stall()];
    const [tone, verb] = finish.result === "success" ? (["green", "succeeded"] as const) : (["red", "failed"] as const);
    const headline = paint("bold", paint(tone, `${mission.goal} ${verb} at ${clock(finish.t)}`));
    const causes = finish.result === "failure" ? this.causes.ofFailure(mission.goal) : [];
    return [`${headline}: ${finish.because}.`, ...causes.map((cause) => `  ${cause}`), ...this.absentees()];
  }

  /** Many agents perceive one event or wind up one plan, and a new leader declares again the plans that it inherits. */
  private isNews(event: TraceEvent): boolean {
    const [subject, news] =
      event.kind === "perceived"
        ? [event.event, event.payload]
        : event.kind === "established"
          ? [event.plan, [event.recipe, event.roles]]
          : event.kind === "winding-up"
            ? [event.plan, event.result]
            : [];
    if (subject === undefined) return true;
    const [key, text] = [`${event.kind} ${subject}`, JSON.stringify([news])];
    return this.told.get(key) !== text && Boolean(this.told.set(key, text));
  }

  private remember(event: TraceEvent): void {
    this.lastT = event.t;
    this.causes.note(event);
    if (event.kind === "closed")
      for (const kind of ["established", "winding-up"]) this.told.delete(`${kind} ${event.plan}`);
    if (event.kind === "finished") this.finish ??= event;
    if (event.kind === "waiting") this.waits.set(event.agent, event.waits);
    if (event.kind === "killed") this.down.set(event.agent, `was killed at ${clock(event.t)}`);
    if (event.kind === "crashed") this.down.set(event.agent, `crashed at ${clock(event.t)}`);
    if (event.kind === "paused") this.down.set(event.agent, `has been frozen since ${clock(event.t)}`);
    if (event.kind === "restarted" || event.kind === "unpaused") this.down.delete(event.agent);
  }

  private roles({ recipe, roles, why }: Of<"established">): string[] {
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
        if (!waiters.get(what)?.push(agent)) waiters.set(what, [agent]);
      }
    }
    const lines = [...waiters].map(([what, all]) => {
      const agents = [...new Set(all)];
      return `  ${listOf(agents)} ${agents.length === 1 ? "is" : "are"} waiting ${what}.`;
    });
    if (lines.length > MOST_WAITS) {
      lines.splice(MOST_WAITS, Infinity, `  The trace lists ${counted(lines.length - MOST_WAITS, "more wait")}.`);
    }
    return [...lines, ...this.absentees()];
  }

  private absentees(): string[] {
    return [...this.down].map(([agent, fate]) => `  ${agent} ${fate}.`);
  }
}
