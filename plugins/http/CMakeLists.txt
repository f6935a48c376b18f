add_subdirectory(../support/http_client http_client)
find_package(simdjson REQUIRED)

add_library(http_flows STATIC
  audit.cpp capture_redactor.cpp cases.cpp faults.cpp flow.cpp gauges.cpp generator.cpp json_document.cpp outage_log.cpp
  player.cpp relevance.cpp session.cpp tally.cpp template.cpp)
target_link_libraries(http_flows PUBLIC http_client Threads::Threads PRIVATE simdjson::simdjson)

bench_add_plugin(http SOURCES scenario.cpp LIBRARIES http_flows)
