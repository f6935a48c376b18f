bench_add_test(retrieval_store SOURCES beir_test.cpp corpus_test.cpp measures_test.cpp store_test.cpp
  LIBRARIES retrieval_corpus BenchHost::sdk)

pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
bench_add_test(retrieval_gate SOURCES gate_test.cpp program_test.cpp
  LIBRARIES host_json PkgConfig::httplib DEPENDS bench-host retrieval search-store)
