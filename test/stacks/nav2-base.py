"""A differential drive that obeys its last command for ever. It sends where it truly is to a UDP port."""

import json
import math
import socket
import sys
import time

import rclpy
from geometry_msgs.msg import TransformStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from tf2_msgs.msg import TFMessage

port, namespace, stamped = int(sys.argv[1]), sys.argv[2], sys.argv[3] == "stamped"
x, y, yaw = float(sys.argv[4]), float(sys.argv[5]), 0.0
command, last = Twist(), time.monotonic()
truth = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)

rclpy.init()
node = rclpy.create_node("base", namespace=namespace)
odom = node.create_publisher(Odometry, "odom", 10)
tf = node.create_publisher(TFMessage, "tf", 100)


def obey(message):
    global command
    command = message.twist if stamped else message


def step():
    global x, y, yaw, last
    now = time.monotonic()
    elapsed, last = now - last, now
    x += command.linear.x * math.cos(yaw) * elapsed
    y += command.linear.x * math.sin(yaw) * elapsed
    yaw += command.angular.z * elapsed
    sample = {"atMs": time.time() * 1000, "x": x, "y": y, "speed": abs(command.linear.x), "turn": abs(command.angular.z)}
    truth.sendto(json.dumps(sample).encode(), ("127.0.0.1", port))

    odometry = Odometry(child_frame_id="base_link")
    odometry.header.stamp, odometry.header.frame_id = node.get_clock().now().to_msg(), "odom"
    pose = odometry.pose.pose
    pose.position.x, pose.position.y = x, y
    pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    odometry.twist.twist = command
    odom.publish(odometry)
    wheels = TransformStamped(header=odometry.header, child_frame_id="base_link")
    wheels.transform.translation.x, wheels.transform.translation.y = x, y
    wheels.transform.rotation = pose.orientation
    located = TransformStamped(child_frame_id="odom")
    located.header.stamp, located.header.frame_id = odometry.header.stamp, "map"
    tf.publish(TFMessage(transforms=[located, wheels]))


node.create_subscription(TwistStamped if stamped else Twist, "cmd_vel", obey, 10)
node.create_timer(0.05, step)
rclpy.spin(node)
