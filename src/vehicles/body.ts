/**
 * A vehicle as its agent sees it, with the guard. It runs outside the agent's process, in every world, and what it
 * does for safety's sake comes before any goal.
 */
import {
  BehaviorSubject,
  concat,
  defer,
  EMPTY,
  first,
  ignoreElements,
  type Observable,
  of,
  Subject,
  Subscription,
} from "rxjs";
import type { Body, Clock } from "../agent/ports.js";
import type { Goal, Report } from "../kernel/io.js";
import { BadArgument, withArguments } from "../language/fleet/arguments.js";
import type { Binding, Fleet } from "../language/fleet/model.js";
import type { Incident } from "../protocol/trace.js";
import type { BeaconLink } from "./beacon.js";
import { type Caller, type Driver, type Fix, orIfUnable } from "./driver.js";
import { type Duty, motionFor } from "./duties.js";
import { Fitness } from "./fitness.js";
import { Lease } from "./lease.js";
import { Navigator } from "./navigator.js";
import { type Outcome, Performance } from "./performance.js";
import { Router } from "./route.js";
import { type SensePorts, Senses } from "./senses.js";
import { Traffic } from "./traffic.js";

export interface BodyPorts extends SensePorts {
  readonly fleet: Fleet;
  /** The time in which the vehicle moves, which may be a simulator's. */
  readonly clock: Clock;
  /** The time in which its agent lives, if that is another. */
  readonly leaseClock?: Clock;
  /** Absent for a vehicle that only makes calls. */
  readonly driver?: Driver;
  readonly beacons: BeaconLink;
  /** Without it, calls are rehearsed. */
  readonly call?: Caller;
  note?(incident: Incident): void;
}

export interface BodyStatus {
  readonly duty: Duty;
  readonly goal?: Goal;
  /** Whether the goal can get no further until one of the vehicle's monitors raises an event. */
  readonly waitsForEvent: boolean;
  readonly pose?: Fix;
  readonly airborne: boolean;
  /** Whether it is at rest on the ground with nothing more to do. */
  readonly parked: boolean;
  readonly battery?: number;
  /** Why it is unfit, if it is. */
  readonly unfit?: string;
}

interface Task {
  readonly goal: Goal;
  readonly performance: Performance;
}

/** How many results are kept for an agent that restarts before it has written them down. */
const KEPT_RESULTS = 64;
/** What a simulated vehicle does for an action that is not bound, as at the desk. */
const rehearsal: Binding = { instructions: [{ kind: "wait", forMs: 1000 }], result: "success", on: new Map() };

export class VehicleBody implements Body {
  private readonly reports = new Subject<Report>();
  readonly reports$ = this.reports.asObservable();
  private readonly tasks = new Map<string, Task>();
  private readonly results = new Map<string, Report>();
  private readonly senses: Senses;
  private readonly subscriptions = new Subscription();
  private readonly parked$ = new BehaviorSubject(true);
  private readonly leasing: Lease;
  private readonly navigator?: Navigator;
  private readonly fitness?: Fitness;
  private running: Task | undefined;
  private activity: { duty: Duty; task?: Task; subscription: Subscription } = {
    duty: "idle",
    subscription: new Subscription(),
  };
  private paused = false;
  private cutOff = false;
  /** Whether it has been cut off for long enough to be landing or going home. */
  private responding = false;
  /** How it was told to finish, until it is given another goal. */
  private ending: "landing" | "parking" | undefined;
  private aborted: string | undefined;
  private motorsCut = false;
  private reportedUnfit = false;

  constructor(private readonly ports: BodyPorts) {
    const { fleet, vehicle, clock, driver, beacons } = ports;
    this.leasing = new Lease(ports.leaseClock ?? clock, () => this.lapse());
    if (driver) {
      const position = () => {
        const fix = driver.pose();
        return fix && { x: fix.x, y: fix.y, z: vehicle.kind === "drone" ? fix.z : vehicle.home.z };
      };
      const traffic = new Traffic({ fleet, vehicle, clock, beacons, position, leased: () => this.leasing.valid });
      const way = { vehicle, clock, driver, traffic, router: new Router(vehicle) };
      this.navigator = new Navigator(way, () => this.fitness!.watch());
      this.fitness = new Fitness(
        vehicle,
        clock,
        driver,
        this.navigator,
        () => this.reassess(),
        (whereabouts) => this.reports.next({ kind: "whereabouts", ...whereabouts }),
      );
      this.subscriptions.add(() => traffic.close());
    }
    this.senses = new Senses(
      ports,
      () => this.navigator?.fix(),
      (report) => this.reports.next(report),
    );
    this.fitness?.open();
  }

  start(goal: Goal): void {
    if (this.tasks.has(goal.id)) return this.resume(goal);
    this.results.delete(goal.id);
    const binding = this.ports.vehicle.actions.get(goal.action) ?? (this.ports.fleet.real ? undefined : rehearsal);
    const because = this.unfit() ?? (binding ? undefined : `the fleet file does not say how it does ${goal.action}`);
    if (because !== undefined) return this.conclude(goal, { result: "unable", because });
    const { clock, call, fleet, vehicle } = this.ports;
    const stage = {
      clock,
      call,
      frame: vehicle.frame,
      navigator: this.navigator,
      raised: (event: string) => this.senses.raised(event),
    };
    try {
      this.tasks.set(goal.id, {
        goal,
        performance: new Performance(withArguments(binding!, goal.args ?? {}, fleet, vehicle), stage),
      });
    } catch (error) {
      if (!(error instanceof BadArgument)) throw error;
      return this.conclude(goal, { result: "unable", because: error.message });
    }
    this.resume(goal);
  }

  resume(goal: Goal): void {
    const task = this.tasks.get(goal.id);
    if (!task) return this.adopt(goal);
    this.running = task;
    this.cutOff = this.responding = false;
    this.ending = undefined;
    if (!this.leasing.valid) return this.lapse();
    this.steer();
    this.senses.repeatInView();
  }

  suspend(goal: Goal): void {
    if (this.running?.goal.id === goal.id) this.running = undefined;
    this.steer();
  }

  cancel(goal: Goal): void {
    this.tasks.delete(goal.id);
    this.suspend(goal);
  }

  adopt(goal: Goal): void {
    this.suspend(goal);
    const answer: Report = this.tasks.has(goal.id)
      ? { kind: "halted", goal: goal.id }
      : (this.results.get(goal.id) ?? { kind: "result", goal: goal.id, result: "gone" });
    this.reports.next(answer);
  }

  lease(forMs: number): void {
    this.leasing.renew(forMs);
    // A response that has begun is carried through, so that a flickering link cannot keep a drone bobbing.
    if (!this.cutOff || this.responding || !this.leasing.valid) return;
    this.cutOff = false;
    this.steer();
  }

  /** Says again what an agent that has just started could not have heard. */
  greet(): void {
    const because = this.unfit();
    if (because !== undefined) this.reports.next({ kind: "fitness", fit: false, because });
    this.fitness?.tellWhereabouts();
    this.senses.repeatAll();
  }

  /** The operator's pause. The vehicle holds, and its agent is not told, so the step stays with it. */
  pause(): void {
    this.paused = true;
    this.steer();
  }

  unpause(): void {
    this.paused = false;
    this.steer();
  }

  /** The mission is over: a drone goes home and lands, and a rover stops. Completes when it is parked. */
  park(): Observable<never> {
    this.end(this.ending ?? "parking");
    return this.whenParked();
  }

  /** Drops its goals, and lands or stops on the spot. */
  land(): void {
    this.end("landing");
  }

  /** Lands or stops on the spot, and takes no more goals until `reset`. Completes when it is parked. */
  abort(because: string): Observable<never> {
    this.aborted ??= because;
    this.reassess();
    return this.whenParked();
  }

  /** A drone falls. Returns false, and lands instead, where the stack cannot cut its motors. */
  cutMotors(): boolean {
    this.motorsCut = this.ports.driver?.cutMotors !== undefined;
    this.ports.driver?.cutMotors?.();
    this.abort("its motors were cut");
    return this.motorsCut;
  }

  /** Makes an aborted vehicle ready for another mission. */
  reset(): void {
    this.aborted = undefined;
    this.motorsCut = this.paused = false;
    this.reassess();
  }

  status(): BodyStatus {
    return {
      duty: this.activity.duty,
      goal: this.running?.goal,
      waitsForEvent: this.running?.performance.waitsForEvent ?? false,
      pose: this.ports.driver?.pose(),
      airborne: this.navigator?.airborne ?? false,
      parked: this.parked$.value,
      battery: this.fitness?.gauge.fraction,
      unfit: this.unfit(),
    };
  }

  /** Lets go of everything without stopping the vehicle: `abort` or `park` comes first. */
  close(): void {
    this.activity.subscription.unsubscribe();
    this.subscriptions.unsubscribe();
    this.leasing.guard(false);
    this.fitness?.close();
    this.senses.close();
    this.ports.driver?.release("nobody");
    this.reports.complete();
  }

  private end(ending: "landing" | "parking"): void {
    this.tasks.clear();
    this.running = undefined;
    this.ending = ending;
    this.steer();
  }

  /** An agent that is cut off suspends its own goal first, and its vehicle has lost its link all the same. */
  private lapse(): void {
    const goal = this.running?.goal;
    this.running = undefined;
    this.cutOff = true;
    this.steer();
    if (!goal) return;
    this.ports.note?.({ kind: "guarded", action: goal.action, step: goal.step });
    this.reports.next({ kind: "halted", goal: goal.id });
  }

  private unfit(): string | undefined {
    return this.aborted ?? this.fitness?.troubles.values().next().value;
  }

  private reassess(): void {
    const because = this.unfit();
    const givenUp = because === undefined ? [] : [...this.tasks.values()];
    if (because !== undefined) {
      this.tasks.clear();
      this.running = undefined;
    }
    this.steer();
    if (this.reportedUnfit !== (because !== undefined)) {
      this.reportedUnfit = because !== undefined;
      this.reports.next(
        because === undefined ? { kind: "fitness", fit: true } : { kind: "fitness", fit: false, because },
      );
    }
    for (const { goal } of givenUp) this.conclude(goal, { result: "unable", because });
  }

  private conclude(goal: Goal, outcome: Outcome): void {
    const report: Report = { kind: "result", goal: goal.id, ...outcome };
    this.results.set(goal.id, report);
    if (this.results.size > KEPT_RESULTS) this.results.delete(this.results.keys().next().value!);
    this.cancel(goal);
    // The next step is bid for from where this one ended.
    this.fitness?.tellWhereabouts();
    this.reports.next(report);
  }

  private duty(): Duty {
    const troubles = this.fitness?.troubles;
    if (troubles?.has("pilot") || this.motorsCut) return "piloted";
    if (troubles?.has("tracking") || troubles?.has("fence")) return "dropping";
    if (troubles?.has("flat") || this.aborted !== undefined || this.ending === "landing") return "landing";
    if (troubles?.has("battery") || (this.ending && this.navigator?.airborne)) return "returning";
    // Nobody could call off the pause of a vehicle that is cut off.
    if (this.paused && !this.cutOff) return "paused";
    if (this.running) return "working";
    if (this.cutOff) return "cut-off";
    // With a goal suspended it stays where it is: whoever suspended it does not expect it to fly off.
    return this.tasks.size > 0 ? "paused" : "idle";
  }

  /** Makes the vehicle do what its state calls for, unless it is doing that already. */
  private steer(): void {
    this.leasing.guard(this.tasks.size > 0 && !this.cutOff);
    const duty = this.duty();
    const task = duty === "working" ? this.running : undefined;
    if (duty === this.activity.duty && task === this.activity.task) return;
    const previous = this.activity.subscription;
    const subscription = new Subscription();
    this.activity = { duty, task, subscription };
    previous.unsubscribe();
    this.parked$.next(false);
    const stop = this.navigator?.stop() ?? EMPTY;
    const work$ = task
      ? concat(
          stop,
          defer(() => task.performance.run()),
        ).pipe(orIfUnable((because) => of<Outcome>({ result: "unable", because })))
      : this.navigator
        ? motionFor(duty, this.navigator, this.ports, () => (this.responding = true))
        : EMPTY;
    subscription.add(
      work$.subscribe({
        next: (outcome) => subscription.closed || this.conclude(task!.goal, outcome),
        complete: () => subscription.closed || this.parked$.next(!this.navigator?.airborne || duty === "piloted"),
      }),
    );
  }

  private whenParked(): Observable<never> {
    return this.parked$.pipe(first(Boolean), ignoreElements());
  }
}
