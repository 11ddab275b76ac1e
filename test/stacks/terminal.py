"""Does at once what `ros2 topic pub`, `topic echo` and `service call` take seconds to, on requests from a UDP port."""

import json
import socket
import sys
import threading
import time

import rclpy
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rosidl_runtime_py import message_to_ordereddict, set_message_fields
from rosidl_runtime_py.utilities import get_message, get_service

link = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
link.connect(("127.0.0.1", int(sys.argv[1])))
rclpy.init()
node = rclpy.create_node("terminal")
threading.Thread(target=rclpy.spin, args=(node,), daemon=True).start()
made = {}


def tell(name, message):
    link.send(json.dumps({"name": name, "atMs": time.time() * 1000, "message": message}).encode())


def filled(message, fields):
    set_message_fields(message, fields)
    return message


def echo(name, type, **_):
    qos = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
    node.create_subscription(get_message(type), name, lambda message: tell(name, message_to_ordereddict(message)), qos)


def publish(name, type, fields=None):
    if name not in made:
        made[name] = node.create_publisher(get_message(type), name, 10)
    if fields is not None:
        made[name].publish(filled(get_message(type)(), fields))


def call(name, type, fields=None):
    if name not in made:
        made[name] = node.create_client(get_service(type), name)
    if fields is not None:
        made[name].wait_for_service()
        made[name].call_async(filled(get_service(type).Request(), fields))


tell("ready", {})
while True:
    request = json.loads(link.recv(65536))
    {"echo": echo, "publish": publish, "call": call}[request.pop("verb")](**request)
