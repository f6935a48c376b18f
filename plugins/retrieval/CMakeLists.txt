add_subdirectory(../support/process process)
add_subdirectory(../support/textio textio)
find_package(simdjson REQUIRED)
find_path(HNSWLIB_INCLUDE_DIR hnswlib/hnswlib.h REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

add_library(retrieval_store STATIC
  store/dot.cpp store/flat_index.cpp store/hnsw_index.cpp store/ranking.cpp store/sqlite_vec_index.cpp store/store.cpp)
target_include_directories(retrieval_store SYSTEM PRIVATE ${HNSWLIB_INCLUDE_DIR})
target_include_directories(retrieval_store PUBLIC ..)
target_link_libraries(retrieval_store PUBLIC lib_sqlite PRIVATE PkgConfig::hwy Threads::Threads)
# Highway includes this file again for each instruction set.
set_property(SOURCE store/dot.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
# At -O2, GCC does not vectorise the loops that split and join embeddings.
set_property(SOURCE store/flat_index.cpp PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
set_property(SOURCE store/sqlite_vec_index.cpp PROPERTY
  COMPILE_DEFINITIONS INSTALLED_SQLITE_VEC="${PROJECT_BINARY_DIR}/sqlite-vec/vec0.so")

add_library(retrieval_corpus STATIC corpus/beir.cpp corpus/generator.cpp corpus/workloads.cpp)
target_link_libraries(retrieval_corpus PUBLIC retrieval_store plugin_textio PRIVATE PkgConfig::xxhash simdjson::simdjson)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS program/viewer.html)
file(READ program/viewer.html viewer)
file(CONFIGURE OUTPUT viewer.inc CONTENT "R\"page(@viewer@)page\"\n" @ONLY)
add_executable(search-store program/answers.cpp program/main.cpp program/server.cpp)
target_include_directories(search-store PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(search-store PRIVATE
  retrieval_corpus plugin_process PkgConfig::httplib)

bench_add_plugin(retrieval
  SOURCES scenarios/dataset.cpp scenarios/fixture.cpp scenarios/library.cpp scenarios/program.cpp
  LIBRARIES retrieval_corpus plugin_process PkgConfig::httplib simdjson::simdjson
  FILES search-store)
