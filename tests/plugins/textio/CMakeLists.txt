bench_add_test(plugin_textio SOURCES textio_test.cpp LIBRARIES plugin_textio)
