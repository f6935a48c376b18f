bench_add_subdirectories("${BENCH_PLUGINS}")
