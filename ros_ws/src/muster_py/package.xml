<?xml version="1.0"?>
<package format="3">
  <name>muster_py</name>
  <version>0.1.0</version>
  <description>Python functions as Muster's basic actions and monitors.</description>
  <maintainer email="muster@example.invalid">The Muster project</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>ament_cmake_python</buildtool_depend>
  <exec_depend>muster_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>std_msgs</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
