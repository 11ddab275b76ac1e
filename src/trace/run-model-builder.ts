/** Builds a run model from events and samples as they stream past, in bounded memory. */
import type { Fleet } from "../model/fleet.js";
import type { Mission } from "../model/mission.js";
import type { TraceEvent } from "../protocol/trace.js";
import { Stints } from "./coverage.js";
import { packMission, type Sample, siteOf, type RunModel, type Stint } from "./run-model.js";
import { Tracks } from "./tracks.js";

/** A mission of 10,000 steps has about 50,000 events. */
const MOST_EVENTS = 150_000;
const MOST_CHATTER = 50_000;
const MOST_VERDICTS = 2000;
const CHATTER = new Set(["sent", "heard", "refused"]);

export class RunModelBuilder {
  private readonly events: TraceEvent[] = [];
  private readonly tracks: Tracks;
  private readonly stints: Stints | undefined;
  private readonly room = { chatter: MOST_CHATTER, decisions: MOST_EVENTS, verdicts: MOST_VERDICTS };
  private endT = 0;

  constructor(
    private readonly mission: Mission,
    private readonly fleet: Fleet | undefined,
    /** Called as a sweep begins and as it ends. */
    private readonly onStint?: (stint: Stint) => void,
  ) {
    this.stints = fleet && new Stints(fleet);
    this.tracks = new Tracks(mission.agents.size);
  }

  /** Whether it was kept. */
  note(event: TraceEvent): boolean {
    this.endT = Math.max(this.endT, event.t);
    if (event.kind === "sent" && event.purpose === "link") return false;
    const kind = CHATTER.has(event.kind) ? "chatter" : event.kind === "finished" ? "verdicts" : "decisions";
    if (this.room[kind]-- <= 0) return false;
    this.events.push(event);
    for (const stint of this.stints?.note(event) ?? []) this.onStint?.(stint);
    return true;
  }

  sample(sample: Sample): void {
    this.endT = Math.max(this.endT, sample.t);
    this.tracks.add(sample);
  }

  /** Says what there was no room for. */
  omissions(): string[] {
    const omitted = (count: number, what: string) =>
      count < 0 ? [`The last ${(-count).toLocaleString("en")} ${what} are left out. muster export has them all.`] : [];
    return [...omitted(this.room.decisions, "decisions"), ...omitted(this.room.chatter, "messages")];
  }

  runModel(notes: readonly string[] = []): RunModel {
    const events = this.events.toSorted((a, b) => a.t - b.t);
    return {
      mission: packMission(this.mission),
      site: siteOf(this.fleet),
      events,
      samples: this.tracks.all(),
      coverage: this.stints?.coverage(this.tracks),
      stints: this.stints?.all,
      endT: this.endT,
      notes: [...notes, ...this.omissions()],
    };
  }
}
