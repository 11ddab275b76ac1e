/**
 * A vehicle as its agent and an operator see it. The guard runs outside the agent's process, in every world. It feeds
 * all that happens to the state machine of `table.ts`, and makes the vehicle do what the state calls for.
 */
import {
  BehaviorSubject,
  concat,
  defer,
  distinctUntilChanged,
  EMPTY,
  first,
  ignoreElements,
  map,
  type Observable,
  of,
  Subject,
  Subscription,
  switchMap,
} from "rxjs";
import type { Body, Clock } from "../agent/ports.js";
import type { Router } from "../geometry/route.js";
import type { Goal, Report, Standing } from "../kernel/io.js";
import { FULL } from "../model/battery.js";
import type { Fleet, Point } from "../model/fleet.js";
import type { BeaconLink } from "../motion/beacon.js";
import { Dock } from "../motion/dock.js";
import { photoBy } from "../motion/camera.js";
import { type Caller, type Driver, type Fix, Impossible, type Motion, orIfUnable } from "../motion/driver.js";
import { Mover } from "../motion/mover.js";
import type { Navigator } from "../motion/navigator.js";
import { type PerceptionPorts, Perception } from "../motion/perception.js";
import { shadow, takePost, trackerAt } from "../motion/post.js";
import type { Outcome, ScriptPorts } from "../motion/script-runner.js";
import { track } from "../motion/timed/tracker.js";
import type { Delay } from "../motion/way.js";
import type { Incident } from "../protocol/trace.js";
import { type Charging, type ChargingPorts, HomeCharging } from "./charging.js";
import { Health } from "./health.js";
import { Lease } from "./lease.js";
import { type Causes, initialState, partsOf, remembered, ruleFor, transition, unfitBy } from "./machine.js";
import { SharedCharging } from "./shared-charging.js";
import type { Duty, Input, Response, State } from "./table.js";
import { type Task, Tasks } from "./tasks.js";

export interface GuardPorts extends PerceptionPorts {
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
  /** Outlives the guard's process, so that a restart forgets no takeover, abort or pause. */
  readonly memory?: { read(): unknown; write(state: object): void };
  note?(incident: Incident): void;
}

export interface GuardStatus {
  readonly duty: Duty;
  /** Why it has that duty, where something is amiss. */
  readonly because?: string;
  readonly goal?: Goal;
  /** Whether the goal can get no further until one of the vehicle's monitors raises an event. */
  readonly waitsForEvent: boolean;
  /** Absent once it is too old to steer by. */
  readonly pose?: Fix;
  readonly airborne: boolean;
  /** Whether it has no motion left to make, and is seen to stand or hover still. */
  readonly atRest: boolean;
  /** Whether it is at rest on the ground. */
  readonly parked: boolean;
  readonly paused: boolean;
  readonly aborted: boolean;
  /** Who has it, or what stopped it, while only a person can put it back to work. */
  readonly takenOver?: string;
  readonly battery?: number;
  /** Why it is unfit, if it is. */
  readonly unfit?: string;
  /** It is unfit only for its battery, which will be charged with nobody's help. */
  readonly recharging: boolean;
}

type Fitness = Extract<Report, { kind: "fitness" }>;

interface Activity {
  readonly response: Response;
  readonly task?: Task;
  readonly subscription: Subscription;
  done: boolean;
}

export class Guard implements Body {
  private readonly reports = new Subject<Report>();
  readonly reports$ = this.reports.asObservable();
  private readonly tasks: Tasks;
  private readonly perception: Perception;
  private readonly leasing: Lease;
  private readonly mover?: Mover;
  private readonly navigator?: Navigator;
  private readonly health?: Health;
  private readonly charging?: Charging;
  /** Emits whenever it may have come to rest. */
  private readonly settling$ = new BehaviorSubject<void>(undefined);
  /** Where its agent has said that it is to wait, to relieve another. */
  private readonly post$ = new BehaviorSubject<Standing["post"]>(undefined);
  private state: State;
  private causes: Causes = {};
  private activity: Activity = { response: "idle", subscription: new Subscription(), done: true };
  private standing: Standing | undefined;
  /** Whether its agent was in the team when the mission ended. No lease comes after that. */
  private leasedToTheEnd = false;
  private cancelHoldTime: (() => void) | undefined;
  private reported: Fitness = { kind: "fitness", fit: true };
  /** The last goal that it began with a full battery. */
  private begunFull: string | undefined;
  /** That goal has drained it to no purpose, so another charge would not help, and nobody should wait for one. */
  private outOfRange = false;
  private rememberedCharge = 1;

  constructor(private readonly ports: GuardPorts) {
    const { fleet, vehicle, clock, driver, beacons, call } = ports;
    const report = (report: Report) => this.reports.next(report);
    this.state = initialState(vehicle.kind === "drone");
    this.leasing = new Lease(ports.leaseClock ?? clock, () => this.lapse());
    const raised = (event: string) => this.perception.raised(event);
    const scripts: ScriptPorts = { clock, call, frame: vehicle.frame, raised };
    let moves: Partial<ScriptPorts> = {};
    if (driver) {
      this.mover = new Mover({
        fleet,
        vehicle,
        clock,
        driver,
        beacons,
        standing: () => (this.leasing.valid || this.leasedToTheEnd ? this.standing : undefined),
        lastStanding: () => this.standing,
        working: () => this.activity.response === "work",
        inMission: () => this.inMission,
        stirred: () => this.health!.watch(),
        delayed: (delay) => this.noteDelay(delay),
      });
      const { router, navigator, flights, companions, together } = this.mover;
      moves = {
        navigator,
        flights,
        together,
        track: (line) => track(flights, companions, line, this.perception.detections(line.of)),
      };
      this.navigator = navigator;
      this.charging = this.chargingFor(navigator, router, scripts);
      this.health = new Health({
        vehicle,
        clock,
        driver,
        navigator,
        state: () => this.state,
        feed: (input, because) => this.feed(input, because),
        homewardS: () => this.charging!.wayS(),
        tell: (whereabouts) => {
          if (this.state.phase === "air" && this.rememberedCharge - this.health!.estimator.fraction > CHARGE_STEP)
            this.remember();
          report({ kind: "whereabouts", ...whereabouts });
        },
        settled: () => this.settling$.next(),
      });
    }
    this.perception = new Perception(ports, () => this.navigator?.fix(), report);
    const photo = photoBy(vehicle, scripts, () => this.navigator?.fix(), ports.note);
    this.tasks = new Tasks(fleet, vehicle, { ...scripts, ...moves, photo }, report);
    this.recall();
    this.health?.open();
    // A rover that has yet to be given anything to do makes way too.
    if (driver && vehicle.kind === "rover" && this.activity.response === "idle") this.steer(true);
  }

  start(goal: Goal): void {
    if ((this.health?.estimator.fraction ?? 0) >= FULL) this.begunFull = goal.id;
    if (goal.needsS !== undefined && !this.tasks.has(goal) && this.charging?.hopeful)
      this.health!.require(goal.needsS, goal.action);
    const because = this.tasks.has(goal) ? undefined : (this.unfit() ?? this.tasks.take(goal));
    if (because === undefined) this.run(goal);
    else this.conclude(goal, { result: "unable", because });
  }

  /** With no goal, it lifts an operator's pause. */
  resume(goal?: Goal): void {
    if (!goal) this.feed("resume");
    else if (this.tasks.has(goal)) this.run(goal);
    else this.adopt(goal);
  }

  suspend(goal: Goal): void {
    this.tasks.suspend(goal);
    this.feedGoal();
  }

  cancel(goal: Goal): void {
    this.tasks.drop(goal);
    this.feedGoal();
  }

  adopt(goal: Goal): void {
    this.suspend(goal);
    this.reports.next(this.tasks.account(goal));
  }

  lease(forMs: number): void {
    const wasValid = this.leasing.valid;
    this.leasing.renew(forMs);
    if (this.leasing.valid) this.feed("lease-renewed");
    if (!wasValid) this.reviewErrands();
  }

  stand(standing: Standing): void {
    // An operator reaches the guard directly too, so only a change on the agent's side counts.
    const toggled = standing.paused !== (this.standing?.paused ?? false);
    this.standing = standing;
    this.leasedToTheEnd = false;
    this.mover?.traffic.neighbours.review(standing);
    if (toggled) this.feed(standing.paused ? "pause" : "resume");
    this.reviewErrands();
  }

  /** Says again what an agent that has just started could not have heard. */
  greet(): void {
    if (!this.fitness().fit) this.reports.next(this.fitness());
    this.health?.tellWhereabouts();
    this.perception.repeatAll();
  }

  /** The vehicle holds, whatever it is doing. Its step stays with it. */
  pause(): void {
    this.feed("pause");
  }

  /** The mission is over: a drone goes home and lands, and a rover stops. Completes when it is parked. */
  park(): Observable<never> {
    return this.end("mission-over");
  }

  /** Drops its goals, and lands or stops on the spot. */
  land(): void {
    this.end("land");
  }

  /** Lands or stops on the spot, and takes no more goals until `reset`. Completes when it is parked. */
  abort(because: string): Observable<never> {
    return this.end("abort", because);
  }

  /** As `abort`, but the next guard starts afresh. */
  shutDown(): Observable<never> {
    return this.end("shut-down", "its vehicle's server was stopped");
  }

  /** A drone falls. Returns false, and lands instead, where the stack cannot cut its motors. */
  cutMotors(): boolean {
    const { driver } = this.ports;
    this.end(driver?.cutMotors ? "cut-motors" : "abort", "its motors were cut");
    driver?.cutMotors?.();
    return driver?.cutMotors !== undefined;
  }

  /** Makes an aborted vehicle ready for another mission. */
  reset(): void {
    this.feed("start");
  }

  /** A person's word that Muster may command the vehicle again. Gives the reason if it may not yet. */
  release(): string | undefined {
    const refusal = this.ports.driver?.takeBack?.();
    if (refusal !== undefined) return refusal;
    this.mover?.traffic.neighbours.vouch();
    this.feed("release", "its motors were cut");
    return undefined;
  }

  /** Its watchdog has stopped the vehicle, so the motion that it was making is given anew. */
  steerAgain(): void {
    if (this.activity.response !== "hands-off") this.steer(true);
  }

  status(): GuardStatus {
    const { state, causes, activity, navigator } = this;
    const { duty, when, response } = ruleFor(state);
    const relieving = response === "stand-by" && this.post$.value ? "relieving" : undefined;
    const errand = relieving ?? (response === "recharge" || response === "stand-by" ? this.charging?.duty : undefined);
    const airborne = state.phase === "unknown" || (navigator?.airborne ?? false);
    const atRest = (this.health?.still ?? true) && !navigator?.moving && (activity.done || duty === "idle" || !!errand);
    return {
      duty: errand ?? (duty === "idle" && airborne && navigator?.homeward ? "returning" : duty),
      because: partsOf(when).flatMap((part) => causes[part] ?? [])[0],
      goal: this.tasks.running?.goal,
      waitsForEvent: this.tasks.running?.runner.waitsForEvent ?? false,
      pose: navigator?.fix(),
      airborne,
      atRest,
      parked: atRest && !airborne,
      paused: state.operator === "paused",
      aborted: state.mission === "aborted",
      takenOver:
        state.control === "pilot" ? causes.control : state.mission === "motors-cut" ? causes.mission : undefined,
      battery: this.health?.estimator.fraction,
      unfit: this.unfit(),
      recharging: this.fitness().recharging ?? false,
    };
  }

  /** See `Mover.route`. A station has none. */
  route(): readonly Point[] | undefined {
    return this.mover?.route();
  }

  fitness(): Fitness {
    const because = this.unfit();
    if (because === undefined) return { kind: "fitness", fit: true };
    return {
      kind: "fitness",
      fit: false,
      because,
      ...(this.charging?.hopeful && !this.outOfRange && { recharging: true }),
    };
  }

  /** Lets go of everything without stopping the vehicle: `shutDown` or `park` comes first. */
  close(): void {
    this.activity.subscription.unsubscribe();
    this.cancelHoldTime?.();
    this.leasing.guard(false);
    this.mover?.close();
    this.health?.close();
    this.charging?.close();
    this.perception.close();
    this.ports.driver?.release("nobody");
    this.reports.complete();
  }

  private chargingFor(navigator: Navigator, router: Router, scripts: ScriptPorts): Charging {
    const { fleet, vehicle, clock, beacons, note } = this.ports;
    const ports: ChargingPorts = {
      vehicle,
      clock,
      navigator,
      state: () => this.state,
      feed: (input) => this.feed(input),
      inMission: () => this.inMission && !this.post$.value,
      changed: () => this.tellFitness(),
    };
    if (vehicle.battery.chargers.length === 0) return new HomeCharging(ports);
    return new SharedCharging({
      ...ports,
      beacons,
      router,
      blackoutMs: fleet.blackoutMs,
      dock: new Dock({ ...scripts, fleet, vehicle, navigator, flights: this.mover!.flights }),
      charge: () => this.health!.estimator.fraction,
      charged: (forMs) => this.health!.charged(forMs),
      note: (incident) => note?.(incident),
    });
  }

  private reviewErrands(): void {
    const [post, before] = [this.inMission ? this.standing?.post : undefined, this.post$.value];
    if (post?.x !== before?.x || post?.y !== before?.y) this.post$.next(post);
    if (post) this.feed("errand");
    this.charging?.review();
  }

  private tellFitness(): void {
    const [before, now] = [this.reported, this.fitness()];
    if (now.because !== before.because && unfitBy(this.state) !== "mission")
      this.ports.note?.({ kind: "fitness", because: now.because });
    if (now.because !== before.because || now.recharging !== before.recharging)
      this.reports.next((this.reported = now));
  }

  /** Whether its agent is in a team whose mission has begun and is not over. */
  private get inMission(): boolean {
    return this.leasing.valid && !this.leasedToTheEnd && this.standing?.begun === true;
  }

  private remember(): void {
    const charge = (this.rememberedCharge = this.health?.estimator.fraction ?? 1);
    this.ports.memory?.write({ state: this.state, causes: this.causes, charge });
  }

  /** Carries on from what the last guard left, which may have left the vehicle moving. */
  private recall(): void {
    const written = this.ports.memory?.read();
    if (written === undefined) return;
    const last = remembered.safeParse(written).data;
    if (!last) return this.feed("taken-over", "its guard's memory is damaged, so it cannot tell who had it");
    if ((last.state.phase === "wheels") !== (this.state.phase === "wheels")) return;
    this.state = last.state;
    this.causes = last.causes;
    const aloft = ["air", "unknown"].includes(last.state.phase);
    // On the ground, somebody may have changed the battery.
    if (aloft) this.health?.estimator.resume(last.charge ?? 1);
    if (last.state.lease !== "unused") {
      this.navigator?.takeUp();
    }
    this.activity = { ...this.activity, response: "work" };
    const doubt = aloft ? "has not heard it since" : "somebody may have stopped it meanwhile, so it awaits a release";
    this.feed("restarted", `its guard has restarted, and ${doubt}`);
    this.steer();
  }

  private run(goal: Goal): void {
    this.tasks.run(goal);
    this.leasedToTheEnd = false;
    if (!this.leasing.valid) return this.lapse();
    this.feed("goal-running");
    this.steer();
    this.perception.repeatInView();
  }

  private end(input: Input, because?: string): Observable<never> {
    this.leasedToTheEnd ||= this.leasing.valid;
    const dropped = this.tasks.clear();
    this.feed(input, because);
    this.feedGoal();
    if (because !== undefined) for (const goal of dropped) this.conclude(goal, { result: "unable", because });
    // Nothing more will come of waiting for a vehicle that Muster may not command, or for a blind one that has stopped.
    const over = () => this.activity.done && (this.activity.response !== "land" || this.state.phase !== "air");
    const parked = () => this.status().parked || (over() && ["hands-off", "descend"].includes(this.activity.response));
    return defer(() => {
      // Nothing watches a parked vehicle, and its pose may have drifted since.
      if (!parked()) this.health?.watch();
      return this.settling$.pipe(first(parked), ignoreElements());
    });
  }

  /** An agent that is cut off suspends its own goal first, and its vehicle has lost its link all the same. */
  private lapse(): void {
    const goal = this.tasks.running?.goal;
    if (goal) this.tasks.suspend(goal);
    this.feed("lease-lapsed");
    this.feedGoal();
    if (!goal) return;
    this.ports.note?.({ kind: "guarded", action: goal.action, step: goal.step });
    this.reports.next({ kind: "halted", goal: goal.id });
  }

  private feedGoal(): void {
    if (!this.tasks.running) this.feed(this.tasks.size > 0 ? "goal-suspended" : "goal-gone");
  }

  private feed(input: Input, because?: string): void {
    const [before, state] = [this.state, transition(this.state, input)];
    const reworded = input === "taken-over" && because !== this.causes.control;
    if (state === before && !reworded) return;
    this.state = state;
    for (const part of partsOf(state))
      if (state[part] !== before[part]) this.causes[part] = causeOf(part, state, because);
    if (reworded) this.causes.control = because;
    if (KEPT.some((part) => state[part] !== before[part])) this.remember();
    if (state.lease !== before.lease) this.timeLease();
    const unfit = this.unfit();
    const { running } = this.tasks;
    this.outOfRange ||= running !== undefined && running.goal.id === this.begunFull && running.runner.fruitless;
    this.outOfRange &&= state.battery !== "ok";
    if (this.outOfRange && running) this.tasks.markBeyondRange(running.goal);
    const givenUp = unfit === undefined ? [] : this.tasks.clear();
    if (givenUp.length > 0) this.state = transition(state, "goal-gone");
    this.steer();
    this.charging?.review();
    this.tellFitness();
    for (const goal of givenUp) this.conclude(goal, { result: "unable", because: unfit });
  }

  private timeLease(): void {
    const { clock, vehicle } = this.ports;
    const { lease } = this.state;
    this.leasing.guard(lease === "held");
    this.cancelHoldTime?.();
    const responds = lease === "lapsed" && vehicle.lostLink.then !== "hold";
    this.cancelHoldTime = responds
      ? clock.at(clock.now() + vehicle.lostLink.holdMs, () => this.feed("hold-time-over"))
      : undefined;
  }

  private unfit(): string | undefined {
    const part = unfitBy(this.state);
    return part && this.causes[part];
  }

  private conclude(goal: Goal, outcome: Outcome): void {
    const report = this.tasks.conclude(goal, outcome);
    this.feedGoal();
    // The next step is bid for from where this one ended.
    this.health?.tellWhereabouts();
    this.reports.next(report);
  }

  /** Makes the vehicle do what the state calls for, unless it is doing that already. */
  private steer(anew = false): void {
    const { response } = ruleFor(this.state);
    const task = response === "work" ? this.tasks.running : undefined;
    const previous = this.activity;
    if (!anew && response === previous.response && task === previous.task) return;
    const subscription = new Subscription();
    const activity: Activity = (this.activity = { response, task, subscription, done: false });
    previous.subscription.unsubscribe();
    if (previous.response === "hands-off") this.navigator?.takeUp();
    this.noteOverruledPause();
    const work$: Observable<Outcome> =
      response === "work"
        ? concat(
            this.navigator?.stop() ?? EMPTY,
            this.charging?.leave() ?? EMPTY,
            defer(() => task?.runner.run() ?? EMPTY),
          ).pipe(
            orIfUnable((cause) =>
              of<Outcome>({ result: cause instanceof Impossible ? "failure" : "unable", because: cause.message }),
            ),
          )
        : this.motionFor(response);
    subscription.add(
      work$.subscribe({
        next: (outcome) => subscription.closed || this.conclude(task!.goal, outcome),
        complete: () => {
          activity.done = true;
          this.settling$.next();
        },
      }),
    );
  }

  private motionFor(response: Exclude<Response, "work">): Motion {
    const { charging, navigator } = this;
    if (!charging || !navigator) return EMPTY;
    const usual = charging.motionFor(response);
    if (response !== "stand-by") return usual;
    const relieve = (post: NonNullable<Standing["post"]> | string) =>
      concat(
        navigator.stop(),
        charging.leave(),
        typeof post === "string"
          ? shadow(this.mover!.flights, this.mover!.companions, post)
          : takePost(this.ports.vehicle, navigator, post),
        navigator.makeWay(),
      ).pipe(orIfUnable(() => usual));
    return this.post$.pipe(
      map((post) => post && (trackerAt(this.mover!.companions, post, this.ports.clock.now()) ?? post)),
      distinctUntilChanged(),
      switchMap((post) => (post ? relieve(post) : usual)),
    );
  }

  private noteDelay({ by, forS }: Delay): void {
    const goal = this.tasks.running?.goal;
    const step = goal && { action: goal.action, step: goal.step };
    if (by) this.ports.note?.({ kind: "obstructed", by, forS, ...step });
    else this.ports.note?.({ kind: "unobstructed", forS, ...step });
  }

  private noteOverruledPause(): void {
    const { duty, because, paused, airborne } = this.status();
    if (!paused || !airborne || ["hold", "hands-off"].includes(this.activity.response)) return;
    this.ports.note?.({ kind: "overruled", duty, because: because! });
  }
}

/** The parts of the state that the next guard goes by. */
const KEPT = ["phase", "control", "lease", "operator", "mission"] as const;
/** A flying drone's charge is written down again each time that it has fallen by this much. */
const CHARGE_STEP = 0.03;

/** An input's words belong to the parts that it makes amiss. */
function causeOf(part: keyof State, state: State, because: string | undefined): string | undefined {
  if (part === "lease") return ["lapsed", "expired"].includes(state.lease) ? "its link is lost" : undefined;
  return unfitBy({ ...initialState(true), [part]: state[part] }) && because;
}
