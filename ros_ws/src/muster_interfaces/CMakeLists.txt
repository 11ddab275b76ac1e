cmake_minimum_required(VERSION 3.16)
project(muster_interfaces)

# Left to itself, CMake looks for versioned names first and finds pyenv's or conda's in place of the Python of ROS.
find_program(PYTHON_EXECUTABLE python3)
set(Python3_EXECUTABLE "${PYTHON_EXECUTABLE}" CACHE FILEPATH "")

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(action_msgs REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)

file(GLOB definitions CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${definitions} DEPENDENCIES action_msgs builtin_interfaces geometry_msgs)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
