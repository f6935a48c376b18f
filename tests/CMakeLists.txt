find_package(Catch2 REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)

add_subdirectory(support)

# bench_add_test(<name> SOURCES <file>... [LIBRARIES <target>...] [DEPENDS <target>...] [RESOURCE <name>])
# One Catch2 program, test_<name>, whose test cases are ctest's tests "<name>: <case>".
# Those of one RESOURCE never run concurrently. Test code is not optimised, which halves its build time.
function(bench_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RESOURCE" "SOURCES;LIBRARIES;DEPENDS")
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE test_support ${arg_LIBRARIES})
  target_compile_options(test_${name} PRIVATE -O0)
  if(arg_DEPENDS)
    add_dependencies(test_${name} ${arg_DEPENDS})
  endif()
  set(registration ${CMAKE_CURRENT_BINARY_DIR}/test_${name}.cmake)
  file(GENERATE OUTPUT ${registration} CONTENT "set(suite ${name})
set(resource ${arg_RESOURCE})
set(executable [==[$<TARGET_FILE:test_${name}>]==])
include([==[${PROJECT_SOURCE_DIR}/tests/support/register_cases.cmake]==])\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${registration})
endfunction()

add_subdirectory(fixtures)

# The directories that mirror host/ make one program; those that drive the real executable make another.
file(GLOB unit_tests CONFIGURE_DEPENDS */*_test.cpp)
list(FILTER unit_tests EXCLUDE REGEX "/(end_to_end|sdk)/[^/]*$")
bench_add_test(host SOURCES ${unit_tests} analysis/fake_runs.cpp measure/fake_platform.cpp report/fake_causes.cpp
               LIBRARIES host_experiment host_report DEPENDS checksum)

add_library(test_session STATIC end_to_end/session.cpp)
target_compile_options(test_session PRIVATE -O0)
target_link_libraries(test_session PUBLIC test_support host_json)

file(GLOB end_to_end_tests CONFIGURE_DEPENDS end_to_end/*_test.cpp sdk/*_test.cpp)
bench_add_test(end_to_end SOURCES ${end_to_end_tests} LIBRARIES test_session host_store
               DEPENDS bench-host manual fixture_plugins)

add_subdirectory(plugins)
