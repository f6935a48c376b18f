# Needs the directory rules.
add_subdirectory(../support/http_client http_client)
find_package(Boost CONFIG REQUIRED)
find_package(simdjson REQUIRED)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS workflow/definitions.json)
file(READ workflow/definitions.json definitions)
file(CONFIGURE OUTPUT definitions.inc CONTENT "R\"json(@definitions@)json\"\n" @ONLY)

add_library(workflow STATIC
  workflow/activities.cpp workflow/catalog.cpp workflow/history_read.cpp workflow/history_write.cpp workflow/journal.cpp
  workflow/recorder.cpp workflow/run.cpp workflow/steps.cpp)
target_include_directories(workflow PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(workflow PUBLIC rule_engine PRIVATE Boost::headers simdjson::simdjson)

add_executable(workflow-replay replay_main.cpp)
target_link_libraries(workflow-replay PRIVATE workflow http_client)
add_executable(workflow-record record_main.cpp)
target_link_libraries(workflow-record PRIVATE workflow)

bench_add_plugin(replay SOURCES scenarios.cpp LIBRARIES workflow FILES histories)

add_subdirectory(onboarding)
