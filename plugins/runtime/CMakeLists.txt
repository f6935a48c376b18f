add_subdirectory(../support/process process)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)

add_library(runtime_sessions STATIC
  sessions/job.cpp sessions/open_store.cpp sessions/postgres_connection.cpp sessions/postgres_store.cpp
  sessions/sqlite_store.cpp sessions/worker.cpp sessions/workspace.cpp)
# An object file of its own, which the tests replace at link time.
set_property(SOURCE sessions/open_store.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(runtime_sessions
  PUBLIC plugin_process Threads::Threads
  PRIVATE lib_sqlite PkgConfig::libpq)

# Object libraries, since the tests link the same code to faulty stores.
add_library(runtime_worker_main OBJECT worker_main.cpp)
target_link_libraries(runtime_worker_main PUBLIC runtime_sessions)
add_library(runtime_scenarios OBJECT scenarios/deployment.cpp scenarios/failover.cpp)
target_link_libraries(runtime_scenarios PUBLIC runtime_sessions BenchHost::sdk)

add_executable(runtime-worker)
target_link_libraries(runtime-worker PRIVATE runtime_worker_main runtime_sessions)
bench_add_plugin(runtime SOURCES scenarios/steady.cpp LIBRARIES runtime_scenarios runtime_sessions FILES runtime-worker)
