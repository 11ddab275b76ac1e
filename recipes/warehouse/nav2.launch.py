"""A small Nav2 for one rover, on the floor map and its lidar. Gazebo's true pose stands in for a localiser."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

HERE = Path(__file__).parent
SERVERS = {
    "map_server": "nav2_map_server",
    "controller_server": "nav2_controller",
    "planner_server": "nav2_planner",
    "behavior_server": "nav2_behaviors",
    "bt_navigator": "nav2_bt_navigator",
}


def generate_launch_description():
    namespace = LaunchConfiguration("namespace")

    def node(package, executable, **parameters):
        return Node(
            package=package,
            executable=executable,
            namespace=namespace,
            parameters=[str(HERE / "nav2.yaml"), {"use_sim_time": True, **parameters}],
            # A costmap is a node of its own, one namespace further down.
            remappings=[(f"/{topic}", [namespace, f"/{topic}"]) for topic in ("tf", "tf_static", "scan", "map")],
            arguments=["--ros-args", "--log-level", "warn"],
        )

    return LaunchDescription(
        [
            DeclareLaunchArgument("namespace", description="The rover's, with its leading slash."),
            *(node(package, server, yaml_filename=str(HERE / "floor.yaml")) for server, package in SERVERS.items()),
            node("nav2_lifecycle_manager", "lifecycle_manager", node_names=list(SERVERS)),
        ]
    )
