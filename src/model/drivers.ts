/** The settings that are particular to each stack. Names are relative to the vehicle's namespace. */
import * as z from "zod";

export const rosName = z
  .string()
  .regex(/^\/?[A-Za-z_]\w*(\/[A-Za-z_]\w*)*$/, 'A ROS name is letters, digits and "_", in parts joined by "/".');

const frameName = z.string().min(1);

export const driverSettings = z.discriminatedUnion("name", [
  z.strictObject({ name: z.literal("simulated") }).describe("Muster's own model, at the desk and in Gazebo."),
  z.strictObject({ name: z.literal("none") }).describe("No motions: only calls and waits."),
  z.strictObject({
    name: z.literal("cmd_vel"),
    topic: rosName.default("cmd_vel"),
    stamped: z
      .boolean()
      .optional()
      .describe("Send TwistStamped in place of Twist. By default, whichever the base takes."),
  }),
  z.strictObject({ name: z.literal("nav2"), frame: frameName.default("map"), base: frameName.default("base_link") }),
  z.strictObject({ name: z.literal("crazyswarm2"), frame: frameName.default("world") }),
  z.strictObject({ name: z.literal("aerostack2"), frame: frameName.default("earth") }),
  z.strictObject({
    name: z.literal("mavros"),
    autopilot: z.enum(["px4", "ardupilot"]).default("px4"),
    prefix: z
      .string()
      .regex(/^([A-Za-z_]\w*(\/[A-Za-z_]\w*)*)?$/, 'A prefix is a relative ROS name, such as mavros, or "".')
      .default("mavros")
      .describe("What lies between the vehicle's namespace and names such as state."),
  }),
  z.strictObject({ name: z.literal("px4"), system: z.int().min(1).max(255).default(1).describe("Its MAV_SYS_ID.") }),
]);

export type DriverSettings = z.output<typeof driverSettings>;
