# A library for other plugins. Each calls add_subdirectory(../support/process process), so that it can be built alone.
if(TARGET plugin_process)
  return()
endif()

add_library(plugin_process STATIC child_process.cpp options.cpp process_tree.cpp)
target_include_directories(plugin_process PUBLIC .. ../..)
target_link_libraries(plugin_process PUBLIC lib_spawn)
