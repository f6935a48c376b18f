#pragma once
// The operations that both frameworks time.

#include <chrono>
#include <cstdint>

namespace overhead {

inline void busy_wait_10us() {
  using Clock = std::chrono::steady_clock;
  for (const auto end = Clock::now() + std::chrono::microseconds(10); Clock::now() < end;) {
  }
}

inline std::uint64_t steady_work(std::uint64_t state) {
  for (int i = 0; i < 100; ++i) state ^= (state * 6364136223846793005U + 1) >> 33;
  return state;
}

}  // namespace overhead
