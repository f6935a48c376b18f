#include <benchmark/benchmark.h>

#include "cases.hpp"

namespace {

void empty(benchmark::State& state) {
  for (auto _ : state) benchmark::ClobberMemory();
}

void in_place(benchmark::State& state) {
  std::uint64_t value = 1;
  for (auto _ : state) benchmark::DoNotOptimize(value *= 3);
}

void fresh(benchmark::State& state) {
  std::uint64_t seed = 1;
  for (auto _ : state) {
    state.PauseTiming();
    std::uint64_t value = ++seed;
    state.ResumeTiming();
    benchmark::DoNotOptimize(value *= 3);
  }
}

void busy_wait(benchmark::State& state) {
  for (auto _ : state) overhead::busy_wait_10us();
}

void steady(benchmark::State& state) {
  std::uint64_t value = 1;
  for (auto _ : state) benchmark::DoNotOptimize(value = overhead::steady_work(value));
}

}  // namespace

BENCHMARK(empty);
BENCHMARK(in_place);
BENCHMARK(fresh);
BENCHMARK(busy_wait);
BENCHMARK(steady);
BENCHMARK_MAIN();
