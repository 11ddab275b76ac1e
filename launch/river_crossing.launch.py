"""Flies the river crossing in Gazebo. Takes the arguments of mission.launch.py."""

from pathlib import Path

from ament_index_python import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration


def generate_launch_description():
    share = Path(get_package_share_directory("muster"))
    files = ("mission", "fleet")
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=str(share / "recipes" / "river_crossing" / f"{name}.yaml"))
                for name in files
            ),
            IncludeLaunchDescription(
                PythonLaunchDescriptionSource(str(share / "launch" / "mission.launch.py")),
                launch_arguments=[(name, LaunchConfiguration(name)) for name in files],
            ),
        ]
    )
