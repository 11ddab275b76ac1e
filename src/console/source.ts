/** Where a console's picture comes from, and where its commands go. */
import { NEVER, type Observable, Subject } from "rxjs";
import type { Fleet } from "../language/fleet/model.js";
import type { Mission } from "../language/model.js";
import { Refused } from "../operator/responder.js";
import type { TraceEvent } from "../protocol/trace.js";
import { Chronicle } from "../views/chronicle.js";
import type { Command, Run, Update } from "../views/feed.js";
import type { Sample, Story } from "../views/story.js";

export interface Source {
  /** All that has happened so far. Later updates go on from there. */
  snapshot(): Update;
  run(): Run;
  readonly updates$: Observable<Update>;
  /** Gives words for the operator, or none. Throws a `Refused` if it was not carried out. */
  command(command: Command): string | Promise<string>;
  close(): void | Promise<void>;
}

export function recordedSource(story: Story): Source {
  const run = { source: "bag", stage: "over", t: story.endT, speed: 0, reachedSpeed: 0 } as const;
  return {
    snapshot: () => ({ run, story }),
    run: () => run,
    updates$: NEVER,
    command() {
      throw new Refused("A recording takes no commands.");
    },
    close() {},
  };
}

/** Keeps the story of a run under way, for pages that open later, and the news of it, for those that are open. */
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
    if (!always && events.length + samples.length === 0) return;
    [this.events, this.samples] = [[], []];
    this.updates$.next({ run: this.run(), events, samples });
  }

  snapshot(): Update {
    this.flush();
    return { run: this.run(), story: this.chronicle.story() };
  }

  clear(): void {
    [this.chronicle, this.events, this.samples] = [new Chronicle(this.mission, this.fleet), [], []];
  }
}
