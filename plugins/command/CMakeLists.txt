add_subdirectory(../support/launch launch)
find_package(simdjson REQUIRED)

bench_add_plugin(command SOURCES case_file.cpp execution.cpp report.cpp scenario.cpp LIBRARIES plugin_launch simdjson::simdjson)
