add_subdirectory(../support/textio textio)
find_package(simdjson REQUIRED)

# Values, JSON, rules and rule sets. Other plugins include its headers as "rules/engine/...".
add_library(rule_engine STATIC
  value/arena.cpp value/json.cpp value/map.cpp value/value.cpp
  engine/condition.cpp engine/definition.cpp engine/engine.cpp engine/rule.cpp engine/rule_set.cpp)
target_include_directories(rule_engine PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(rule_engine PUBLIC plugin_textio fmt::fmt PRIVATE simdjson::simdjson)
# g++ 12 packs the two words of a Value into a vector register, and then passes them through the stack.
target_compile_options(rule_engine PUBLIC -fno-tree-slp-vectorize)

add_library(rule_workload STATIC workload/cases.cpp workload/merchants.cpp workload/testbed.cpp)
target_link_libraries(rule_workload PUBLIC rule_engine BenchHost::sdk)

bench_add_plugin(rules SOURCES scenarios.cpp LIBRARIES rule_workload)
