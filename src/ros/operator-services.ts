/** An operator's commands as ROS 2 services. */
import { Refused } from "../operator/responder.js";
import type { TriggerReply } from "./graph.js";
import type { RosNode, Service } from "./node.js";

/** Gives words for the caller, or throws `Refused`. */
export type Act<Request = object> = (request: Request) => string | Promise<string>;

export function offer<Request>(node: RosNode, service: Service<Request, TriggerReply>, act: Act<Request>): void {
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
