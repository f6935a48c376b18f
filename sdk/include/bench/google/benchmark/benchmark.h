#pragma once
// Google Benchmark's documented interface, on bench-host. docs/google-benchmark.md lists what differs.

// `bench-host diff` compiles this with a project's own warnings and standard. Before C++17 it relies on the compilers'
// extensions, and so uses only the library of C++11.
#if defined(BENCH_DETAIL_FOREIGN_FLAGS) || __cplusplus < 201703L
#pragma GCC system_header
#endif

// Sources rely on the original to include these.
#include <algorithm>
#include <atomic>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iosfwd>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "../../detail/barriers.hpp"
#include "parts/machine.hpp"
#include "parts/macros.hpp"
#include "parts/program.hpp"

namespace benchmark {

template <class T>
[[gnu::always_inline]] inline void DoNotOptimize(const T& value) {
  bench_detail::keep(value);
}

template <class T>
[[gnu::always_inline]] inline void DoNotOptimize(T& value) {
  bench_detail::keep(value);
}

[[gnu::always_inline]] inline void ClobberMemory() {
  bench_detail::clobber();
}

}  // namespace benchmark

/// The `main` of the library benchmark_main, as `bench-host diff` provides it, calls this.
// NOLINTNEXTLINE(misc-definitions-in-headers)
extern "C" [[gnu::weak]] void bench_run_registered_benchmarks() {
  benchmark::RunSpecifiedBenchmarks();
}
