/** What a vehicle is in Gazebo. Paths are as the fleet file writes them, and so are relative to it. */

/** Metres forward, left and up from the model's origin. */
export type Mount = readonly [x: number, y: number, z: number];

export interface GazeboCamera {
  readonly width: number;
  readonly height: number;
  /** Across the image. */
  readonly fovRad: number;
  /** Down from straight ahead. */
  readonly pitchRad: number;
  readonly rateHz: number;
  readonly at: Mount;
}

export interface GazeboLidar {
  readonly samples: number;
  readonly fovRad: number;
  readonly rangeM: number;
  readonly rateHz: number;
  readonly at: Mount;
}

export interface BridgedTopic {
  /** Relative to the vehicle's namespace unless it starts with a slash. */
  readonly topic: string;
  readonly type: string;
  readonly gazeboTopic: string;
  readonly gazeboType: string;
  readonly to: "ros" | "gazebo";
  readonly recorded: boolean;
}

export type Setting = string | number | boolean;

/** A process of the lab's own. Without a `package`, a node or a launch file is a path. */
export type OwnProcess =
  | { readonly kind: "run"; readonly words: readonly string[] }
  | {
      readonly kind: "node" | "launch";
      readonly name: string;
      readonly package?: string;
      /** A node's parameters, or a launch file's arguments. */
      readonly settings: Readonly<Record<string, Setting>>;
    };

export interface GazeboVehicle {
  /** Without it, the world's model of the vehicle's name, or else Muster's own. */
  readonly model?:
    { readonly file: string; readonly args: Readonly<Record<string, Setting>> } | { readonly inWorld: string };
  readonly camera?: GazeboCamera;
  readonly lidar?: GazeboLidar;
  readonly imu?: { readonly rateHz: number };
  readonly gnss?: { readonly rateHz: number };
  readonly battery?: boolean;
  readonly bridge: readonly BridgedTopic[];
  readonly processes: readonly OwnProcess[];
  /** Its guard commands its real stack, and not the model. */
  readonly keepsDriver: boolean;
  /** Its stack simulates the motion too, and the model only follows. */
  readonly ownPhysics: boolean;
  /** The frame from which its true pose is published on `tf` in its namespace. */
  readonly tfRoot?: "map" | "odom";
}

/** What `$name` may stand for in the settings of a vehicle's model, bridge and processes. */
export const VARIABLES = ["name", "namespace", "index", "x", "y", "z", "yaw", "lat", "lon", "amsl", "logs"] as const;
export type Variables = Readonly<Record<(typeof VARIABLES)[number], string>>;
export const VARIABLE = /\$(\$|[a-z]\w*)/g;

/** Gazebo's types for the usual ROS 2 ones. */
export const GAZEBO_TYPES: Readonly<Record<string, string>> = {
  "geometry_msgs/msg/Pose": "gz.msgs.Pose",
  "geometry_msgs/msg/PoseStamped": "gz.msgs.Pose",
  "geometry_msgs/msg/Twist": "gz.msgs.Twist",
  "geometry_msgs/msg/TwistStamped": "gz.msgs.Twist",
  "nav_msgs/msg/Odometry": "gz.msgs.Odometry",
  "ros_gz_interfaces/msg/Contacts": "gz.msgs.Contacts",
  "rosgraph_msgs/msg/Clock": "gz.msgs.Clock",
  "sensor_msgs/msg/BatteryState": "gz.msgs.BatteryState",
  "sensor_msgs/msg/CameraInfo": "gz.msgs.CameraInfo",
  "sensor_msgs/msg/FluidPressure": "gz.msgs.FluidPressure",
  "sensor_msgs/msg/Image": "gz.msgs.Image",
  "sensor_msgs/msg/Imu": "gz.msgs.IMU",
  "sensor_msgs/msg/JointState": "gz.msgs.Model",
  "sensor_msgs/msg/LaserScan": "gz.msgs.LaserScan",
  "sensor_msgs/msg/MagneticField": "gz.msgs.Magnetometer",
  "sensor_msgs/msg/NavSatFix": "gz.msgs.NavSat",
  "sensor_msgs/msg/PointCloud2": "gz.msgs.PointCloudPacked",
  "std_msgs/msg/Bool": "gz.msgs.Boolean",
  "std_msgs/msg/Empty": "gz.msgs.Empty",
  "std_msgs/msg/Float64": "gz.msgs.Double",
  "std_msgs/msg/String": "gz.msgs.StringMsg",
  "tf2_msgs/msg/TFMessage": "gz.msgs.Pose_V",
};
