bench_add_test(velocity SOURCES velocity_test.cpp LIBRARIES velocity_workload DEPENDS bench-host rules velocity)
