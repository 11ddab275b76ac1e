/** Makes the calls that a fleet file binds to basic actions: to any ROS 2 action, service or topic. */
import { Observable } from "rxjs";
import type { Call } from "../language/fleet/model.js";
import { type Caller, type Reply, Unable } from "../vehicles/driver.js";
import { actionClient } from "./actions.js";
import { RELIABLE, type RosNode, discovered } from "./node.js";

/** How long the other side has to appear and to answer. */
const ANSWER_MS = 5000;

type Send = (message: unknown, abandoned: AbortSignal) => Promise<Reply>;

function connect(node: RosNode, { via, name, type }: Call): Send {
  const soon = () => AbortSignal.timeout(ANSWER_MS);
  if (via === "service") {
    const request = node.client({ name, type });
    return async (message) => ({ status: "succeeded", body: await request(message, soon()) });
  }
  if (via === "topic") {
    const publisher = node.publisher({ name, type, qos: RELIABLE });
    return async (message) => {
      await discovered(() => publisher.subscribers() > 0, soon());
      publisher.publish(message);
      return { status: "succeeded", body: {} };
    };
  }
  const client = actionClient(node, { name, type });
  return async (message, abandoned) => {
    const goal = await client.send(message, () => undefined, soon());
    if (!goal) throw new Unable(`${name} refused the goal`);
    const cancel = () => void goal.cancel(soon()).catch(() => undefined);
    if (abandoned.aborted) cancel();
    abandoned.addEventListener("abort", cancel);
    const vanished = discovered(() => !client.available(), abandoned, 500).then(() => undefined);
    const end = await Promise.race([goal.ended, vanished]).finally(() =>
      abandoned.removeEventListener("abort", cancel),
    );
    if (!end?.ending) throw new Unable(`the server of ${name} is gone`);
    return { status: end.ending, body: end.result };
  };
}

export function rosCaller(node: RosNode): Caller {
  const connections = new Map<string, Send>();
  return (call) =>
    new Observable((subscriber) => {
      const key = `${call.type} ${call.name}`;
      const abandon = new AbortController();
      const make = async () => {
        const send = connections.get(key) ?? connect(node, call);
        connections.set(key, send);
        subscriber.next(await send(call.message, abandon.signal));
        subscriber.complete();
      };
      make().catch((error: Error) => {
        const because = /Abort|Timeout/.test(error.name) ? "does not answer" : `cannot be called: ${error.message}`;
        subscriber.error(error instanceof Unable ? error : new Unable(`${call.name} ${because}`));
      });
      return () => abandon.abort();
    });
}
