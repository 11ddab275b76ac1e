rosbag2_bagfile_information:
  version: 5
  storage_identifier: mcap
  starting_time: { nanoseconds_since_epoch: 1799040958000000000 }
  duration: { nanoseconds: 3660000000 }
  message_count: 62
  compression_format: ""
  compression_mode: ""
  relative_file_paths: ["format-2_0.mcap"]
  files: [{ path: "format-2_0.mcap", starting_time: { nanoseconds_since_epoch: 1799040958000000000 }, duration: { nanoseconds: 3660000000 }, message_count: 62 }]
  topics_with_message_count: [
    { message_count: 1, topic_metadata: { name: "/muster/team/manifest", type: "muster_interfaces/msg/Manifest", serialization_format: cdr, offered_qos_profiles: "- {history: 1, depth: 10, reliability: 1, durability: 1, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036, nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036, nsec: 854775807}, avoid_ros_namespace_conventions: false}" } },
    { message_count: 1, topic_metadata: { name: "/muster/team/markers", type: "visualization_msgs/msg/MarkerArray", serialization_format: cdr, offered_qos_profiles: "- {history: 1, depth: 10, reliability: 1, durability: 1, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036, nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036, nsec: 854775807}, avoid_ros_namespace_conventions: false}" } },
    { message_count: 13, topic_metadata: { name: "/muster/team/ZoXebX/pose", type: "geometry_msgs/msg/PoseStamped", serialization_format: cdr, offered_qos_profiles: "" } },
    { message_count: 13, topic_metadata: { name: "/tf", type: "tf2_msgs/msg/TFMessage", serialization_format: cdr, offered_qos_profiles: "" } },
    { message_count: 1, topic_metadata: { name: "/muster/team/ZoXebX/battery", type: "sensor_msgs/msg/BatteryState", serialization_format: cdr, offered_qos_profiles: "" } },
    { message_count: 3, topic_metadata: { name: "/muster/team/ZoXebX/progress", type: "muster_interfaces/msg/Progress", serialization_format: cdr, offered_qos_profiles: "" } },
    { message_count: 22, topic_metadata: { name: "/muster/team/trace", type: "muster_interfaces/msg/Decision", serialization_format: cdr, offered_qos_profiles: "" } },
    { message_count: 2, topic_metadata: { name: "/muster/team/ZoXebX/goals", type: "muster_interfaces/msg/GoalEvent", serialization_format: cdr, offered_qos_profiles: "" } },
    { message_count: 2, topic_metadata: { name: "/muster/team/ZoXebX/inputs", type: "muster_interfaces/msg/KernelLog", serialization_format: cdr, offered_qos_profiles: "- {history: 1, depth: 10, reliability: 1, durability: 1, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036, nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036, nsec: 854775807}, avoid_ros_namespace_conventions: false}" } },
    { message_count: 2, topic_metadata: { name: "/muster/team/Desk/inputs", type: "muster_interfaces/msg/KernelLog", serialization_format: cdr, offered_qos_profiles: "- {history: 1, depth: 10, reliability: 1, durability: 1, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036, nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036, nsec: 854775807}, avoid_ros_namespace_conventions: false}" } },
    { message_count: 2, topic_metadata: { name: "/muster/team/Desk/goals", type: "muster_interfaces/msg/GoalEvent", serialization_format: cdr, offered_qos_profiles: "" } }
   ]
