/** Nav2, which plans its own way to each point. It uses only fields that Humble, Jazzy and Kilted share. */
import { setTimeout as sleep } from "node:timers/promises";
import {
  debounce,
  distinctUntilChanged,
  filter,
  merge,
  type Observable,
  of,
  share,
  skipWhile,
  throwError,
  timer,
} from "rxjs";
import { fromSite, quaternionOf, toSite } from "../../geometry/frames.js";
import { groundDistanceM, trespass } from "../../geometry/shapes.js";
import type { Frame, Point } from "../../model/fleet.js";
import { type BatteryReading, type Check, type Driver, type Fix, type Motion, Unable } from "../../motion/driver.js";
import { ANSWER_MS, type Ended, Goals } from "../goals.js";
import { need, optional } from "../needs.js";
import { LATEST, type Topic } from "../node.js";
import {
  batteryNeeds,
  batteryReadings,
  chosenPose,
  type DriverContext,
  poseNeeds,
  type Source,
  stackFrame,
  type StackOf,
  trackPose,
} from "./context.js";
import { ignore, inTime, motion, Progress } from "./motion.js";
import { NAVIGATE, Nav2Servers } from "./nav2-servers.js";
import { Nav2Settings } from "./nav2-settings.js";
import { SPEED_LIMIT, SpeedLimit } from "./nav2-speed.js";
import { stackMs } from "./stack-time.js";
import { moves } from "./twist.js";
import { poll, SilenceTimer, silences, Takeover } from "./watch.js";

const PLAN: Topic<{ poses: { pose: { position: Point } }[] }> = {
  name: "plan",
  type: "nav_msgs/msg/Path",
  qos: LATEST,
  direct: true,
};
const BATTERY = "battery_state";
/** At work, the navigator reports at 100 Hz and the controller at 20 Hz. This leaves half a second to stop in. */
const SILENT_MS = 450;
/** A server that is heard again within this long was only held up, and the stop that it caused is not inability. */
const HICCUP_MS = 2000;
/** An idle navigator is asked this often whether it is there, and must answer within the limit. */
const PING = { everyMs: 500, limitMs: 3000 };
/** A goal's result can overtake the status that shows the goal which replaced it. */
const STATUS_LAG_MS = 300;
/** Velocities can follow the end of a goal for this long, and whoever has sent none for this long has let go. */
const STEERING_MS = 1500;
/** A stop is repeated for this long, and for as long as anything drives the robot. */
const STOP_MS = 300;
const WATCHDOG_STOP_MS = 3 * STOP_MS;
/** Nav2 can keep a goal for ever with the robot standing still. Its own recoveries are given this long. */
const STUCK_MS = 60_000;
/** Beyond Nav2's own tolerance, for its grid, its braking and the age of the pose. */
const SLACK_M = 0.1;

/** Humble's has neither field. */
interface Result {
  readonly error_code?: number;
  readonly error_msg?: string;
}

function errorOf({ result }: Ended<Result>): string {
  const detail = [result.error_code && `error ${result.error_code}`, result.error_msg].filter(Boolean).join(": ");
  return `Nav2 could not get there${detail && ` (${detail})`}`;
}

class Silent extends Unable {}

const grounded = () => throwError(() => new Unable("a rover does not fly"));

class Nav2 implements Driver {
  readonly pose: () => Fix | undefined;
  readonly battery$: Observable<BatteryReading>;
  readonly pilot$: Observable<string | false>;
  readonly silence$: Observable<string | false>;
  readonly takeOff = grounded;
  readonly land = grounded;
  private readonly frame: Frame;
  private readonly progress: Progress;
  private readonly goals: Goals<Result>;
  private readonly servers: Nav2Servers;
  private readonly settings: Nav2Settings;
  private readonly speedLimit: SpeedLimit;
  private readonly takeover = new Takeover();
  /** Since either server spoke, any goal had feedback, the base was told to move, and Muster last had it at work. */
  private readonly quiet: Record<"navigator" | "controller" | "feedback" | "velocity" | "work", SilenceTimer>;
  /** The goals since the last stop. One that is replaced is not cancelled: the next pre-empts it, and the robot rolls on. */
  private navigation: AbortController | undefined;
  /** Whether a call may have left goals of its own. */
  private called = false;
  private lostController = false;
  private lostNavigator = false;

  constructor(
    private readonly context: DriverContext,
    private readonly frameId: string,
    own: Source,
  ) {
    const { node, vehicle } = context;
    this.frame = stackFrame(vehicle);
    this.pose = trackPose(context, own, this.frame);
    this.progress = new Progress(context, this.pose);
    this.battery$ = batteryReadings(context, BATTERY);
    this.goals = new Goals(node, NAVIGATE, ANSWER_MS);
    this.servers = new Nav2Servers(context);
    this.settings = new Nav2Settings(context);
    this.speedLimit = new SpeedLimit(node);
    const { navigator, controller, all, base } = this.servers;
    // MPPI forgets the limit in the first cycle after a pause, so it is sent again as that cycle ends.
    controller.feedback$.subscribe(() => this.quiet.controller.ms > SILENT_MS && this.speedLimit.repeat());
    controller.begun$.subscribe(() => this.speedLimit.repeat());
    this.quiet = {
      navigator: new SilenceTimer(node, navigator.feedback$),
      controller: new SilenceTimer(node, controller.feedback$),
      feedback: new SilenceTimer(node, merge(...all.map(({ feedback$ }) => feedback$))),
      velocity: new SilenceTimer(node, merge(base.heard$, base.joystick$).pipe(filter(moves))),
      work: new SilenceTimer(node),
    };
    this.pilot$ = this.takeover.pilot$;
    const silent$ = silences(node, () => this.silent()).pipe(share());
    silent$.subscribe((words) => words && this.endNavigation(new Silent(words)));
    this.silence$ = silent$.pipe(
      debounce((words) => (words ? timer(HICCUP_MS) : of(0))),
      distinctUntilChanged(),
      skipWhile((words) => !words),
    );
    this.watchServers();
    this.watchPeople();
    node.listen(PLAN).subscribe(({ poses }) => this.checkPath(poses.map(({ pose }) => pose.position)));
  }

  goTo(to: Point, speedMps: number, yawRad?: number): Motion {
    return this.motion(async (signal) => {
      const here = this.progress.here();
      const near = groundDistanceM(here, to) < this.settings.toleranceM;
      const heading = yawRad ?? (near ? here.yawRad : Math.atan2(to.y - here.y, to.x - here.x));
      const stuck = new AbortController();
      const going = AbortSignal.any([signal, stuck.signal]);
      this.whenStuck(signal).then((cause) => {
        stuck.abort(cause);
        this.endNavigation(cause);
      }, ignore);
      // Nav2 succeeds at the end of its path. That can be the path of the goal before, or end short of an obstacle.
      for (let before = Infinity; ;) {
        await this.drive(to, heading, speedMps, going).catch((error: unknown) => {
          throw stuck.signal.reason ?? error;
        });
        const shortM = groundDistanceM(this.progress.here(), to);
        if (shortM <= this.settings.toleranceM + SLACK_M) break;
        if (shortM > before - SLACK_M)
          throw new Unable(`Nav2 stopped ${shortM.toFixed(2)} m short: something is in the way`);
        before = shortM;
      }
      this.endNavigation();
    });
  }

  hold(): Motion {
    return this.motion(async (signal) => {
      this.endNavigation();
      await this.halt(signal);
      await this.progress.rest(signal);
    });
  }

  release(to: "call" | "nobody"): void {
    this.endNavigation();
    this.called = to === "call";
    if (this.called) this.takeover.lend();
  }

  takeBack(): string | undefined {
    const navigating = this.servers.taken && this.quiet.feedback.ms < STEERING_MS;
    return this.takeover.takeBack(
      (navigating && "Nav2 is still working on somebody else's goal") ||
        (this.quiet.velocity.ms < STEERING_MS && "somebody is still driving it"),
    );
  }

  inspect(): Check[] {
    return this.settings.inspect();
  }

  private motion(work: (signal: AbortSignal) => Promise<unknown>): Motion {
    return motion((signal) => this.takeover.unlessTaken(signal, work));
  }

  private async whenStuck(signal: AbortSignal): Promise<Unable> {
    for (;;) {
      const from = this.pose()!;
      const moved = () => groundDistanceM(this.pose() ?? from, from) > this.context.vehicle.shape.marginM;
      if (!(await inTime(STUCK_MS, moved, signal))) return new Unable(`it has been stuck for ${STUCK_MS / 1000} s`);
    }
  }

  /** Sees a goal to its end. It stops for a server that falls silent, and sets out again if that was only held up. */
  private async drive(to: Point, yawRad: number, speedMps: number, signal: AbortSignal): Promise<void> {
    for (;;) {
      if (!this.navigation) {
        // Nav2 aborts a goal that comes while it is cancelling another.
        await this.goals.withdrawn();
        await inTime(HICCUP_MS, () => this.servers.navigator.musters.length === 0, signal);
      }
      const navigation = (this.navigation ??= new AbortController());
      // A controller told to go faster than it is tuned for may do so.
      this.speedLimit.set(Math.min(speedMps, this.settings.top?.mps ?? Infinity));
      try {
        if (await this.navigate(to, yawRad, navigation.signal, signal)) return;
      } catch (error) {
        if (!(error instanceof Silent)) throw error;
        await this.halt(signal);
        if (!(await inTime(ANSWER_MS, () => !this.lostNavigator && !this.lostController, signal))) throw error;
      }
    }
  }

  /** False if the watchdog ended the goal. */
  private async navigate(to: Point, yawRad: number, navigation: AbortSignal, signal: AbortSignal): Promise<boolean> {
    const target = fromSite(this.frame, { ...to, yawRad });
    const pose = { position: { x: target.x, y: target.y, z: 0 }, orientation: quaternionOf(target.yawRad) };
    // A stamp of zero means the latest transform, whichever clock Nav2 runs on.
    const end = await this.goals
      .execute({ pose: { header: { frame_id: this.frameId }, pose } }, navigation)
      .catch((error: unknown) => {
        if (!navigation.aborted) throw error;
        throw navigation.reason instanceof Unable ? navigation.reason : new Unable("its Nav2 goal was given up");
      });
    signal.throwIfAborted();
    if (end.ending === "succeeded") return true;
    // The watchdog cancels the controller's goal too, at which the navigator may give up.
    const byWatchdog = await this.context.watchdog?.explains();
    signal.throwIfAborted();
    if (byWatchdog) return false;
    if (end.ending === "canceled") this.takeover.report("somebody else has cancelled its Nav2 goal");
    else await sleep(STATUS_LAG_MS, undefined, { signal });
    throw new Unable(errorOf(end));
  }

  private endNavigation(because?: Unable): void {
    if (!this.navigation) return;
    this.navigation.abort(because);
    this.navigation = undefined;
    this.speedLimit.lift();
  }

  private async halt(signal: AbortSignal): Promise<void> {
    const [fromMs, { called }] = [stackMs(), this];
    this.called = false;
    const going = () => {
      const elapsedMs = stackMs() - fromMs;
      if (this.takeover.taken || (this.servers.taken && !called && this.quiet.feedback.ms < SILENT_MS)) return false;
      if (elapsedMs > ANSWER_MS) throw new Unable("Nav2 does not stop");
      this.quiet.work.reset();
      return Math.min(elapsedMs, this.quiet.feedback.ms, this.quiet.velocity.ms) < STOP_MS;
    };
    await this.servers.halt(going, signal);
  }

  /** Nav2's planner does not know the fence. */
  private checkPath(path: readonly Point[]): void {
    if (!this.navigation) return;
    for (const point of path) {
      const where = trespass(this.context.vehicle, toSite(this.frame, { ...point, yawRad: 0 }), 0);
      if (where) return this.endNavigation(new Unable(`Nav2's way there leads ${where}`));
    }
  }

  private watchServers(): void {
    const { node } = this.context;
    const { navigator, controller } = this.servers;
    navigator.begun$.subscribe(() => this.quiet.navigator.reset());
    navigator.feedback$.subscribe(() => (this.lostNavigator = false));
    controller.feedback$.subscribe(() => (this.lostController = false));
    poll(node, PING.everyMs, async () => {
      if (this.lostController && (await controller.answers())) this.lostController = false;
      if (this.quiet.navigator.ms < PING.everyMs || !(await navigator.answers())) return;
      this.quiet.navigator.reset();
      this.lostNavigator = false;
    });
  }

  private silent(): string | false {
    const { navigator, controller, working } = this.servers;
    const { quiet } = this;
    if (working || this.navigation || this.takeover.lent) quiet.work.reset();
    const driving = this.navigation !== undefined && navigator.musters.length > 0;
    this.lostNavigator ||= quiet.navigator.lost(driving ? SILENT_MS : PING.limitMs);
    // Only a robot that was last told to move is in danger. A controller may well take its time over a first command.
    const coasting = controller.active.length > 0 && quiet.velocity.ms <= quiet.controller.ms + SILENT_MS / 2;
    this.lostController ||=
      driving && coasting && quiet.controller.lost(SILENT_MS) && quiet.controller.ms < 2 * SILENT_MS;
    return (
      (this.lostNavigator && "Nav2's navigator is silent") || (this.lostController && "Nav2's controller is silent")
    );
  }

  private watchPeople(): void {
    const { navigators, all, base } = this.servers;
    merge(...navigators.map(({ begun$ }) => begun$)).subscribe(({ sender }) => {
      if (sender === "somebody else" && this.servers.taken)
        this.takeover.commanded("somebody else has given Nav2 a goal");
    });
    merge(...all.map(({ begun$ }) => begun$)).subscribe(({ sender }) => {
      if (sender !== "muster" || this.navigation) return;
      // An earlier guard left this goal running.
      this.speedLimit.lift();
      this.halt(this.context.node.closed).catch(ignore);
    });
    // A new guard gives the servers time to say whose goals they have.
    this.quiet.work.reset();
    // While Nav2 is at work, its velocities look like anybody else's.
    const unasked$ = base.heard$.pipe(filter(() => this.quiet.work.ms > STEERING_MS));
    merge(unasked$, base.joystick$)
      .pipe(filter(moves))
      .subscribe(() => this.takeover.commanded("somebody else is driving it"));
  }
}

function standBy(context: DriverContext): () => Promise<void> {
  const servers = new Nav2Servers(context);
  const speedLimit = new SpeedLimit(context.node);
  return async () => {
    if (servers.taken || !servers.working) return;
    const untilMs = stackMs() + WATCHDOG_STOP_MS;
    speedLimit.lift();
    await servers.halt(() => !servers.taken && stackMs() < untilMs, context.node.closed);
  };
}

export const stack: StackOf<"nav2"> = (vehicle, settings) => {
  // Nav2's launch files move TF into the robot's namespace.
  const own = { tf: { topic: "tf", parent: settings.frame, child: settings.base } };
  return {
    needs: [
      need.action(NAVIGATE),
      optional(need.publishes(SPEED_LIMIT)),
      ...poseNeeds(chosenPose(vehicle) ?? own),
      ...batteryNeeds(vehicle, BATTERY),
    ],
    open: (context) => new Nav2(context, settings.frame, own),
    standBy,
  };
};
