/** What a vehicle needs of the ROS 2 graph, and the proof that this machine can speak those types. */
import type { Interfaces, Struct } from "../language/fleet/messages.js";
import { RosUnavailable } from "./ament.js";
import type { Qos } from "./node.js";
import { loadRcl, type RclType } from "./rcl.js";

/** One thing that the vehicle's stack must offer. A relative name is in the vehicle's namespace. */
export type Need = {
  readonly name: string;
  readonly type: string;
  /** Another type that does as well. */
  readonly orType?: string;
  /** The vehicle can work without it. */
  readonly optional?: boolean;
} & (
  | { readonly via: "action" | "service" }
  /** What Muster does, and with which QoS. The stack does the opposite. */
  | { readonly via: "subscribes" | "publishes"; readonly qos: Qos }
);

type Named = { readonly name: string; readonly type: string };
type WithQos = Named & { readonly qos: Qos };

export const need = {
  action: ({ name, type }: Named): Need => ({ via: "action", name, type }),
  service: ({ name, type }: Named): Need => ({ via: "service", name, type }),
  subscribes: ({ name, type, qos }: WithQos): Need => ({ via: "subscribes", name, type, qos }),
  publishes: ({ name, type, qos }: WithQos): Need => ({ via: "publishes", name, type, qos }),
};

export const optional = (needed: Need): Need => ({ ...needed, optional: true });

const REBUILD = "Then run colcon build in Muster's ros_ws.";

export function requireInstalled(type: string, interfaces: Interfaces, user: string): readonly Struct[] {
  const pack = type.split("/")[0]!;
  if (interfaces.typesOf(pack)?.includes(type)) return interfaces.partsOf(type);
  throw new RosUnavailable(`${user} needs ${type}, which is not installed. Install and source ${pack}. ${REBUILD}`);
}

/** rclnodejs never notices that a package has changed since it read it, and would then scramble its messages. */
export function requireTypes(needs: readonly Pick<Need, "type">[], interfaces: Interfaces, user: string): void {
  const rcl = loadRcl();
  const agrees = (struct: Struct, { ROSMessageDef }: RclType): boolean => {
    // ROS gives a message with no fields one of its own.
    const names = ROSMessageDef.fields.map(({ name }) => name).filter((name) => !/^(_|structure_needs)/.test(name));
    return (
      names.join() === [...struct.fields.keys()].join() &&
      [...struct.fields.values()].every(({ type }) => typeof type === "string" || agrees(type, rcl.require(type.name)))
    );
  };
  for (const type of new Set(needs.map((needed) => needed.type))) {
    const parts = requireInstalled(type, interfaces, user);
    let same = false;
    try {
      const made = rcl.require(type);
      const twins = [[made], [made.Request, made.Response], [made.Goal, made.Result, made.Feedback]][parts.length - 1]!;
      same = parts.every((part, index) => agrees(part, twins[index]!));
    } catch (error) {
      if ((error as { code?: string }).code !== "MESSAGE_NOT_FOUND") throw error;
    }
    if (!same) {
      const advice = "Run colcon build in Muster's ros_ws, with that package sourced.";
      throw new RosUnavailable(`${type} has been installed or changed since Muster was built. ${advice}`);
    }
  }
}
