/** An operator's commands as ROS 2 services. */
import type { Fleet } from "../model/fleet.js";
import { Refused } from "../operator/responder.js";
import { isStop, type Verb } from "../model/operator-commands.js";
import type { TriggerReply } from "./graph.js";
import type { RosNode, Service } from "./node.js";

/** Gives words for the caller, or throws `Refused`. */
export type Handler<Request = object> = (request: Request) => string | Promise<string>;

/** No team key covers a service, so on a real fleet only a stop is obeyed until the fleet file says otherwise. */
export function ifOpen<Request>(fleet: Fleet, verb: Verb, act: Handler<Request>): Handler<Request> {
  if (fleet.openServices || isStop(verb)) return act;
  return () => {
    throw new Refused(
      `This service is off, since anybody in the ROS domain could call it. Use \`muster ${verb}\`, or write "open_services: true" in the fleet file.`,
    );
  };
}

export function offer<Request>(node: RosNode, service: Service<Request, TriggerReply>, act: Handler<Request>): void {
  const answer = async (request: Request) => {
    try {
      return { success: true, message: await act(request) };
    } catch (error) {
      if (error instanceof Refused) return { success: false, message: error.message };
      throw error;
    }
  };
  node.serve(service, answer, { success: false, message: "It shut down before it knew the outcome." });
}
