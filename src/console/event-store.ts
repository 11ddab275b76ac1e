/** Keeps the story of a run under way, for pages that open later, and the news of it, for those that are open. */
import { Subject } from "rxjs";
import type { Fleet } from "../model/fleet.js";
import type { Mission } from "../model/mission.js";
import type { TraceEvent } from "../protocol/trace.js";
import { Chronicle } from "../trace/run-builder.js";
import type { Sample } from "../trace/run-model.js";
import type { Run, Update } from "../views/feed.js";

export class Newsroom {
  readonly updates$ = new Subject<Update>();
  private chronicle: Chronicle;
  private events: TraceEvent[] = [];
  private samples: Sample[] = [];

  constructor(
    private readonly mission: Mission,
    private readonly fleet: Fleet | undefined,
    private readonly run: () => Run,
  ) {
    this.chronicle = new Chronicle(mission, fleet);
  }

  note(event: TraceEvent): void {
    if (this.chronicle.note(event)) this.events.push(event);
  }

  sample(sample: Sample): void {
    this.chronicle.sample(sample);
    this.samples.push(sample);
  }

  flush(always = false): void {
    const { events, samples } = this;
    const notes = this.chronicle.omissions();
    if (!always && events.length + samples.length + notes.length === 0) return;
    [this.events, this.samples] = [[], []];
    this.updates$.next({ run: this.run(), events, samples, ...(notes.length > 0 && { notes }) });
  }

  snapshot(): Update {
    this.flush();
    return { run: this.run(), story: this.chronicle.story() };
  }

  clear(): void {
    [this.chronicle, this.events, this.samples] = [new Chronicle(this.mission, this.fleet), [], []];
  }
}
