/* The `main` of a program that links Google Benchmark's benchmark_main. */
void bench_run_registered_benchmarks(void);

int main(void) {
  bench_run_registered_benchmarks();
  return 0;
}
