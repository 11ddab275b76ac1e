/** Makes the calls that a fleet file binds to basic actions: to any ROS 2 action, service or topic. */
import { Observable } from "rxjs";
import { callsOf } from "../language/fleet/index.js";
import { conform, type Interfaces } from "../language/fleet/messages.js";
import type { Call, CallInstruction, Vehicle } from "../model/fleet.js";
import { type Caller, type Reply, Unable } from "../motion/driver.js";
import { GoalTracker } from "./goal-tracker.js";
import { ANSWER_MS, Goals, unanswered } from "./goals.js";
import { need, type Need } from "./needs.js";
import { discovered, RELIABLE, type RosNode } from "./node.js";
import { timeLimit } from "./time-limit.js";
import type { WatchdogStops } from "./watchdog-stops.js";

type Send = (message: unknown, abandoned: AbortSignal, hasDeadline: boolean) => Promise<Reply>;

export const callNeeds = (vehicle: Vehicle): Need[] =>
  callsOf(vehicle).map((call) =>
    call.via === "topic" ? need.publishes({ ...call, qos: RELIABLE }) : need[call.via](call),
  );

/** For the watchdog. Gives what cancels the goals that a guard has left with the vehicle's bound actions. */
export function goalCanceller(node: RosNode, vehicle: Vehicle): () => void {
  const actions = new Map(callsOf(vehicle).flatMap((call) => (call.via === "action" ? [[call.name, call]] : [])));
  const trackers = [...actions.values()].map((action) => new GoalTracker(node, action));
  return () => trackers.forEach((tracker) => tracker.cancel(tracker.musters));
}

function connect(node: RosNode, { via, name, type }: Call, watchdog?: WatchdogStops): Send {
  const soon = (abandoned: AbortSignal) => timeLimit(ANSWER_MS, abandoned, node.closed);
  if (via === "service") {
    const request = node.client({ name, type });
    return async (message, abandoned, hasDeadline) => {
      await discovered(request.available, soon(abandoned));
      return { status: "succeeded", body: await request(message, hasDeadline ? abandoned : soon(abandoned)) };
    };
  }
  if (via === "topic") {
    const publisher = node.publisher({ name, type, qos: RELIABLE });
    return async (message, abandoned) => {
      await discovered(() => publisher.subscribers() > 0, soon(abandoned));
      abandoned.throwIfAborted();
      publisher.publish(message);
      return { status: "succeeded", body: {} };
    };
  }
  const goals = new Goals(node, { name, type });
  return async (message, abandoned) => {
    for (;;) {
      const { ending, result } = await goals.execute(message, abandoned);
      if (ending !== "canceled" || !(await watchdog?.explains())) return { status: ending, body: result };
    }
  };
}

export function rosCaller(node: RosNode, vehicle: Vehicle, interfaces: Interfaces, watchdog?: WatchdogStops): Caller {
  const keyOf = ({ type, name }: Call) => `${type} ${name}`;
  const calls = new Map(callsOf(vehicle).map((call) => [keyOf(call), call]));
  // At once, so that no call, and above all no `stop`, has to wait for discovery.
  const connections = new Map([...calls].map(([key, call]) => [key, connect(node, call, watchdog)]));

  async function make(call: Call & Pick<CallInstruction, "deadlineMs">, abandoned: AbortSignal): Promise<Reply> {
    const message = conform(call.message, interfaces.partsOf(call.type)[0]!, (path, fault) => {
      throw new Unable(`${call.name} cannot be sent ${path.join(".")}. ${fault}`);
    });
    return connections.get(keyOf(call))!(message, abandoned, call.deadlineMs !== undefined).catch(
      unanswered(call.name),
    );
  }

  return (call) =>
    new Observable((subscriber) => {
      const abandon = new AbortController();
      make(call, abandon.signal).then(
        (reply) => {
          subscriber.next(reply);
          subscriber.complete();
        },
        (error: Error) =>
          subscriber.error(
            error instanceof Unable ? error : new Unable(`${call.name} cannot be called: ${error.message}`),
          ),
      );
      return () => abandon.abort();
    });
}
