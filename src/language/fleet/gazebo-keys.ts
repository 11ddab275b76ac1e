/** The keys of a vehicle that only Gazebo reads. */
import * as z from "zod";
import { rosName } from "../../model/drivers.js";
import { path } from "./shared-keys.js";
import * as value from "./values.js";

const setting = z.union([z.string(), z.number(), z.boolean()], { error: "Expected a number, text, true or false." });
const settings = z.record(z.string(), setting);
const rate = z.number().min(0.1).max(1000).describe("Readings in a second.");
const at = z
  .tuple([value.coordinate, value.coordinate, value.coordinate])
  .describe("Where it is mounted: forward, left and up from the model's origin.");
const pixels = z.int().min(8).max(4096);

const sensor = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.union([z.boolean(), z.strictObject(shape).partial()], { error: "Expected true, false, or its settings." });

const bridged = () =>
  z.strictObject({
    topic: rosName,
    type: value.messageType,
    gazebo_topic: z.string().min(1).optional().describe("By default /model/$name/TOPIC."),
    gazebo_type: z.string().min(1).optional().describe("Such as gz.msgs.Image. Known for the usual types."),
    to: z.enum(["ros", "gazebo"]).default("ros"),
    record: z.boolean().default(true),
  });

const ownProcess = () =>
  z
    .strictObject({
      node: path.describe("A program or a Python file, or with package an executable's name."),
      launch: path.describe("A launch file, by its path or with its package."),
      run: z.array(setting).min(1).describe("Any command, word by word."),
      package: z.string().min(1),
      parameters: settings.describe("A node's."),
      args: settings.describe("A launch file's."),
    })
    .partial()
    .check(
      value.rule((_, given) => {
        const kinds = ["node", "launch", "run"] as const;
        if (kinds.filter(given).length !== 1) return value.needsOne(kinds);
        if (given("parameters") && !given("node")) return 'Only a node takes "parameters".';
        if (given("args") && !given("launch")) return 'Only a launch file takes "args".';
        return given("run") && given("package") && 'A command has no "package".';
      }),
    );

export const gazeboKeys = () => ({
  model: z
    .union(
      [
        path,
        z.strictObject({ file: path, args: settings.optional().describe("For xacro.") }),
        z.strictObject({ in_world: z.string().min(1).describe("The name of a model that the world holds.") }),
      ],
      { error: "Expected an SDF, URDF or xacro file, { file, args }, or { in_world }." },
    )
    .optional()
    .describe("Its model in Gazebo, in place of Muster's own."),
  gazebo: z
    .strictObject({
      camera: sensor({
        pixels: z.tuple([pixels, pixels]).describe("Width and height."),
        fov: value.fieldOfView,
        pitch: value.angle.describe("Down from straight ahead."),
        rate,
        at,
      }),
      lidar: sensor({
        samples: z.int().min(2).max(4096),
        fov: value.angle.refine((rad) => rad > 0, "A field of view is more than zero."),
        range: value.size,
        rate,
        at,
      }),
      imu: sensor({ rate }),
      gnss: sensor({ rate }),
      battery: z.boolean().describe("Gazebo's battery, which its guard then reads."),
      bridge: z.array(bridged()).describe("More topics to carry between Gazebo and ROS 2."),
      nodes: z.array(ownProcess()).describe("Nodes, launch files and commands to start with it."),
      keep_driver: z.boolean().describe("Command it through its real stack, which its nodes start."),
      own_physics: z.boolean().describe("That stack simulates the motion too, and Gazebo only shows it."),
      tf: z.enum(["map", "odom", "none"]).describe("Publish its true pose from this frame, on tf in its namespace."),
    })
    .partial()
    .optional()
    .describe("Its sensors, topics and processes in Gazebo."),
});
