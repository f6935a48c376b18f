find_package(benchmark REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools/overhead)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools/overhead)
add_compile_options(${BENCH_ALIGNMENT_FLAGS})

bench_add_plugin(overhead_plugin SOURCES plugin.cpp)
add_executable(overhead_google google.cpp)
target_link_libraries(overhead_google PRIVATE benchmark::benchmark)

add_executable(overhead main.cpp)
target_link_libraries(overhead PRIVATE tool_support)
add_dependencies(overhead overhead_plugin overhead_google)
