/** What one vehicle knows of another that it could meet, and what it assumes once that one falls silent. */
import { covering, type Obstacle } from "../geometry/route.js";
import {
  atHeight,
  groundDistanceM,
  leftToSensors,
  lengthM,
  plannedSeparation,
  shareGround,
  type Spacing,
  straightened,
} from "../geometry/shapes.js";
import { traitsOf } from "../model/drivers.js";
import type { Fleet, Point, Vehicle } from "../model/fleet.js";
import type { Beacon, WitnessedClaim } from "./beacon.js";
import { secondsAlong, type Track } from "./forecast.js";
import { hasLayer, inHomeColumn, inLayer } from "./layers.js";
import { departures } from "./schedule/encounters.js";
import { type Itinerary, type Move, routeOf, standingAt } from "./schedule/itinerary.js";
import { Participant } from "./schedule/participant.js";

/** After this long without an answer, a vehicle counts as silent. */
const SILENT_MS = 1000;
/** With the fleet's blackout this outlasts the team's lease, so by then each side of a split knows which it is. */
const SPLIT_MS = 6000;
/** How long a drone that is to land waits for the ground below, before it takes its refuge. */
export const LANDING_WAIT_MS = 3000;
/** For braking, corners and touching down. */
const SLACK_MS = 4000;
/** Two rovers cannot each take the other to be this much later. */
const LATER_S = 0.3;
const TOGETHER_MS = 15;
/** A layer has no edge. */
const LAYER_WIDTH_M = 1e6;

export const splitMs = ({ blackoutMs }: Fleet): number => blackoutMs + SPLIT_MS;

export const couldMeet = (a: Vehicle, b: Vehicle): boolean =>
  a !== b && a.kind !== "station" && b.kind !== "station" && !leftToSensors(a, b) && shareGround(a, b);

/** `aloft` is a silent drone that would be down by now, unless its autopilot is holding it where it was. */
type Presumed = "heard" | "silent" | "aloft" | "down";

export class Neighbour {
  readonly name: string;
  /** Whether it has the right of way. */
  readonly outranks: boolean;
  /** False while it may have moved on without this vehicle's knowledge. */
  sure = true;
  /** Whether this vehicle did without it when it last asked everybody, and has not heard from it since. */
  excused = false;
  /** When its itinerary last changed. */
  private plannedAtMs = -Infinity;
  /** The one that its last beacon names, if that is known. */
  private itinerary: Itinerary | undefined;
  private participating: Participant | undefined;
  /**
   * The ids of the last itinerary that it has said this vehicle is a witness of, the last that this vehicle has agreed to
   * witness, the last that it will no longer, and the last that any witness has ended.
   */
  private readonly ids = { named: -1, witnessed: -1, fenced: -1, ended: -1 };
  private readonly spacing: Spacing;
  private last: Beacon;
  private lastAtMs = 0;
  private unansweredSinceMs = Infinity;
  /** Since when the team has done without it, and no pause has kept it in the air. */
  private absentSinceMs = Infinity;
  private witnessedDown = false;
  /** A person has said that it is not in the air. */
  private seenDown = false;
  /** Its obstacles, until they next change. */
  private known: { readonly presumed: Presumed; readonly obstacles: Obstacle[] } | undefined;
  private intruding: { readonly obstacles: Obstacle[]; readonly intrusions: Obstacle[] } | undefined;

  constructor(
    private readonly fleet: Fleet,
    private readonly self: Vehicle,
    readonly vehicle: Vehicle,
  ) {
    this.name = vehicle.name;
    this.outranks = vehicle.name < self.name;
    this.spacing = plannedSeparation(self.shape, vehicle.shape);
    this.last = { from: vehicle.name, serial: -1, claim: [vehicle.start] };
  }

  /** True if what others plan by has changed. */
  heard(beacon: Beacon, nowMs: number): boolean {
    const [{ excused, itinerary, last }, { ids }] = [this, this];
    [this.sure, this.excused] = [true, false];
    this.learn(beacon, nowMs);
    if (beacon.itinerary?.witnesses?.includes(this.self.name)) {
      ids.named = Math.max(ids.named, beacon.itinerary.id);
      // A guard that has restarted may have fenced it before, so it agrees only when everybody is asked.
      if (beacon.asks) ids.witnessed = Math.max(ids.witnessed, beacon.itinerary.id);
    }
    if (this.itinerary) return excused || this.itinerary !== itinerary;
    return !this.lacking && this.last !== last;
  }

  /** Whether the two booked their itineraries at about the same moment, and so without knowing of each other's. */
  plannedWith(other: Neighbour): boolean {
    return Math.abs(this.plannedAtMs - other.plannedAtMs) < TOGETHER_MS;
  }

  /** Whether it has an itinerary that is not known here. */
  get lacking(): boolean {
    return this.last.progress !== undefined && !this.itinerary;
  }

  /** Whether it counts on this vehicle as a witness, in vain. */
  get disowned(): boolean {
    const { itinerary, ids } = this;
    if (!itinerary) return this.lacking;
    return (
      !!itinerary.witnesses?.includes(this.self.name) && (ids.witnessed !== itinerary.id || ids.fenced >= itinerary.id)
    );
  }

  /** The serial of its last claim, if it is a rover of which only a later one would be news. */
  get settledAt(): number | undefined {
    return this.sure && this.vehicle.kind === "rover" && !this.unwitnessed() ? this.last.serial : undefined;
  }

  /**
   * Whether it must be asked about these drives. One whose itinerary has it on that ground only later need not be, since
   * it will ask, and a question tells as much as an answer.
   */
  concernedBy(drives: readonly Move[]): boolean {
    if (!this.itinerary?.witnesses) return true;
    const [claim, { passages }] = [[this.along(this.last.claim)], this.participant()!];
    const z = this.self.home.z;
    return drives.some(
      ({ a, b, fromS, toS }) =>
        covering(claim, atHeight(a, z), atHeight(b, z)) ??
        passages.some((it) => (departures(a, b, toS - fromS, it)?.[0] ?? Infinity) < fromS + LATER_S),
    );
  }

  /** Nothing unless it is a rover that Muster steers. Until its itinerary is known, it stands where it last said. */
  participant(): Participant | undefined {
    const { claim, adrift, progress } = this.last;
    if (this.vehicle.kind !== "rover" || adrift || this.excused) return undefined;
    const itinerary = this.itinerary ?? { id: -1, waypoints: [standingAt(claim.at(-1)!, 0)] };
    const { name, spacing, self } = this;
    return (this.participating ??= new Participant(name, itinerary, progress?.passedS ?? 0, spacing, self.home.z));
  }

  /** Only an answer shows that it hears this vehicle. */
  answered(): void {
    this.unansweredSinceMs = Infinity;
  }

  asked(nowMs: number): void {
    this.unansweredSinceMs = Math.min(this.unansweredSinceMs, nowMs);
  }

  witnessed({ sure, down, final, ...claim }: WitnessedClaim, nowMs: number): void {
    this.learn(claim, nowMs);
    this.sure ||= sure;
    if (final && claim.progress)
      [this.ids.ended, this.known] = [Math.max(this.ids.ended, claim.progress.id), undefined];
    if (claim.serial === this.last.serial) this.witnessedDown = down;
  }

  /** For when anybody means to do without it. A witness then lets it claim no more of its itinerary. True if one has. */
  fence(): boolean | undefined {
    const { ids, last } = this;
    const id = last.progress?.id;
    if (id === undefined) return undefined;
    ids.fenced = Math.max(ids.fenced, id);
    if (id === ids.named && id !== ids.ended) [ids.ended, this.known] = [id, undefined];
    return id === ids.ended;
  }

  lastClaim(nowMs: number): WitnessedClaim {
    const { from, serial, claim, refuges, adrift, autonomous, progress } = this.last;
    const { itinerary, sure } = this;
    const final = this.fence();
    const down = nowMs >= this.downAtMs();
    return { from, serial, claim, refuges, adrift, autonomous, progress, itinerary, sure, down, final };
  }

  /** Whether the team has given it up, with no pause in force. Its lost-link response is then under way. */
  setAbandoned(abandoned: boolean, nowMs: number): void {
    this.absentSinceMs = abandoned ? Math.min(this.absentSinceMs, nowMs) : Infinity;
  }

  unansweredMs(nowMs: number): number {
    return nowMs - this.unansweredSinceMs;
  }

  silent(nowMs: number): boolean {
    return this.unansweredMs(nowMs) >= SILENT_MS;
  }

  obstacles(nowMs: number): Obstacle[] {
    const presumed = this.presumed(nowMs);
    if (this.known?.presumed !== presumed) this.known = { presumed, obstacles: this.room(presumed) };
    return this.known.obstacles;
  }

  /** What of it may lie across a claim that it agreed to: itself, wherever it has come to be, and its unasked room. */
  intrusions(nowMs: number): Obstacle[] {
    const obstacles = this.obstacles(nowMs);
    if (this.intruding?.obstacles !== obstacles) {
      const itself = this.silent(nowMs) ? [] : [this.along(this.last.claim.slice(0, 1))];
      this.intruding = { obstacles, intrusions: [...obstacles.filter((it) => it.unasked), ...itself] };
    }
    return this.intruding.intrusions;
  }

  /** Where it would lie if it fell now. Nothing unless it is in the air. */
  shadow(): Obstacle[] {
    return this.flies() ? [this.shadowOf(this.last.claim)] : [];
  }

  /** A person says that, if it is silent, it is on the ground where it was last heard. */
  vouch(nowMs: number): void {
    this.sure = true;
    if (!this.silent(nowMs)) return;
    [this.seenDown, this.ids.ended, this.known] = [true, this.last.progress?.id ?? -1, undefined];
  }

  /** When a silent drone must have landed, if it has been given up. */
  downAtMs(): number {
    if (this.absentSinceMs === Infinity) return Infinity;
    const { home, cruiseM, lostLink, limits, battery } = this.vehicle;
    const { claim, refuges = [], adrift, autonomous } = this.last;
    const fromMs = Math.max(this.absentSinceMs, this.lastAtMs);
    if (adrift || autonomous || lostLink.then === "hold") return fromMs + battery.lastsMs;
    const layered = hasLayer(this.vehicle);
    const highestM = Math.max(layered ? cruiseM : -Infinity, ...claim.map(({ z }) => z)) - home.z;
    const levelM = [claim, ...refuges].reduce((sum, line) => sum + lengthM(line.map((it) => atHeight(it, 0))), 0);
    // In its own layer it may have flown on for as long as it had a lease, and must then come all the way back.
    const flownOnM = (limits.speedMps * Math.max(0, this.absentSinceMs - this.lastAtMs)) / 1000;
    const homewardM = layered ? 1.5 * (groundDistanceM(claim.at(-1)!, home) + flownOnM) : 0;
    const tryingMs = layered || lostLink.then === "return" ? splitMs(this.fleet) : 0;
    const flyingS = (levelM + homewardM) / limits.speedMps + (2 * highestM) / limits.climbMps;
    const downMs = lostLink.holdMs + tryingMs + LANDING_WAIT_MS + SLACK_MS + 1000 * flyingS;
    return fromMs + Math.min(downMs, battery.lastsMs);
  }

  /** The way that it means to go, or with `blocked` only one that others deny it. */
  wanted(blocked: boolean): Obstacle[] {
    const { claim, wants = [] } = this.last;
    if (this.itinerary) return this.participant()?.demands ?? [];
    return wants.length > 0 && (this.last.blocked || !blocked) ? [this.along([claim.at(-1)!, ...wants])] : [];
  }

  /** Where it stands, or means to. */
  destination(): Obstacle {
    const { claim, wants = [] } = this.last;
    const goal = this.excused ? undefined : this.itinerary?.goal;
    return this.along([goal ? atHeight(goal, this.vehicle.home.z) : (wants.at(-1) ?? claim.at(-1)!)]);
  }

  /** Where it has taken up its post in a step that is done together. */
  post(): Obstacle[] {
    const { together, claim, wants = [] } = this.last;
    const arrived = (this.participant()?.passages.length ?? 1) === 1 && !this.itinerary?.demands;
    return together && arrived && claim.length + wants.length === 1 ? [this.along(claim)] : [];
  }

  track(nowMs: number): Track {
    const { blocked, claim, wants = [] } = this.last;
    const line = straightened(blocked ? claim : [...claim, ...wants]);
    const points = secondsAlong(line, this.vehicle.limits, (nowMs - this.lastAtMs) / 1000);
    // One without the right of way will do most of the avoiding, if it is going anywhere.
    const weight = this.outranks || wants.length === 0 || blocked ? 2 : 0.5;
    return { points, weight, acrossM: this.spacing.acrossM, upM: this.spacing.upM };
  }

  private learn(beacon: Beacon, nowMs: number): void {
    const before = this.itinerary;
    if (beacon.serial > this.last.serial) {
      [this.last, this.lastAtMs] = [beacon, nowMs];
      this.witnessedDown = this.seenDown = false;
    } else if (!this.lacking) return;
    this.itinerary = [before, beacon.itinerary].find((it) => it && it.id === this.last.progress?.id);
    if (this.itinerary !== before) this.plannedAtMs = nowMs;
    this.known = this.participating = undefined;
  }

  /** The rest of its itinerary, if it may have gone on along that with only its witnesses to see. */
  private unwitnessed(): Point[] | undefined {
    const { itinerary, last, ids, vehicle } = this;
    if (!itinerary?.witnesses || itinerary.id === ids.ended) return undefined;
    const route = routeOf(itinerary.waypoints, last.progress!.passedS, vehicle.home.z);
    return route.length > 1 ? route : undefined;
  }

  private flies(): boolean {
    const { kind, home, shape } = this.vehicle;
    return kind === "drone" && this.last.claim.some(({ z }) => z > home.z + shape.marginM);
  }

  private presumed(nowMs: number): Presumed {
    if (!this.silent(nowMs)) return "heard";
    if (!this.witnessedDown && nowMs < this.downAtMs()) return "silent";
    const { driver, battery } = this.vehicle;
    return traitsOf(driver).hoversOn && !this.seenDown && nowMs < this.lastAtMs + battery.lastsMs ? "aloft" : "down";
  }

  /** All the room that it may be using. */
  private room(presumed: Presumed): Obstacle[] {
    const silent = presumed !== "heard";
    const { vehicle } = this;
    const { home, cruiseM } = vehicle;
    const { claim, refuges = [], adrift } = this.last;
    const moving = claim.length > 1 && !silent;
    // A rover has no refuge but the room that it may have strayed into.
    const unasked = (line: readonly Point[]) => adrift || (vehicle.kind === "rover" && line !== claim);
    const held = [claim, ...refuges].map((line) => this.along(line, { moving, unasked: unasked(line) }));
    const route = silent && this.unwitnessed();
    if (route) return [...held, this.along(route)];
    if (!silent || vehicle.kind !== "drone") return held;
    const layered = hasLayer(vehicle);
    const spots = [...refuges.map((line) => line.at(-1)!), ...(layered ? [home] : [])].map((it) => this.along([it]));
    // It may have fallen anywhere along its claim.
    const ground = [...[claim, ...refuges].map((line) => this.shadowOf(line)), ...spots];
    if (presumed === "down") return ground;
    if (presumed === "aloft") return [this.along(claim), ...ground];
    const curtain = this.along(claim, { upM: Infinity });
    if (!layered) return this.flies() ? [...held, curtain, ...ground] : held;
    const layer = this.along([atHeight(home, cruiseM)], { acrossM: LAYER_WIDTH_M, layer: true });
    const inOwnAir = claim.every((it) => inLayer(vehicle, it) || inHomeColumn(vehicle, it));
    return [...held, ...ground, this.along([home, atHeight(home, cruiseM)]), layer, ...(inOwnAir ? [] : [curtain])];
  }

  private shadowOf(line: readonly Point[]): Obstacle {
    const onTheGround = line.map((it) => atHeight(it, this.vehicle.home.z));
    return this.along(onTheGround, { unasked: true, presumed: true });
  }

  private along(line: readonly Point[], more?: Partial<Obstacle>): Obstacle {
    return { name: this.name, line, acrossM: this.spacing.acrossM, upM: this.spacing.upM, ...more };
  }
}
