#include "workloads.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <thread>
#include <unordered_map>

namespace calibration {
namespace {

std::uint64_t next_random(std::uint64_t& state) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return state >> 33;
}

/// An operation of 100 equal units, and one more for each percent.
template <class Unit>
Operation in_units(int extra_percent, Unit unit) {
  return [units = 100 + extra_percent, unit]() mutable {
    std::uint64_t sum = 0;
    for (int i = 0; i < units; ++i) sum += unit();
    return sum;
  };
}

std::uint64_t churn(std::uint64_t& state, int steps) {
  for (int i = 0; i < steps; ++i) state ^= next_random(state);
  return state;
}

Operation arithmetic(int extra_percent) {
  return in_units(extra_percent, [state = std::uint64_t{1}]() mutable { return churn(state, 8); });
}

Operation allocation(int extra_percent) {
  using Block = std::shared_ptr<char[]>;
  return in_units(extra_percent, [state = std::uint64_t{2}, live = std::vector<Block>(256)]() mutable {
    Block& slot = live[next_random(state) % live.size()];
    slot = std::make_shared_for_overwrite<char[]>(16 + next_random(state) % 500);
    return reinterpret_cast<std::uintptr_t>(slot.get());
  });
}

Operation branches(int extra_percent) {
  return in_units(extra_percent, [state = std::uint64_t{3}]() mutable {
    std::uint64_t taken = 0;
    for (std::uint64_t bits = next_random(state) | 16; (bits & 31) != 1; bits = (bits & 31) >> 1) {
      if ((bits & 1) != 0) {
        asm volatile("" : "+r"(taken));  // Keeps this a branch.
        ++taken;
      }
    }
    return taken;
  });
}

Operation hash_table(int extra_percent) {
  constexpr std::uint64_t entries = 60'000;  // About 2.5 MB.
  auto table = std::make_shared<std::unordered_map<std::uint64_t, std::uint64_t>>();
  for (std::uint64_t key = 0; key < entries; ++key) table->emplace(key * 2654435761U, key);
  return in_units(extra_percent, [state = std::uint64_t{4}, table]() mutable {
    return table->at(next_random(state) % entries * 2654435761U);
  });
}

Operation system_call(int extra_percent) {
  return in_units(extra_percent, [] { return static_cast<std::uint64_t>(syscall(SYS_getppid)); });
}

Operation long_operation(int extra_percent) {
  return in_units(extra_percent, [state = std::uint64_t{5}, values = std::vector<std::uint64_t>(700)]() mutable {
    for (std::uint64_t& value : values) value = next_random(state);
    std::ranges::sort(values);
    return values.front();
  });
}

// Starting a thread costs the same in every build, so here the slowdown is a wait for that share of the time taken.
Operation two_threads(int extra_percent) {
  return [extra_percent, state = std::uint64_t{6}]() mutable {
    using Clock = std::chrono::steady_clock;
    const auto started = Clock::now();
    std::uint64_t other = state + 1;
    std::thread helper([&other] { churn(other, 100'000); });
    churn(state, 100'000);
    helper.join();
    for (const auto end = started + (Clock::now() - started) * (100 + extra_percent) / 100; Clock::now() < end;) {
    }
    return state += other;
  };
}

Operation string_search(int extra_percent) {
  std::uint64_t seed = 7;
  std::string text(100'000, ' ');
  for (char& letter : text) letter = static_cast<char>('a' + next_random(seed) % 26);
  return in_units(extra_percent, [state = seed, text]() mutable {
    return std::string_view(text).substr(next_random(state) % 90'000, 4000).find("bench!");
  });
}

// One operation in 20,000 flushes, which is a sixth of the base's time. The slowdown is in that flush alone.
Operation rare_stall(int extra_percent) {
  constexpr int period = 20'000;
  constexpr int steps = 500;
  const int stall_steps = period * steps / 500 * (100 + 6 * extra_percent);
  return [stall_steps, count = 0, state = std::uint64_t{8}]() mutable {
    return churn(state, steps + (++count % period == 0 ? stall_steps : 0));
  };
}

// The first 20,000 operations take twice as long, in every build. The slowdown is in the steady state alone.
Operation slow_warmup(int extra_percent) {
  constexpr long cold_count = 20'000;
  return [extra_percent, count = 0L, state = std::uint64_t{9}]() mutable {
    return churn(state, ++count < cold_count ? 1000 : 5 * (100 + extra_percent));
  };
}

}  // namespace

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> all{
      {"arithmetic", arithmetic},         {"allocation", allocation},   {"branches", branches},
      {"hash_table", hash_table},         {"system_call", system_call}, {"string_search", string_search},
      {"long_operation", long_operation}, {"two_threads", two_threads}, {"rare_stall", rare_stall},
      {"slow_warmup", slow_warmup},
  };
  return all;
}

}  // namespace calibration
