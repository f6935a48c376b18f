bench_add_test(rules SOURCES value_test.cpp engine_test.cpp LIBRARIES rule_workload)
