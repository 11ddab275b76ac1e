cmake_minimum_required(VERSION 3.16)
project(muster NONE)

find_package(ament_cmake REQUIRED)
find_program(NODE node)
if(NOT NODE)
  message(FATAL_ERROR "Muster needs Node.js 20.20.2 or later, and there is no `node` on the PATH.")
endif()

# A workspace may hold this folder by a symbolic link.
get_filename_component(here "${CMAKE_CURRENT_SOURCE_DIR}" REALPATH)
get_filename_component(root "${here}/../../.." ABSOLUTE)
set(runtime "${CMAKE_CURRENT_BINARY_DIR}/runtime")

add_custom_target(runtime ALL COMMAND "${NODE}" "${here}/build-runtime.js" "${root}" "${runtime}" VERBATIM)

# Copied even under --symlink-install: Node resolves modules from a file's real path, and nothing stale may stay.
install(CODE "
  set(prefix \"\$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}\")
  file(REMOVE_RECURSE \"\${prefix}/lib/muster\")
  file(MAKE_DIRECTORY \"\${prefix}/bin\")
  file(COPY \"${runtime}/node_modules\" DESTINATION \"\${prefix}/lib/muster\")
  file(CREATE_LINK node_modules/.bin/muster \"\${prefix}/lib/muster/muster\" SYMBOLIC)
  file(CREATE_LINK ../lib/muster/muster \"\${prefix}/bin/muster\" SYMBOLIC)
")
install(DIRECTORY "${root}/launch" "${root}/recipes" "${root}/sim" DESTINATION share/muster PATTERN __pycache__ EXCLUDE)

ament_package()
