set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools/scaling)
bench_add_plugin(many SOURCES many.cpp)
