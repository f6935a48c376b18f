cmake_minimum_required(VERSION 3.22)
project(BenchHost VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Benchmarks as plugins, with verdicts that hold on a noisy machine")

add_subdirectory(sdk)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()  # A project that embeds this one gets the SDK alone, which needs no packages.
endif()

set(BENCH_PLUGINS "all" CACHE STRING "Directories of plugins/ to build: all, none, or a list")
option(BENCH_TESTS "Build the tests" OFF)
option(BENCH_TOOLS "Build the benchmarks under tools/" OFF)
option(BENCH_WERROR "Treat warnings as errors" OFF)

include(cmake/BuildSettings.cmake)

add_subdirectory(libs)
add_subdirectory(host)
add_subdirectory(plugins)
include(cmake/Install.cmake)
if(BENCH_TOOLS)
  add_subdirectory(tools)
endif()
if(BENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
# Deferred, so that they follow the deferred calls of every bench_add_plugin, which decide who has line tables.
cmake_language(DEFER CALL bench_share_precompiled_headers libs)
cmake_language(DEFER CALL bench_share_precompiled_headers host)
cmake_language(DEFER CALL bench_share_precompiled_headers plugins)
