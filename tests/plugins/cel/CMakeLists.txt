bench_add_test(cel SOURCES conformance_test.cpp extensions_test.cpp language_test.cpp outcome.cpp rule_test.cpp scenario_test.cpp
  LIBRARIES cel_workload DEPENDS bench-host cel)
