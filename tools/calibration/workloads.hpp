#pragma once
// Kinds of work that stress a timing method in different ways, shared by the plugin and the Google Benchmark program.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace calibration {

/// Does one operation, and returns a value that depends on all its work.
using Operation = std::function<std::uint64_t()>;

struct Workload {
  std::string name;
  /// Sets the work up so that it takes `extra_percent` longer than with 0.
  Operation (*make)(int extra_percent);
};

[[nodiscard]] const std::vector<Workload>& workloads();

/// The slowdown of this build. It is defined in a file of its own, so that all builds have the same machine code.
extern const int planted_percent;

}  // namespace calibration
