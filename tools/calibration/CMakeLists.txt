find_package(benchmark REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS program_options)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools/calibration)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools/calibration)
add_compile_options(${BENCH_ALIGNMENT_FLAGS})

add_library(calibration_workloads OBJECT workloads.cpp)
add_library(calibration_plugin OBJECT plugin.cpp)
add_library(calibration_google OBJECT google.cpp)
target_link_libraries(calibration_plugin PUBLIC BenchHost::sdk)
target_link_libraries(calibration_google PUBLIC benchmark::benchmark)

add_executable(calibrate main.cpp experiments.cpp findings.cpp)
target_link_libraries(calibrate PRIVATE calibration_workloads tool_support Boost::program_options Threads::Threads)

# "base" and "0" are two builds of the same code: their bytes differ in the build id alone.
foreach(build IN ITEMS base 0 1 2 5 10 15 30 40 100)
  string(REPLACE base 0 percent ${build})
  add_library(planted_${build} OBJECT planted.cpp)
  target_compile_definitions(planted_${build} PRIVATE PLANTED_PERCENT=${percent})

  add_library(plugin_${build} MODULE)
  target_link_libraries(plugin_${build} PRIVATE calibration_plugin calibration_workloads planted_${build})
  target_link_options(plugin_${build} PRIVATE LINKER:--build-id=uuid)
  set_target_properties(plugin_${build} PROPERTIES PREFIX "")

  add_executable(google_${build})
  target_link_libraries(google_${build} PRIVATE calibration_google calibration_workloads planted_${build})
  add_dependencies(calibrate plugin_${build} google_${build})
endforeach()
