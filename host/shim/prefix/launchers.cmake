# CMAKE_PROJECT_INCLUDE for `diff`. Deferred, so that it replaces a launcher that the project sets.
if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  foreach(bench_rule IN ITEMS COMPILE LINK)
    cmake_language(EVAL CODE "cmake_language(DEFER CALL set_property GLOBAL PROPERTY RULE_LAUNCH_${bench_rule}
                                             [[\"${CMAKE_CURRENT_LIST_DIR}/../bench-cc\"]])")
  endforeach()
endif()
