add_library(test_support STATIC catch_main.cpp files.cpp program.cpp)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(test_support PRIVATE -O0)
target_compile_definitions(test_support PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(test_support PUBLIC Catch2::Catch2 lib_spawn)
