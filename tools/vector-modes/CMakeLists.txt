if(TARGET retrieval_corpus)
  add_executable(compare-vector-modes compare.cpp)
  target_link_libraries(compare-vector-modes PRIVATE retrieval_corpus fmt::fmt)
endif()
