<?xml version="1.0"?>
<package format="3">
  <name>muster</name>
  <version>0.1.0</version>
  <description>Teamwork for robots: Muster's agents, vehicle servers, launch files and Gazebo worlds.</description>
  <maintainer email="muster@example.invalid">The Muster project</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <!-- The build compiles rclnodejs where it has no prebuilt addon, and generates JavaScript for these interfaces. -->
  <depend>rcl_action</depend>
  <depend>rcl_lifecycle</depend>
  <depend>diagnostic_msgs</depend>
  <depend>geometry_msgs</depend>
  <depend>lifecycle_msgs</depend>
  <depend>muster_interfaces</depend>
  <depend>nav_msgs</depend>
  <depend>rcl_interfaces</depend>
  <depend>rosgraph_msgs</depend>
  <depend>sensor_msgs</depend>
  <depend>std_srvs</depend>
  <depend>tf2_msgs</depend>
  <depend>visualization_msgs</depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>ros_gz_bridge</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
