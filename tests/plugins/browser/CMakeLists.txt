# Needs the directory retrieval.
bench_add_test(browser SOURCES browser_test.cpp LIBRARIES test_session DEPENDS bench-host browser search-store)
