"""Flies a mission in Gazebo: ros2 launch muster mission.launch.py mission:=FILE fleet:=FILE"""

import atexit
import json
import os
import socket
import subprocess
import time
from pathlib import Path

from ament_index_python import get_package_prefix, get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, LogInfo, OpaqueFunction, Shutdown
from launch.conditions import UnlessCondition
from launch.logging import launch_config
from launch.substitutions import LaunchConfiguration

# Each of these can point DDS or Gazebo at other machines.
LEADS_OUTSIDE = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "GZ_RELAY",
)
# Valid on Linux, and outside the range that labs number their robots in.
SPARE_DOMAINS = range(215, 231)


def claim_domain():
    """A domain that neither this shell's robots nor another simulation uses. It is ours until this process ends."""
    for domain in map(str, SPARE_DOMAINS):
        if domain == os.environ.get("ROS_DOMAIN_ID"):
            continue
        with socket.socket(socket.AF_UNIX) as claim:
            try:
                claim.bind(f"\0muster-domain-{domain}")
            except OSError:
                continue
            claim.detach()
            return domain
    raise RuntimeError("Too many simulations are running on this machine. Give this one a domain:=N of its own.")


def isolated(domain):
    """Loopback keeps out the lab's network, and the domain keeps out real robots that this very machine drives."""
    return {name: value for name, value in os.environ.items() if name not in LEADS_OUTSIDE} | {
        "ROS_DOMAIN_ID": domain,
        "ROS_LOCALHOST_ONLY": "1",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "CYCLONEDDS_URI": str(Path(get_package_share_directory("muster"), "sim", "cyclonedds.xml")),
        "GZ_IP": "127.0.0.1",
        "GZ_PARTITION": f"muster_{domain}",
    }


def fail(event, context):
    """Only an exception makes `ros2 launch` exit with a status other than 0."""
    if not context.is_shutdown:
        raise RuntimeError(f"{event.action.name} ended with status {event.returncode}")


def conclude(event, context):
    return Shutdown(reason="the mission succeeded") if event.returncode == 0 else fail(event, context)


def recording(wish, muster, parts):
    """The options with which each process records. Their bags are joined as the launch ends, however it ends."""
    if wish.lower() in ("", "false", "0"):
        return []
    named = wish.lower() not in ("true", "1")
    bag = Path(os.path.expanduser(wish) if named else time.strftime("muster_%Y-%m-%d_%H-%M-%S")).resolve()
    if bag.exists() and (bag.is_file() or any(bag.iterdir())):
        raise RuntimeError(f"Cannot record in {bag}: it is not empty, and a bag is never overwritten.")
    atexit.register(subprocess.run, [muster, "collect", parts, "--out", bag])
    return ["--record", parts]


def processes(context):
    given = context.launch_configurations
    muster = str(Path(get_package_prefix("muster"), "lib", "muster", "muster"))
    bridge = str(Path(get_package_prefix("ros_gz_bridge"), "lib", "ros_gz_bridge", "parameter_bridge"))
    files = [os.path.expanduser(given["mission"]), "--fleet", os.path.expanduser(given["fleet"])]
    # New for each launch, so that no agent finds the journal of an earlier run.
    run = launch_config.log_dir
    prepared = subprocess.run([muster, "gazebo", "prepare", *files, "--out", run], stdout=subprocess.PIPE)
    if prepared.returncode != 0:
        raise RuntimeError("The mission cannot be launched, for the reason above.")
    plan = json.loads(prepared.stdout)
    record = recording(given["record"], muster, os.path.join(run, "bags"))
    domain = given["domain"] or claim_domain()
    env = isolated(domain)
    env["GZ_SIM_RESOURCE_PATH"] = os.pathsep.join(filter(None, [plan["resources"], env.get("GZ_SIM_RESOURCE_PATH")]))

    def process(name, *command, **options):
        # setpriv ends it should the launch be killed, which would otherwise leave it running.
        cmd = ["setpriv", "--pdeathsig", "TERM", *command]
        return ExecuteProcess(name=name, cmd=cmd, env=env, output="screen", **options)

    def member(part, name, *options):
        return process(f"{part}_{name}", muster, part, *files, f"--name={name}", "--simulated", *record, *options)

    outputs = [f"--{name}={os.path.expanduser(given[name])}" for name in ("trace", "poses") if given[name]]
    quiet = ["--log-level", "warn"]
    return [
        LogInfo(msg=f"To look inside: export ROS_DOMAIN_ID={domain} ROS_LOCALHOST_ONLY=1"),
        process("gazebo", "gz", "sim", "-s", "-r", plan["world"], on_exit=fail),
        process("window", "gz", "sim", "-g", condition=UnlessCondition(LaunchConfiguration("headless"))),
        process("bridge", bridge, "--ros-args", "-p", f"config_file:={plan['bridge']}", *quiet, on_exit=fail),
        *(member("vehicle", name) for name in plan["vehicles"]),
        *(member("agent", name, "--journal", run, "--wait", "--quiet") for name in plan["agents"]),
        process("mission", muster, "gazebo", "direct", *files, *outputs, on_exit=conclude, output_format="{line}"),
    ]


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("mission", description="The mission file."),
            DeclareLaunchArgument("fleet", description="The fleet file. Each of its vehicles is spawned."),
            DeclareLaunchArgument("headless", default_value="false", description="Open no window."),
            DeclareLaunchArgument("trace", default_value="", description="Write the team's trace here, as JSON lines."),
            DeclareLaunchArgument("poses", default_value="", description="Write the poses from Gazebo here, as CSV."),
            DeclareLaunchArgument("record", default_value="false", description="true, or a new folder: write a bag."),
            DeclareLaunchArgument("domain", default_value="", description="The ROS 2 domain. By default a spare one."),
            OpaqueFunction(function=processes),
        ]
    )
