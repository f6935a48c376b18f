if(TARGET cel_workload)
  add_executable(cel-peer ours.cpp)
  target_link_libraries(cel-peer PRIVATE cel_workload)
endif()
