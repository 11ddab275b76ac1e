/**
 * Keeps vehicles apart. Each moves only along a line that it has claimed, and a claim grows only after every other
 * vehicle has answered with its own and none is too near. Of two that ask at once, at least one therefore sees the
 * other's claim in an answer, whatever the link loses or delays: a bad link slows traffic and cannot endanger it.
 */
import { Observable, Subject, type Subscription } from "rxjs";
import type { Clock } from "../agent/ports.js";
import { every } from "../agent/timers.js";
import type { Standing } from "../kernel/io.js";
import { distanceM, nearestOn, plannedSeparation, shareGround, straightened } from "../language/fleet/geometry.js";
import type { Fleet, Point, Vehicle } from "../language/fleet/model.js";
import type { Beacon, BeaconLink } from "./beacon.js";
import { Unable } from "./driver.js";
import type { Track } from "./forecast.js";
import { DOUBT_MS, Neighbour, neighboursOf } from "./neighbour.js";
import { type Obstacle, obstructingLine, type Router } from "./route.js";

const REPEAT_MS = 150;
/** How long a vehicle may stand blocked, or be driven without getting anywhere, before it is unable. */
export const BLOCKED_MS = 60_000;

export interface TrafficPorts {
  readonly fleet: Fleet;
  readonly vehicle: Vehicle;
  readonly clock: Clock;
  readonly beacons: BeaconLink;
  position(): Point | undefined;
  readonly router: Router;
  /** Nothing while its agent gives it no lease. */
  standing(): Standing | undefined;
}

export class Traffic {
  /** What the vehicle means to do once past its claim. It goes out with the next beacon. */
  intent: Pick<Beacon, "wants" | "blocked"> = {};
  private held: Point[] = [];
  private asked: readonly Point[] = [];
  private serial = 0;
  private readonly neighbours: Map<string, Neighbour>;
  private bystanders: readonly Obstacle[];
  private readonly answers$ = new Subject<Beacon>();
  private readonly listening: Subscription;

  constructor(private readonly ports: TrafficPorts) {
    this.neighbours = neighboursOf(ports.fleet, ports.vehicle);
    this.bystanders = ports.fleet.bystanders.map(({ name, start, shape }) => ({
      name,
      line: [start],
      ...plannedSeparation(ports.vehicle.shape, shape),
    }));
    this.listening = ports.beacons.beacons$.subscribe((beacon) => this.hear(beacon));
  }

  /** The claim: from where the vehicle is, to where it must stop. */
  get line(): readonly Point[] {
    const at = this.ports.position();
    const [first, next] = this.held;
    if (at && first && next) this.held[0] = nearestOn(first, next, at);
    // A claim stays put while the vehicle wavers about it, or the margins would wear away.
    else if (at && (!first || distanceM(at, first) > this.ports.vehicle.shape.marginM)) this.held = [at];
    return this.held;
  }

  obstacles(): Obstacle[] {
    const nowMs = this.ports.clock.now();
    const obstacles = [...this.bystanders];
    for (const neighbour of this.neighbours.values()) obstacles.push(...neighbour.obstacles(nowMs));
    return obstacles;
  }

  tracks(): Track[] {
    const nowMs = this.ports.clock.now();
    return [...this.neighbours.values()].map((neighbour) => neighbour.track(nowMs));
  }

  /** The ways that blocked vehicles would take: those with the right of way over this one, or all. */
  wanted(all: boolean): Obstacle[] {
    return [...this.neighbours.values()].flatMap((other) => (all || other.outranks ? other.wanted() : []));
  }

  /**
   * Asks to go on from the end of the claim through `points`, and emits what is in the way, or nothing once they are
   * part of the claim. A landing does not wait long for the silent: staying up is the greater risk.
   */
  extend(points: readonly Point[], landing = false): Observable<Obstacle | undefined> {
    return new Observable((subscriber) => {
      const inTheWay = () => obstructingLine(this.obstacles(), this.line.at(-1)!, points);
      const finish = (obstacle: Obstacle | undefined) => {
        subscriber.next(obstacle);
        subscriber.complete();
      };
      // Even when it is known to be blocked it asks, with nothing added, since what it knows may be stale.
      const known = inTheWay();
      const round = (last: boolean): void => {
        subscriber.add(
          this.poll(landing).subscribe({
            error: (error) => subscriber.error(error),
            complete: () => {
              if (known) return finish(known);
              const obstacle = inTheWay();
              // Of two that asked at once, the one with the right of way gives the other time to withdraw.
              if (obstacle && !last && this.neighbours.get(obstacle.name)?.outranks === false) return round(true);
              this.asked = [];
              if (obstacle) this.announce();
              else this.held = straightened([...this.held, ...points]);
              finish(obstacle);
            },
          }),
        );
      };
      const asked = (this.asked = known ? [] : [...points]);
      round(false);
      return () => {
        if (this.asked === asked) this.asked = [];
      };
    });
  }

  /** Claims a way without asking, for a vehicle that is going there whatever the answer. */
  seize(to: Point): void {
    this.held = [...this.line, to];
    this.announce();
  }

  /** The vehicle has come to the next corner of its claim. */
  reached(): void {
    if (this.held.length > 1) this.held.shift();
  }

  /** The vehicle stands still, and gives up the rest of its claim. */
  rest(): void {
    this.held = this.line.slice(0, 1);
    this.intent = {};
    this.announce();
  }

  close(): void {
    this.listening.unsubscribe();
  }

  /** Completes when every neighbour has answered, or has been silent for so long that it must have stopped. */
  private poll(landing: boolean): Observable<never> {
    return new Observable((subscriber) => {
      const { clock, vehicle } = this.ports;
      const waiting = new Set(this.neighbours.values());
      const [since, fromMs] = [this.serial + 1, clock.now()];
      const conclude = () => {
        const waitedMs = clock.now() - fromMs;
        const awaited = [...waiting].find((other) => !other.writtenOff(clock.now()));
        if (awaited && !(landing && waitedMs >= DOUBT_MS)) {
          // One that is heard but never answers cannot hear this vehicle, and may be moving as if it were not there.
          if (waitedMs > BLOCKED_MS) subscriber.error(new Unable(`${awaited.name} does not answer`));
          return;
        }
        // Indoors only one side of a split may move among vehicles that it cannot hear: the side with a lease.
        const unheard = [...waiting].find((other) => other.mayMove);
        if (!unheard || landing || vehicle.outdoors || this.ports.standing()) subscriber.complete();
        else subscriber.error(new Unable(`it cannot hear ${unheard.name}`));
      };
      subscriber.add(
        this.answers$.subscribe(({ from, answers }) => {
          if (answers!.serial >= since && waiting.delete(this.neighbours.get(from)!)) conclude();
        }),
      );
      return every(clock, REPEAT_MS).subscribe(() => {
        for (const other of waiting) other.asked(clock.now());
        // A recruit that this vehicle does not know of yet makes itself known by answering.
        if (waiting.size + this.bystanders.length > 0) this.announce({ asks: true });
        conclude();
      });
    });
  }

  private hear(beacon: Beacon): void {
    const neighbour = this.neighbours.get(beacon.from) ?? this.welcome(beacon.from);
    if (!neighbour || beacon.claim.length === 0) return;
    neighbour.heard(beacon, this.ports.clock.now());
    if (beacon.asks) this.announce({ answers: { to: beacon.from, serial: beacon.serial } });
    if (beacon.answers?.to === this.ports.vehicle.name) this.answers$.next(beacon);
  }

  /** A bystander that speaks has been recruited, and may move from now on. */
  private welcome(name: string): Neighbour | undefined {
    const { fleet, vehicle } = this.ports;
    const recruit = fleet.bystanders.find((other) => other.name === name);
    if (!recruit || vehicle.kind === "station" || !shareGround(vehicle, recruit)) return undefined;
    this.bystanders = this.bystanders.filter((other) => other.name !== name);
    return this.neighbours.set(name, new Neighbour(fleet, vehicle, recruit)).get(name);
  }

  private announce(extra?: Pick<Beacon, "asks" | "answers">): void {
    const { beacons, clock, vehicle } = this.ports;
    if (this.neighbours.size + this.bystanders.length === 0) return;
    // Counting from the clock keeps serials growing across a restart.
    this.serial = Math.max(this.serial + 1, Math.floor(clock.now() * 1000));
    const { line } = this;
    const claim = line.length > 0 ? [...line, ...this.asked] : [vehicle.start];
    beacons.send({ from: vehicle.name, serial: this.serial, claim, ...this.intent, ...extra });
  }
}
