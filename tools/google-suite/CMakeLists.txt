find_package(benchmark REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools/google-suite)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools/google-suite)
add_compile_options(${BENCH_ALIGNMENT_FLAGS})

bench_add_plugin(suite_plugin GOOGLE_BENCHMARK SOURCES suite.cpp)
add_executable(suite_original suite.cpp)
target_link_libraries(suite_original PRIVATE benchmark::benchmark)

add_executable(google-suite main.cpp)
target_link_libraries(google-suite PRIVATE tool_support)
add_dependencies(google-suite suite_plugin suite_original)
