/** What the page knows, and which moment of it is being looked at. */
import type { Mission } from "../../model/mission.js";
import type { TraceEvent } from "../../protocol/trace.js";
import { History, historyOf } from "../../trace/history.js";
import type { Places } from "../../trace/places.js";
import {
  type Coverage,
  type Site,
  type RunModel,
  type Spot,
  type Stint,
  unpackMission,
} from "../../trace/run-model.js";
import { countUntil, Tracks } from "../../trace/tracks.js";
import type { Selection } from "../drawing.js";
import { BEAT_MS, type Run, type Update } from "../feed.js";

/** Poses come a few times a second. Drawn this far behind, a vehicle always has one ahead to glide to. */
const GLIDE_S = { embedded: 0.25, live: 0.5, bag: 0 };
/** How long a late event waits to be put in its place. Longer in a long mission, where that takes longer. */
const SORT_MS = 250;
const SORT_MS_PER_EVENT = 0.02;

/** A form's request for a click on the map. */
export interface Picking {
  readonly label: string;
  /** What the form holds so far. */
  readonly marks: Places;
  pick(spot: Spot, pxPerM: number): void;
}

export class Viewing {
  readonly mission: Mission;
  readonly site: Site;
  readonly coverage: readonly Coverage[];
  readonly stints: Stint[];
  notes: readonly string[];
  readonly tracks: Tracks;
  /** Of every event so far, and of those up to `t`. */
  whole: History;
  present: History;
  t: number;
  /** Whether `t` keeps up with a run that is under way. */
  following: boolean;
  playing = false;
  playSpeed = 1;
  selection: Selection = {};
  picking: Picking | undefined;
  /** These grow whenever `whole`, `present` or `tracks` changes, so that only what shows it is drawn again. */
  readonly versions = { whole: 0, present: 0, tracks: 0 };
  private heardMs = performance.now();
  private frameMs = performance.now();
  private sorting: ReturnType<typeof setTimeout> | undefined;

  constructor(
    runModel: RunModel,
    public run: Run,
    private readonly redraw: () => void,
  ) {
    this.mission = unpackMission(runModel.mission);
    [this.site, this.notes, this.coverage] = [runModel.site, runModel.notes, runModel.coverage ?? []];
    this.stints = [...(runModel.stints ?? [])];
    this.tracks = new Tracks(this.mission.agents.size, runModel.samples);
    this.whole = this.present = historyOf(this.mission, runModel.events);
    this.following = run.source !== "bag";
    this.t = run.t;
  }

  /** The moment at which vehicles are drawn. */
  get poseT(): number {
    return this.following && this.moving ? Math.max(0, this.t - GLIDE_S[this.run.source]) : this.t;
  }

  get endT(): number {
    return Math.max(this.run.t, this.t);
  }

  /** Whether the picture changes with no further news. */
  get moving(): boolean {
    return this.playing || (this.following && this.run.stage === "underway" && this.run.reachedSpeed > 0);
  }

  /** Changes whenever the readings may have, but while time runs only a few times a second. */
  pace(periodMs = BEAT_MS): string {
    const now = this.moving ? Math.floor(performance.now() / periodMs) : [this.t, this.versions.tracks];
    return JSON.stringify([now, this.following && this.run.silentS]);
  }

  take({ run, events = [], samples = [], stints = [], notes = this.notes }: Update): void {
    [this.run, this.notes, this.heardMs] = [run, notes, performance.now()];
    for (const sample of samples) this.tracks.add(sample);
    for (const stint of stints) this.stints[stint.index] = stint;
    if (samples.length > 0) this.versions.tracks++;
    if (events.length > 0) this.note(events);
    if (this.following) this.t = run.stage === "underway" ? Math.max(this.t, run.t) : run.t;
    this.redraw();
  }

  /** Moves time on, once for each frame. */
  tick(): void {
    const nowMs = performance.now();
    const [elapsedS, newsAgeS] = [(nowMs - this.frameMs) / 1000, Math.min(nowMs - this.heardMs, BEAT_MS) / 1000];
    this.frameMs = nowMs;
    if (this.playing) {
      this.moveTo(this.t + Math.min(elapsedS, 1) * this.playSpeed);
      if (this.t < this.run.t) return;
      if (this.run.source === "bag") this.playing = false;
      else this.follow();
    } else if (this.moving) {
      // A fast simulation sends news at every frame, and a guess would only run ahead of it.
      this.t = Math.max(this.t, this.run.t + newsAgeS * Math.min(this.run.reachedSpeed, 1));
    }
  }

  seek(t: number): void {
    this.following = false;
    if (t >= this.run.t && this.run.source !== "bag") return this.follow();
    this.moveTo(t);
    this.redraw();
  }

  follow(): void {
    [this.following, this.playing, this.t, this.present] = [true, false, this.run.t, this.whole];
    this.versions.present++;
    this.redraw();
  }

  play(playing: boolean, speed = this.playSpeed): void {
    if (playing && this.t >= this.run.t) this.seek(0);
    [this.playing, this.playSpeed, this.frameMs] = [playing, speed, performance.now()];
    this.redraw();
  }

  readonly select = (selection: Selection): void => {
    this.selection = selection;
    this.redraw();
  };

  ask(picking: Picking | undefined): void {
    this.picking = picking;
    this.redraw();
  }

  /** Putting a late event in its place means reading all of them again, so it is shown at once and moved later. */
  private note(events: readonly TraceEvent[]): void {
    const known = this.whole.events;
    const inOrder = events.every(({ t }, index) => t >= ((events[index - 1] ?? known.at(-1))?.t ?? t));
    if (!inOrder) this.sorting ??= setTimeout(() => this.sort(), SORT_MS + known.length * SORT_MS_PER_EVENT);
    if (!this.following && this.present === this.whole) this.present = historyOf(this.mission, known);
    for (const event of events) this.whole.note(event);
    if (events.every(({ kind }) => kind === "sent")) return;
    this.versions.whole++;
    this.versions.present++;
  }

  private sort(): void {
    const events = this.whole.events.toSorted((a, b) => a.t - b.t);
    [this.whole, this.sorting] = [historyOf(this.mission, events), undefined];
    this.present = this.following ? this.whole : historyOf(this.mission, events.slice(0, countUntil(events, this.t)));
    this.versions.whole++;
    this.versions.present++;
    this.redraw();
  }

  private moveTo(t: number): void {
    this.t = Math.max(0, Math.min(t, this.run.t));
    const { events } = this.whole;
    const count = countUntil(events, this.t);
    if (count === this.present.events.length) return;
    if (count < this.present.events.length) this.present = new History(this.mission);
    for (let index = this.present.events.length; index < count; index++) this.present.note(events[index]!);
    this.versions.present++;
  }
}
