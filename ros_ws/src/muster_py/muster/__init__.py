"""Python functions as a robot's basic actions and monitors. See docs/library.md."""

import json
import signal
import threading
import traceback

import rclpy
from muster_interfaces.action import Function
from muster_interfaces.msg import VehicleState
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup, ReentrantCallbackGroup
from rclpy.executors import MultiThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Bool

__all__ = ["Cancelled", "Failed", "Robot", "Step", "Unable", "place"]

# The guard reports twice a second. After this long without it, nobody is left to cancel a step.
_GUARD_SILENT_S = 3
_THREADS = 16


class Failed(Exception):
    """The action was performed and missed its aim. The recipe says what follows."""


class Unable(Exception):
    """This robot cannot do the action, so another may try. Any unexpected exception counts as this too."""


class Cancelled(BaseException):
    """The step was suspended or cancelled. `except Exception` does not swallow it."""


def place(x, y, z=0.0):
    """An output that is a place, in metres in the site's frame."""
    return {"kind": "place", "x": float(x), "y": float(y), "z": float(z)}


class Step:
    """An action's first argument. Python cannot interrupt a function, so it must call `sleep` or `check` often."""

    def __init__(self):
        self._cancelled = threading.Event()

    def sleep(self, seconds):
        if self._cancelled.wait(seconds):
            raise Cancelled

    def check(self):
        self.sleep(0)


class Robot:
    """The functions of the vehicle in `namespace`. `node` is there for publishers and subscriptions of your own."""

    def __init__(self, namespace=""):
        # Its own handlers would close the publishers before a function's `finally` could use them.
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("muster_functions", namespace=namespace)
        self._steps = {}
        self._one_at_a_time = threading.Lock()
        self._stopping = threading.Event()
        self._watchdog = self.node.create_timer(_GUARD_SILENT_S, self._cancel_all, ReentrantCallbackGroup())
        self.node.create_subscription(
            VehicleState, "muster/state", lambda _: self._watchdog.reset(), 1, callback_group=ReentrantCallbackGroup()
        )

    def action(self, function):
        """Serves `function(step, **args)` under its own name. It returns a dict of outputs, or nothing."""
        ActionServer(
            self.node,
            Function,
            f"muster/functions/{function.__name__}",
            lambda goal: self._perform(function, goal),
            handle_accepted_callback=self._accept,
            cancel_callback=self._cancel,
            callback_group=ReentrantCallbackGroup(),
        )
        return function

    def monitor(self, every=0.2):
        """Publishes what `function()` returns, as a `std_msgs/msg/Bool` under its own name, every so many seconds."""

        def register(function):
            publisher = self.node.create_publisher(Bool, function.__name__, 10)

            def poll():
                try:
                    publisher.publish(Bool(data=bool(function())))
                except Exception:
                    self.node.get_logger().error(traceback.format_exc(), throttle_duration_sec=5)

            self.node.create_timer(every, poll, MutuallyExclusiveCallbackGroup())
            return function

        return register

    def run(self):
        """Until SIGINT or SIGTERM, which cancels the running function and waits for it."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self._stopping.set())
        executor = MultiThreadedExecutor(_THREADS)
        executor.add_node(self.node)
        while not self._stopping.is_set() or self._steps:
            if self._stopping.is_set():
                self._cancel_all()
            executor.spin_once(0.1)
        # Sends the last results.
        executor.spin_once(0.1)
        executor.shutdown()
        rclpy.shutdown()

    def _accept(self, goal):
        self._steps[bytes(goal.goal_id.uuid)] = Step()
        goal.execute()

    def _cancel(self, goal):
        if step := self._steps.get(bytes(goal.goal_id.uuid)):
            step._cancelled.set()
        return CancelResponse.ACCEPT

    def _cancel_all(self):
        for step in list(self._steps.values()):
            step._cancelled.set()

    def _perform(self, function, goal):
        key = bytes(goal.goal_id.uuid)
        try:
            # A function that is cleaning up after a cancellation still has the hardware.
            with self._one_at_a_time:
                self._steps[key].check()
                outputs = function(self._steps[key], **json.loads(goal.request.args))
            if not isinstance(outputs, (dict, type(None))):
                raise TypeError(f"{function.__name__} must return a dict of outputs, or nothing")
            result = Function.Result(outputs=json.dumps(outputs or {}, allow_nan=False, default=_plain))
        except Failed as error:
            result = Function.Result(trouble="failure", because=str(error))
        except Unable as error:
            result = Function.Result(trouble="unable", because=str(error))
        except Cancelled:
            result = Function.Result(trouble="unable", because=f"{function.__name__} was stopped")
        except Exception as error:
            self.node.get_logger().error(traceback.format_exc())
            result = Function.Result(trouble="unable", because=f"{function.__name__} raised {error!r}")
        if goal.is_cancel_requested:
            goal.canceled()
        elif result.trouble:
            goal.abort()
        else:
            goal.succeed()
        del self._steps[key]
        return result


def _plain(value):
    """NumPy's numbers and arrays."""
    return value.tolist()
