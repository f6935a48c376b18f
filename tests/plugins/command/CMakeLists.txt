bench_add_test(command SOURCES command_test.cpp LIBRARIES test_session plugin_launch DEPENDS bench-host command)
