# find_package(BenchHost) gives the targets BenchHost::sdk, BenchHost::google_benchmark and BenchHost::bench-host, and
# the function bench_add_plugin. This file lies in <prefix>/lib/cmake/BenchHost.
get_filename_component(BenchHost_PREFIX "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(BenchHost_PREFIX "${BenchHost_PREFIX}/../../.." ABSOLUTE)

include("${CMAKE_CURRENT_LIST_DIR}/BenchAddPlugin.cmake")
bench_define_sdk("${BenchHost_PREFIX}/include")

if(NOT TARGET BenchHost::bench-host)
  add_executable(BenchHost::bench-host IMPORTED)
  set_target_properties(BenchHost::bench-host PROPERTIES IMPORTED_LOCATION "${BenchHost_PREFIX}/bin/bench-host")
endif()
