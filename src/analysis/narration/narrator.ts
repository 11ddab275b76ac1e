/** A trace told to a person as it happens: who took which role and why, a timeline, and the verdict with its cause. */
import type { Mission } from "../../model/mission.js";
import { listOf } from "../../model/names.js";
import { titleOf } from "../../protocol/paths.js";
import type { EventOf, TraceEvent } from "../../protocol/trace.js";
import { History } from "../../trace/history.js";
import { conclude, type Paint, unpainted } from "./conclusion.js";
import { formatTime, phrase } from "./phrases.js";

export type { Paint };

const TIME_WIDTH = 10;
/** It is news here that a teammate has come to know of these. */
const RETOLD: ReadonlySet<TraceEvent["kind"]> = new Set(["unlearned", "progressed"] as const);

export class Narrator {
  private readonly agentWidth: number;
  private readonly history: History;

  constructor(
    private readonly mission: Mission,
    private readonly paint: Paint = unpainted,
  ) {
    this.agentWidth = Math.min(24, Math.max(...Array.from(mission.agents.keys(), (name) => name.length)));
    this.history = new History(mission, { forgetful: true });
  }

  /** The lines that an event is worth, which for most of the protocol's work is none. */
  tell(event: TraceEvent): string[] {
    const isInherited = event.kind === "established" && this.history.isInherited(event);
    if (!this.note(event)) return [];
    if (event.kind !== "established") return this.line(event);
    return isInherited
      ? this.line(event, { text: `now leads ${titleOf(event.plan)}`, tone: "cyan" })
      : [...this.line(event), ...this.roles(event)];
  }

  /** As `tell`, for one who wants only the conclusion. False if the event is no news. */
  note(event: TraceEvent): boolean {
    this.history.note(event);
    return !this.history.echoes.has(event) || RETOLD.has(event.kind);
  }

  /** The verdict and its cause or, if there was none, what each agent is waiting for. `stopped` says why it ended. */
  conclude(stopped?: string): string[] {
    return conclude(this.history, this.paint, stopped);
  }

  private line(event: TraceEvent, told = phrase(event)): string[] {
    if (!told) return [];
    const { paint } = this;
    const text = told.tone ? paint(told.tone, told.text) : told.text;
    return [
      `${paint("dim", formatTime(event.t).padStart(TIME_WIDTH))}  ${event.agent.padEnd(this.agentWidth)}  ${text}`,
    ];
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
}
