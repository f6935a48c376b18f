#include "platform/resource_limits.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>

namespace host {
namespace {

/// Returns the file's first two numbers. One that is absent, negative or "max" is infinite.
std::pair<double, double> read_limit_file(const std::filesystem::path& path) {
  double first = 0;
  double second = 0;
  std::ifstream(path) >> first >> second;
  return {first > 0 ? first : INFINITY, second > 0 ? second : INFINITY};
}

void apply_cgroup_limits(const std::filesystem::path& directory, ResourceLimits& limits) {
  const std::pair version_1_quota{read_limit_file(directory / "cpu.cfs_quota_us").first,
                                  read_limit_file(directory / "cpu.cfs_period_us").first};
  for (const auto& [quota, period] : {read_limit_file(directory / "cpu.max"), version_1_quota}) {
    if (std::isfinite(period)) limits.cpu_quota = std::min(limits.cpu_quota, quota / period);
  }
  for (const char* name : {"memory.max", "memory.limit_in_bytes"})
    limits.memory_bytes = std::min(limits.memory_bytes, read_limit_file(directory / name).first);
}

}  // namespace

ResourceLimits read_resource_limits(const std::filesystem::path& root) {
  ResourceLimits limits{.cpu_quota = INFINITY,
                        .memory_bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::set<std::string> cores;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &allowed)) continue;
    std::string siblings = std::to_string(cpu);
    std::ifstream(root / fmt::format("sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)) >> siblings;
    const auto position = cores.insert(siblings).second ? std::ssize(cores) - 1 : std::ssize(limits.cpus);
    limits.cpus.insert(limits.cpus.begin() + position, cpu);
  }
  limits.core_count = cores.size();

  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    std::filesystem::path directory = root / "sys/fs/cgroup" / controllers;
    apply_cgroup_limits(directory, limits);
    for (const auto& name : std::filesystem::path(path).relative_path()) apply_cgroup_limits(directory /= name, limits);
  }
  return limits;
}

}  // namespace host
