/** Nav2, which plans its own way to each point. It uses only fields that Humble, Jazzy and Kilted share. */
import { setTimeout as sleep } from "node:timers/promises";
import { BehaviorSubject, distinctUntilChanged, throwError } from "rxjs";
import type { Point } from "../../language/fleet/model.js";
import { type Driver, Unable } from "../../vehicles/driver.js";
import { fromSite, quaternionOf } from "../../language/fleet/frames.js";
import { ANSWER_MS, type Ended, Goals } from "../goals.js";
import { need, optional } from "../needs.js";
import { LATCHED, RELIABLE, type Topic } from "../node.js";
import {
  batteryNeeds,
  batteryReadings,
  chosenPose,
  poseNeeds,
  stackFrame,
  type StackOf,
  trackPose,
} from "./context.js";
import { motion, Progress } from "./motion.js";

const NAVIGATE = { name: "navigate_to_pose", type: "nav2_msgs/action/NavigateToPose" };
const STATUS: Topic<{ status_list: { status: number }[] }> = {
  name: `${NAVIGATE.name}/_action/status`,
  type: "action_msgs/msg/GoalStatusArray",
  qos: LATCHED,
};
const SPEED_LIMIT = { name: "speed_limit", type: "nav2_msgs/msg/SpeedLimit", qos: RELIABLE };
const BATTERY = "battery_state";
/** Accepted and executing. */
const ACTIVE = [1, 2];
/** A goal's result can overtake the status that shows it as ended. */
const STATUS_LAG_MS = 300;

/** Humble's has neither field. */
interface Result {
  readonly error_code?: number;
  readonly error_msg?: string;
}

function complaint({ ending, result }: Ended<Result>): string {
  if (ending === "canceled") return "somebody else cancelled its Nav2 goal";
  const detail = [result.error_code && `error ${result.error_code}`, result.error_msg].filter(Boolean).join(": ");
  return `Nav2 could not get there${detail && ` (${detail})`}`;
}

export const nav2: StackOf<"nav2"> = (vehicle, settings) => {
  // Nav2's launch files move TF into the robot's namespace.
  const own = { tf: { topic: "tf", parent: settings.frame, child: settings.base } };
  return {
    needs: [
      need.action(NAVIGATE),
      optional(need.publishes(SPEED_LIMIT)),
      ...poseNeeds(chosenPose(vehicle) ?? own),
      ...batteryNeeds(vehicle, BATTERY),
    ],
    open(context): Driver {
      const { node } = context;
      const frame = stackFrame(vehicle);
      const pose = trackPose(context, own, frame);
      const progress = new Progress(context, pose);
      const goals = new Goals<Result>(node, NAVIGATE, ANSWER_MS);
      const speedLimit = node.publisher(SPEED_LIMIT);
      const pilot$ = new BehaviorSubject<string | false>(false);
      let busy = false;
      node.listen(STATUS).subscribe(({ status_list }) => {
        busy = status_list.some(({ status }) => ACTIVE.includes(status));
        if (!busy) pilot$.next(false);
      });

      // A goal that is replaced is not cancelled: the next one pre-empts it, and the robot rolls on.
      let driving = new AbortController();
      const stop = () => {
        driving.abort();
        driving = new AbortController();
      };

      async function goTo(to: Point, speedMps: number, yawRad: number | undefined, signal: AbortSignal) {
        const here = progress.here();
        const target = fromSite(frame, { ...to, yawRad: yawRad ?? Math.atan2(to.y - here.y, to.x - here.x) });
        const position = { x: target.x, y: target.y, z: 0 };
        speedLimit.publish({ percentage: false, speed_limit: speedMps });
        // A stamp of zero means the latest transform, whichever clock Nav2 runs on.
        const goal = {
          header: { frame_id: settings.frame },
          pose: { position, orientation: quaternionOf(target.yawRad) },
        };
        const end = await goals.pursue({ pose: goal }, driving.signal);
        if (end.ending === "succeeded") return;
        await sleep(STATUS_LAG_MS, undefined, { signal });
        if (busy) pilot$.next("somebody else has given Nav2 a goal");
        throw new Unable(complaint(end));
      }

      const grounded = () => throwError(() => new Unable("a rover does not fly"));
      return {
        takeOff: grounded,
        land: grounded,
        goTo: (to, speedMps, yawRad) => motion((signal) => goTo(to, speedMps, yawRad, signal)),
        hold: () =>
          motion(async (signal) => {
            stop();
            await goals.withdrawn();
            await progress.rest(signal);
          }),
        release: stop,
        pose,
        battery$: batteryReadings(context, BATTERY),
        pilot$: pilot$.pipe(distinctUntilChanged()),
      };
    },
  };
};
