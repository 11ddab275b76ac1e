cmake_minimum_required(VERSION 3.16)
project(muster_py NONE)

# The Python of ROS, and not pyenv's or conda's.
find_program(PYTHON_EXECUTABLE python3)
set(Python3_EXECUTABLE "${PYTHON_EXECUTABLE}" CACHE FILEPATH "")

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
ament_python_install_package(muster)
ament_package()
