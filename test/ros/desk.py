"""An operator's desk with none of Muster's code: it prints markers and diagnostics, and has a gamepad.

SIGUSR1 presses button 2, and holds it down.
"""

import json
import signal
import sys

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rosidl_runtime_py import message_to_ordereddict
from sensor_msgs.msg import Joy
from visualization_msgs.msg import MarkerArray


def show(message):
    print(json.dumps(message_to_ordereddict(message)), flush=True)


buttons = [1, 1] + [0] * 9
signal.signal(signal.SIGUSR1, lambda *_: buttons.__setitem__(2, 1))
rclpy.init()
node = rclpy.create_node("desk")
node.create_subscription(MarkerArray, sys.argv[1], show, 5)
node.create_subscription(DiagnosticArray, "/diagnostics", show, 10)
gamepad = node.create_publisher(Joy, "/joy", 10)
node.create_timer(0.05, lambda: gamepad.publish(Joy(axes=[0.0] * 8, buttons=buttons)))
rclpy.spin(node)
