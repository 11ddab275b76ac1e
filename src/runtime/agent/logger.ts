/** What an agent's process prints. */
import type { Run } from "../../agent/journal/run.js";
import { Narrator } from "../../analysis/narration/narrator.js";
import { formatTime } from "../../analysis/narration/phrases.js";
import { listOf } from "../../model/names.js";
import type { TraceEvent, Verdict } from "../../protocol/trace.js";
import { paintFor, printableLine, printError, printJson, printLines } from "../output.js";
import type { AgentConfig } from "./config.js";

export interface LogOptions {
  readonly json?: boolean;
  readonly traceLink?: boolean;
  readonly quiet?: boolean;
  /** A person is answering here, and the narration would bury their prompts. */
  readonly terminal?: boolean;
}

export class Logger {
  verdict: Verdict | undefined;
  private readonly narrator: Narrator;
  private waiting = "";

  constructor(
    private readonly config: AgentConfig,
    private readonly run: Run,
    private readonly options: LogOptions,
  ) {
    this.narrator = new Narrator(config.mission, paintFor("stdout"));
  }

  begin(journalPath: string, waits: boolean): void {
    const { self, mission, world, drives, fleet } = this.config;
    const verb = this.run.rejoined ? "rejoins its unfinished run" : "is ready for a new run";
    this.say([
      `${self} ${verb} of ${mission.goal}. Its journal is ${journalPath}.`,
      ...(drives || fleet.members?.has(self) || world === "real"
        ? []
        : ["It has no vehicle, so its actions are only rehearsed."]),
      ...(this.config.founding
        ? ["It joins as a recruit, and works once the team has started."]
        : waits
          ? [
              this.run.rejoined
                ? "It carries on as soon as it hears that the team has started."
                : "It waits for `muster start`.",
            ]
          : []),
    ]);
  }

  log(event: TraceEvent): void {
    const { json, traceLink, quiet, terminal } = this.options;
    if (event.kind === "finished") this.verdict = event.result;
    if (event.kind === "sent" && event.purpose === "link" && !traceLink) return;
    if (json) printJson({ ...event, time: this.run.originMs / 1000 + event.t });
    if (event.kind === "refused" && (json || quiet || terminal)) {
      this.warn(`refused ${event.from ?? "something on the radio"}: ${event.because}`);
    }
    if (json || quiet) return;
    // The narrator needs every event for its conclusion.
    const lines = this.narrator.tell(event);
    if (!terminal) this.say([...lines, ...this.waits(event)]);
  }

  warn(text: string): void {
    // What a broker or an unknown sender says must not reach the terminal as commands.
    printError(`${this.config.self}: ${printableLine(text.trim())}\n`);
  }

  end(): void {
    this.say(this.narrator.conclude("as this agent stops"));
    if (this.run.rejoined && this.verdict)
      this.say([`That is the verdict of the run that ${this.config.self} rejoined. Its next start joins a new run.`]);
  }

  /** The narrator keeps waits for its conclusion, but a person at a live agent needs them now. */
  private waits(event: TraceEvent): string[] {
    if (event.kind !== "waiting" || this.verdict) return [];
    const waiting = listOf([...new Set(event.waits.map((wait) => `for ${wait.for}`))], "and", 3);
    const news = waiting !== "" && waiting !== this.waiting;
    this.waiting = waiting;
    return news
      ? [paintFor("stdout")("dim", `${formatTime(event.t).padStart(10)}  ${event.agent} waits ${waiting}`)]
      : [];
  }

  private say(lines: readonly string[]): void {
    if (!this.options.json && !this.options.quiet) printLines(lines);
  }
}
