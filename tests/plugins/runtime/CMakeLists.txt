bench_add_test(runtime_sessions SOURCES store_test.cpp worker_test.cpp LIBRARIES runtime_sessions RESOURCE postgres)

# The real scenarios and worker, linked to a store with a fault.
add_library(runtime_faulty_store OBJECT faulty_store.cpp)
target_link_libraries(runtime_faulty_store PUBLIC runtime_sessions)
add_executable(runtime_faulty_worker)
target_link_libraries(runtime_faulty_worker PRIVATE runtime_faulty_store runtime_worker_main)
set_target_properties(runtime_faulty_worker PROPERTIES OUTPUT_NAME runtime-worker)
bench_add_plugin(runtime_faulty SOURCES $<TARGET_OBJECTS:runtime>
  LIBRARIES runtime_faulty_store runtime_scenarios FILES runtime_faulty_worker)

bench_add_test(runtime_gate SOURCES gate_test.cpp
  LIBRARIES runtime_sessions host_json DEPENDS bench-host runtime runtime_faulty RESOURCE postgres)
