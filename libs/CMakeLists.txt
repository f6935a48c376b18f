# Code that the host and the plugins both need. It includes neither of them; tools/check-layers enforces that.

# The worker links these two, so they use no package.
add_library(lib_hardware_counters STATIC hardware_counters/hardware_counter.cpp)
target_include_directories(lib_hardware_counters PUBLIC .)
add_library(lib_spawn STATIC spawn/spawn.cpp)
target_include_directories(lib_spawn PUBLIC .)

find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
add_library(lib_validation STATIC validation/json_error.cpp validation/utf8.cpp)
target_include_directories(lib_validation PUBLIC .)
target_link_libraries(lib_validation PRIVATE nlohmann_json::nlohmann_json simdjson::simdjson)
# The time-critical code is in simdjson's shared library, so a shorter compilation matters more.
bench_reduce_optimization(lib_validation)

find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
add_library(lib_sqlite STATIC sqlite/database.cpp)
target_include_directories(lib_sqlite PUBLIC .)
target_link_libraries(lib_sqlite PRIVATE SQLiteCpp)
target_compile_options(lib_sqlite PRIVATE ${BENCH_ALIGNMENT_FLAGS})  # Bundled workloads measure it.
# Calls into the static library stay direct, without the PLT.
target_link_options(lib_sqlite INTERFACE LINKER:--exclude-libs,libSQLiteCpp.a)
