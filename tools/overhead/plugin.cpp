#include <bench/bench.hpp>

#include "cases.hpp"

BENCH_SCENARIO("empty", state) {
  for (auto _ : state) bench::clobber();
}

BENCH_SCENARIO("in_place", state) {
  std::uint64_t value = 1;
  for (auto _ : state) bench::keep(value *= 3);
}

BENCH_SCENARIO("fresh", state) {
  std::uint64_t seed = 1;
  for (auto& value : state.fresh([&seed] { return ++seed; })) bench::keep(value *= 3);
}

BENCH_SCENARIO("busy_wait", state) {
  for (auto _ : state) overhead::busy_wait_10us();
}

BENCH_SCENARIO("steady", state) {
  std::uint64_t value = state.param("seed", 1U);
  for (auto _ : state) bench::keep(value = overhead::steady_work(value));
}
