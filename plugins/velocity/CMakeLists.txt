# Needs the directory rules.

add_library(velocity_rules STATIC store/memory_stores.cpp store/sqlite_store.cpp store/velocity_rule.cpp)
target_link_libraries(velocity_rules PUBLIC rule_engine PRIVATE lib_sqlite)

add_library(velocity_workload STATIC activity.cpp)
target_link_libraries(velocity_workload PUBLIC velocity_rules rule_workload)

bench_add_plugin(velocity SOURCES scenarios.cpp LIBRARIES velocity_workload)
