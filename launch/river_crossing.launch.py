"""Flies the river crossing in Gazebo. Takes the arguments of mission.launch.py."""

from pathlib import Path

from ament_index_python import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource


def generate_launch_description():
    share = Path(get_package_share_directory("muster"))
    files = share / "recipes" / "river_crossing"
    return LaunchDescription(
        [
            DeclareLaunchArgument("mission", default_value=str(files / "mission.yaml"), description="The mission file."),
            DeclareLaunchArgument("fleet", default_value=str(files / "fleet.yaml"), description="The fleet file."),
            IncludeLaunchDescription(PythonLaunchDescriptionSource(str(share / "launch" / "mission.launch.py"))),
        ]
    )
