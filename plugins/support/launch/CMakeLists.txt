# A library for the plugins that are configured in YAML alone. Each calls add_subdirectory(../support/launch launch).
if(TARGET plugin_launch)
  return()
endif()

add_subdirectory(../process process)
add_subdirectory(../textio textio)
add_library(plugin_launch STATIC command_line.cpp shell_script.cpp shell_syntax.cpp placeholders.cpp settings.cpp)
target_link_libraries(plugin_launch PUBLIC plugin_process plugin_textio BenchHost::sdk)
