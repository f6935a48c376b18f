# Stands in for a checkout of Google Benchmark that a project would download, or has as an uninitialised submodule.
foreach(library IN ITEMS benchmark benchmark_main)
  add_library(${library} STATIC library.cpp)
  add_library(benchmark::${library} ALIAS ${library})
  set_property(TARGET ${library} APPEND PROPERTY INTERFACE_LINK_LIBRARIES -pthread)
endforeach()
