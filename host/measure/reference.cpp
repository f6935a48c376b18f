#include "measure/reference.hpp"

#include <array>
#include <chrono>
#include <cstdint>
#include <vector>

#include "stats/intervals.hpp"

namespace host {
namespace {

// Eight independent chains of arithmetic and cached loads keep the whole core busy. One dependent chain would show a
// change of clock speed, but not a neighbour on the core's other hardware thread, which costs far more.
[[gnu::noinline]] void run_reference_workload() {
  static std::array<std::uint32_t, 4096> table{};
  std::array<std::uint64_t, 8> chains{1, 2, 3, 4, 5, 6, 7, 8};
  for (int step = 0; step < 4000; ++step) {
#pragma GCC unroll 8
    for (std::uint64_t& chain : chains) {
      chain += (chain >> 7) ^ table[static_cast<std::size_t>(step * 8 + (&chain - chains.data())) % table.size()];
      chain ^= chain << 9;
      asm volatile("" : "+r"(chain) : "r"(table.data()) : "memory");
    }
  }
}

}  // namespace

double time_reference_ns() {
  std::vector<double> timings(7);
  for (double& timing : timings) {
    const auto start = std::chrono::steady_clock::now();
    run_reference_workload();
    timing = std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
  }
  return compute_median(timings);
}

}  // namespace host
