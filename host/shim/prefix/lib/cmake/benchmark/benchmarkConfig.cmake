# Stands in for an installed Google Benchmark of any version.
find_package(Threads)
foreach(library IN ITEMS benchmark benchmark_main)
  if(NOT TARGET benchmark::${library})
    add_library(benchmark::${library} STATIC IMPORTED)
    set_target_properties(benchmark::${library} PROPERTIES INTERFACE_LINK_LIBRARIES -pthread
      IMPORTED_LOCATION "${CMAKE_CURRENT_LIST_DIR}/../../lib${library}.a")
  endif()
endforeach()
