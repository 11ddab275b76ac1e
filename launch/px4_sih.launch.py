"""
One PX4 in its own simulator, SIH, with its Micro XRCE-DDS Agent. It is for a vehicle's `nodes` in a fleet file.
Both listen on every interface, so start it only where mission.launch.py confines it.
"""

import os
from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction

FIRST_PORT = 8888
# The two that docs/autopilots.md asks for, and no flight log.
PARAMETERS = {"COM_OBL_RC_ACT": 5, "COM_RC_OVERRIDE": 3, "SDLOG_MODE": -1}


def fail(event, context):
    if not context.is_shutdown:
        raise RuntimeError(f"{event.action.name} ended with status {event.returncode}")


def processes(context):
    given = context.launch_configurations
    build = Path(given["px4_dir"]).expanduser() / "build" / "px4_sitl_default"
    if not (build / "bin" / "px4").exists():
        raise RuntimeError(f"PX4's simulator is not built in {build}. PX4_DIR names another checkout.")
    instance = int(given["system"]) - 1
    port = str(FIRST_PORT + instance)
    env = {
        "PX4_SIMULATOR": "sihsim",
        "PX4_SIM_MODEL": "sihsim_quadx",
        "PX4_HOME_LAT": given["lat"],
        "PX4_HOME_LON": given["lon"],
        "PX4_HOME_ALT": given["amsl"],
        "PX4_UXRCE_DDS_NS": given["namespace"].strip("/"),
        "PX4_UXRCE_DDS_PORT": port,
    } | {f"PX4_PARAM_{name}": str(value) for name, value in PARAMETERS.items()}

    def process(name, *command):
        cmd = ["setpriv", "--pdeathsig", "TERM", *map(str, command)]
        return ExecuteProcess(name=name, cmd=cmd, additional_env=env, output={"both": "own_log"}, on_exit=fail)

    return [
        process("xrce_agent", "MicroXRCEAgent", "udp4", "-p", port),
        process("px4", build / "bin" / "px4", "-d", "-i", instance, "-w", given["folder"], build / "etc"),
    ]


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("namespace", description="That of its topics."),
            DeclareLaunchArgument("system", default_value="1", description="Its MAV_SYS_ID. Each PX4 needs its own."),
            *(DeclareLaunchArgument(name, description="Where it stands.") for name in ("lat", "lon", "amsl")),
            DeclareLaunchArgument("folder", description="An empty folder for its parameters."),
            DeclareLaunchArgument("px4_dir", default_value=os.environ.get("PX4_DIR", "~/PX4-Autopilot")),
            OpaqueFunction(function=processes),
        ]
    )
