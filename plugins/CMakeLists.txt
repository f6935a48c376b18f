# Bundled plugins see the SDK and each other's libraries, never the host.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${BENCH_PRIVATE_DIR}/plugins)
add_compile_options(${BENCH_ALIGNMENT_FLAGS})
bench_add_subdirectories("${BENCH_PLUGINS}")
