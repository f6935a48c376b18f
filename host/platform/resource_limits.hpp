#pragma once
// The CPUs and memory that this process may use.

#include <cstdint>
#include <filesystem>
#include <vector>

namespace host {

struct ResourceLimits {
  std::vector<int> cpus;  ///< The affinity mask. Its first `core_count` CPUs are on different cores.
  std::size_t core_count = 0;
  double cpu_quota = 0;  ///< In CPUs; infinite if there is none.
  double memory_bytes = 0;
};

/// Applies the limits of this process's control group and of those above it, in either version of cgroups. `root` is
/// the directory that holds /proc and /sys.
[[nodiscard]] ResourceLimits read_resource_limits(const std::filesystem::path& root = "/");

}  // namespace host
