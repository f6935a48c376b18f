#include "hardware_counters/hardware_counter.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace hardware_counters {

// The source of a kind of core lists its CPUs in `cpus`. Sources outside the cores have `cpumask` instead.
std::vector<std::uint64_t> list_event_configs(std::uint64_t event, const std::filesystem::path& source_directory) {
  constexpr int source_type_shift = 32;  // PERF_PMU_TYPE_SHIFT
  std::vector<std::uint64_t> configs;
  std::error_code absent;
  for (const auto& source : std::filesystem::directory_iterator(source_directory, absent)) {
    if (!std::filesystem::exists(source.path() / "cpus", absent)) continue;
    std::uint64_t type = 0;
    if (!(std::ifstream(source.path() / "type") >> type)) return {};
    configs.push_back(type << source_type_shift | event);
  }
  std::ranges::sort(configs);
  return configs.size() > 1 ? configs : std::vector{event};
}

HardwareCounter::HardwareCounter(std::uint64_t event) {
  static const std::vector<std::uint64_t> source_configs = list_event_configs(0);
  for (const std::uint64_t source_config : source_configs) {
    perf_event_attr attributes{};
    attributes.size = sizeof attributes;
    attributes.type = PERF_TYPE_HARDWARE;
    attributes.config = source_config | event;
    attributes.inherit = attributes.exclude_kernel = attributes.exclude_hv = 1;
    attributes.pinned = 1;  // A multiplexed counter would undercount; a pinned one fails instead.
    descriptors_.push_back(
        static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
  }
}

HardwareCounter::~HardwareCounter() {
  for (const int descriptor : descriptors_) {
    if (descriptor >= 0) close(descriptor);
  }
}

double HardwareCounter::read_value() const {
  double total = descriptors_.empty() ? std::nan("") : 0;
  for (const int descriptor : descriptors_) {
    std::uint64_t count = 0;
    if (descriptor < 0 || read(descriptor, &count, sizeof count) != sizeof count) return std::nan("");
    total += static_cast<double>(count);
  }
  return total;
}

// Some hypervisors accept the event, and count nothing.
bool can_count_instructions() {
  const HardwareCounter counter(PERF_COUNT_HW_INSTRUCTIONS);
  return counter.read_value() > 0;
}

}  // namespace hardware_counters
