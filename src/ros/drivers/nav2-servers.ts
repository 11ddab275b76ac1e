/** The servers of Nav2 that can move a robot, and how to stop it by whichever of them are left. */
import { setTimeout as sleep } from "node:timers/promises";
import { GoalTracker } from "../goal-tracker.js";
import type { DriverContext } from "./context.js";
import { CMD_VEL, STANDSTILL, TwistTopic } from "./twist.js";

const action = (name: string, type: string) => ({ name, type: `nav2_msgs/action/${type}` });

export const NAVIGATE = action("navigate_to_pose", "NavigateToPose");
/** The velocity smoother's input. The smoother repeats its last command for a second after a controller has died. */
const SMOOTHER = "cmd_vel_nav";
const REPEAT_MS = 50;

export class Nav2Servers {
  readonly navigator: GoalTracker;
  readonly controller: GoalTracker;
  /** Those that take goals from people. Each works through the movers, and the waypoint follower through a navigator. */
  readonly navigators: readonly GoalTracker[];
  /** Those that send velocities. They carry on when the navigator that gave them their goal is dead. */
  readonly movers: readonly GoalTracker[];
  readonly base: TwistTopic;
  private readonly follower: GoalTracker;
  private readonly smoother: TwistTopic;

  constructor(context: DriverContext) {
    const tracker = (name: string, type: string) => new GoalTracker(context.node, action(name, type));
    this.navigator = new GoalTracker(context.node, NAVIGATE);
    this.follower = tracker("follow_waypoints", "FollowWaypoints");
    this.navigators = [this.navigator, tracker("navigate_through_poses", "NavigateThroughPoses"), this.follower];
    this.controller = tracker("follow_path", "FollowPath");
    const behaviours = [
      tracker("spin", "Spin"),
      tracker("backup", "BackUp"),
      tracker("drive_on_heading", "DriveOnHeading"),
    ];
    this.movers = [this.controller, ...behaviours];
    this.base = new TwistTopic(context, CMD_VEL.name);
    this.smoother = new TwistTopic(context, SMOOTHER);
  }

  get all(): GoalTracker[] {
    return [...this.navigators, ...this.movers];
  }

  /** Whether a goal of Muster's is under way. */
  get working(): boolean {
    return this.all.some(({ musters }) => musters.length > 0);
  }

  /** Whether a navigator is working for somebody else. */
  get taken(): boolean {
    return this.follower.musters.length === 0 && this.navigators.some(({ others }) => others.length > 0);
  }

  /**
   * Cancels every goal and sends zero velocity, again and again for as long as `going` holds. A navigator that is
   * cancelled just as it hands the controller a new path leaves the controller running, so the movers are told too.
   */
  async halt(going: () => boolean, signal: AbortSignal): Promise<void> {
    for (let round = 0; going(); round++) {
      signal.throwIfAborted();
      if (round % 4 === 0) for (const tracker of this.all) tracker.cancel(tracker.active);
      this.smoother.send(STANDSTILL);
      this.base.send(STANDSTILL);
      await sleep(REPEAT_MS, undefined, { signal });
    }
  }
}
