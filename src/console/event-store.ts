/** Stores a run's events and samples for pages that open later, and sends new ones to those that are open. */
import { Subject } from "rxjs";
import type { Fleet } from "../model/fleet.js";
import type { Mission } from "../model/mission.js";
import type { TraceEvent } from "../protocol/trace.js";
import { RunModelBuilder } from "../trace/run-model-builder.js";
import type { Sample, Stint } from "../trace/run-model.js";
import type { Run, Update } from "../views/feed.js";

export class EventStore {
  readonly updates$ = new Subject<Update>();
  private builder: RunModelBuilder;
  private events: TraceEvent[] = [];
  private samples: Sample[] = [];
  private stints: Stint[] = [];

  constructor(
    private readonly mission: Mission,
    private readonly fleet: Fleet | undefined,
    private readonly run: () => Run,
  ) {
    this.builder = this.newBuilder();
  }

  note(event: TraceEvent): void {
    if (this.builder.note(event)) this.events.push(event);
  }

  sample(sample: Sample): void {
    this.builder.sample(sample);
    this.samples.push(sample);
  }

  flush(always = false): void {
    const { events, samples, stints } = this;
    const notes = this.builder.omissions();
    if (!always && events.length + samples.length + notes.length === 0) return;
    [this.events, this.samples, this.stints] = [[], [], []];
    this.updates$.next({ run: this.run(), events, samples, stints, ...(notes.length > 0 && { notes }) });
  }

  snapshot(): Update {
    this.flush();
    return { run: this.run(), runModel: this.builder.runModel() };
  }

  clear(): void {
    [this.builder, this.events, this.samples, this.stints] = [this.newBuilder(), [], [], []];
  }

  private newBuilder(): RunModelBuilder {
    return new RunModelBuilder(this.mission, this.fleet, (stint) => this.stints.push(stint));
  }
}
