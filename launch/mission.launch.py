"""Flies a mission in Gazebo: ros2 launch muster mission.launch.py mission:=FILE fleet:=FILE"""

import atexit
import json
import os
import shlex
import socket
import subprocess
import time
from pathlib import Path

from ament_index_python import get_package_prefix, get_package_share_directory
from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.conditions import IfCondition, UnlessCondition
from launch.event_handlers import OnShutdown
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
STOPPED = "The launch was stopped before its mission had succeeded."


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


def confinement(domain):
    """Loopback keeps out the lab's network, and the domain keeps out real robots that this very machine drives."""
    return {name: os.environ[name] for name in ["RMW_IMPLEMENTATION"] if name in os.environ} | {
        "ROS_DOMAIN_ID": domain,
        "ROS_LOCALHOST_ONLY": "1",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "CYCLONEDDS_URI": str(Path(get_package_share_directory("muster"), "sim", "cyclonedds.xml")),
        "GZ_IP": "127.0.0.1",
        "GZ_PARTITION": f"muster_{domain}",
    }


def own_network():
    """
    Makes a network that has only loopback, and gives the command that enters it. Real stacks need one, since PX4 and
    its like listen on every interface whatever ROS 2 is told. It lasts while this process holds the pipe to it.
    """
    if [name for _, name in socket.if_nameindex()] == ["lo"]:
        return []
    user = [] if os.geteuid() == 0 else ["--user"]
    unshare = ["unshare", "--net", *user, *(["--map-current-user", "--keep-caps"] if user else [])]
    script = 'PATH="$PATH:/usr/sbin" ip link set lo up multicast on && echo && exec cat'
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    holder = subprocess.Popen([*unshare, "sh", "-c", script], start_new_session=True, text=True, **pipes)
    if not holder.stdout.readline():
        raise RuntimeError(
            f"Real stacks need a network of their own, and this user cannot make one: {holder.stderr.read().strip()}. "
            "Allow user namespaces, or give network:=host to let them use this machine's."
        )
    atexit.register(holder.communicate)
    return ["nsenter", f"--target={holder.pid}", "--net", *user, *(["--preserve-credentials"] if user else [])]


def way_in(settings, enter):
    """A line for a shell. One that it opens reads no start-up file, which might set the domain again."""
    exports = shlex.join(f"{name}={value}" for name, value in settings.items())
    shell = [shlex.join([*enter, "bash", "--norc"])] if enter else []
    return "; ".join([f"unset {' '.join(LEADS_OUTSIDE)}", f"export {exports}", *shell])


def fail(event, context):
    """Only an exception makes `ros2 launch` exit with a status other than 0."""
    if not context.is_shutdown:
        raise RuntimeError(f"{event.action.name} ended with status {event.returncode}")


def conclude(event, context):
    if event.returncode == 0:
        return Shutdown(reason="the mission succeeded")
    fail(event, context)
    raise RuntimeError(STOPPED)


def recording(wish, muster, parts):
    """The options with which each process records. Their bags are joined as the launch ends, however it ends."""
    if wish.lower() in ("", "false", "0"):
        return []
    named = wish.lower() not in ("true", "1")
    bag = Path(os.path.expanduser(wish) if named else time.strftime("muster_%Y-%m-%d_%H-%M-%S")).resolve()
    if bag.exists() and (bag.is_file() or any(bag.iterdir())):
        raise RuntimeError(f"Cannot record in {bag}: it is not empty, and a bag is never overwritten.")
    if not os.access(next(folder for folder in bag.parents if folder.exists()), os.W_OK):
        raise RuntimeError(f"Cannot record in {bag}. Give record:=FOLDER, or record:=false.")

    @atexit.register
    def collect():
        if any(Path(parts).glob("*_agent_*")):
            subprocess.run([muster, "collect", parts, "--out", bag])

    return ["--record", parts]


def processes(context):
    given = context.launch_configurations
    muster = str(Path(get_package_prefix("muster"), "lib", "muster", "muster"))
    bridge = str(Path(get_package_prefix("ros_gz_bridge"), "lib", "ros_gz_bridge", "parameter_bridge"))
    files = [os.path.expanduser(given["mission"]), "--fleet", os.path.expanduser(given["fleet"])]
    # New for each launch, so that no agent finds the journal of an earlier run.
    run = launch_config.log_dir
    try:
        prepared = subprocess.run([muster, "gazebo", "prepare", *files, "--out", run], stdout=subprocess.PIPE)
    except KeyboardInterrupt:
        raise RuntimeError(STOPPED) from None
    if prepared.returncode != 0:
        raise RuntimeError("The mission cannot be launched, for the reason above.")
    plan = json.loads(prepared.stdout)
    record = recording(given["record"], muster, os.path.join(run, "bags"))
    settings = confinement(given["domain"] or claim_domain())
    enter = own_network() if given["network"] == "own" or (given["network"] == "auto" and plan["realStacks"]) else []
    env = {name: value for name, value in os.environ.items() if name not in LEADS_OUTSIDE} | settings
    env["GZ_SIM_RESOURCE_PATH"] = os.pathsep.join(filter(None, [*plan["resources"], env.get("GZ_SIM_RESOURCE_PATH")]))
    if os.cpu_count() <= 4:
        # Mesa's threads double what a small picture costs to render in software.
        env.setdefault("LP_NUM_THREADS", "0")
    ready = Path(run, "ready")

    def process(name, *command, signal="TERM", **options):
        # setpriv ends it should the launch be killed, which would otherwise leave it running.
        cmd = [*enter, "setpriv", "--pdeathsig", signal, *command]
        # A launch within this one takes up to 10 s to end its own processes, and leaves them if it is cut short.
        return ExecuteProcess(name=name, cmd=cmd, env=env, output="screen", sigterm_timeout="15", **options)

    def needed_to_start(event, context):
        """Once the order is given, a loss is the team's to deal with."""
        if event.returncode != 0 and not ready.exists():
            fail(event, context)

    def member(part, name, *options):
        words = [muster, part, *files, f"--name={name}", "--simulated", *record, *options]
        return process(f"{part}_{name}", *words, on_exit=needed_to_start)

    def own(name, words, signal):
        return process(name, *words, signal=signal, cwd=plan["folder"], on_exit=needed_to_start)

    outputs = [f"--{name}={os.path.expanduser(given[name])}" for name in ("trace", "poses") if given[name]]
    direct = [muster, "gazebo", "direct", *files, f"--ready={ready}", *outputs]
    mission = process("mission", *direct, on_exit=conclude, output_format="{line}")

    def stopped_early(event, context):
        if mission.process_details is None:
            raise RuntimeError(STOPPED)

    quiet = ["--log-level", "warn"]
    on_sim_time = ["--ros-args", "-p", "use_sim_time:=true"]
    return [
        RegisterEventHandler(OnShutdown(on_shutdown=stopped_early)),
        LogInfo(msg=f"To look inside: {way_in(settings, enter)}"),
        process("gazebo", "gz", "sim", "-s", "-r", "--headless-rendering", plan["world"], on_exit=fail),
        process("window", "gz", "sim", "-g", condition=UnlessCondition(LaunchConfiguration("headless"))),
        process("rviz", "rviz2", "-d", plan["rviz"], *on_sim_time, condition=IfCondition(LaunchConfiguration("rviz"))),
        process("bridge", bridge, "--ros-args", "-p", f"config_file:={plan['bridge']}", *quiet, on_exit=fail),
        *([process("detector", muster, "gazebo", "detect", *files, on_exit=fail)] if plan["detector"] else []),
        *(own(**each) for each in plan["processes"]),
        *(member("vehicle", each["name"], *(on_sim_time if each["simTime"] else [])) for each in plan["vehicles"]),
        *(member("agent", name, "--journal", run, "--wait", "--quiet") for name in plan["agents"]),
        mission,
    ]


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("mission", description="The mission file."),
            DeclareLaunchArgument("fleet", description="The fleet file. Each of its vehicles is spawned."),
            DeclareLaunchArgument("headless", default_value="false", description="Open no window."),
            DeclareLaunchArgument("rviz", default_value="false", description="Open RViz on the site."),
            DeclareLaunchArgument("trace", default_value="", description="Write the team's trace here, as JSON lines."),
            DeclareLaunchArgument("poses", default_value="", description="Write the poses from Gazebo here, as CSV."),
            DeclareLaunchArgument("record", default_value="true", description="true, false, or a new bag's folder."),
            DeclareLaunchArgument("domain", default_value="", description="The ROS 2 domain. By default a spare one."),
            DeclareLaunchArgument(
                "network",
                default_value="auto",
                choices=["auto", "own", "host"],
                description="own has only loopback. auto is that if a vehicle keeps its real driver.",
            ),
            OpaqueFunction(function=processes),
        ]
    )
