add_executable(generate-history generate.cpp)
target_link_libraries(generate-history PRIVATE host_experiment)
add_dependencies(generate-history bench-host)
