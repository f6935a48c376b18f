# A library for other plugins. Each calls add_subdirectory(../support/textio textio), so that it can be built alone.
if(TARGET plugin_textio)
  return()
endif()

find_package(nlohmann_json REQUIRED)
add_library(plugin_textio STATIC files.cpp json.cpp judgments.cpp)
target_include_directories(plugin_textio PUBLIC .. ../..)
target_link_libraries(plugin_textio PUBLIC lib_validation PRIVATE nlohmann_json::nlohmann_json)
