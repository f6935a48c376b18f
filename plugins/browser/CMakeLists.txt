add_subdirectory(../support/http_client http_client)
find_package(simdjson REQUIRED)

bench_add_plugin(browser SOURCES chromium.cpp scenario.cpp steps.cpp LIBRARIES http_client simdjson::simdjson)
