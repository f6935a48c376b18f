include(cmake/BenchAddPlugin.cmake)
bench_define_sdk(${CMAKE_CURRENT_SOURCE_DIR}/include)
