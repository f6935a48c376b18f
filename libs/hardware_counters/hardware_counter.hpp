#pragma once
// The processor's event counters, through perf_event_open(2).

#include <cstdint>
#include <filesystem>
#include <vector>

namespace hardware_counters {

/// Returns the `config` of one event for each kind of core, given the kernel's directory of event sources. An event
/// that names no kind counts only on the first, so it would miss a thread's time on the others of a hybrid CPU.
/// Returns no events if a kind cannot be identified.
[[nodiscard]] std::vector<std::uint64_t> list_event_configs(
    std::uint64_t event, const std::filesystem::path& source_directory = "/sys/bus/event_source/devices");

/// Counts a PERF_COUNT_HW_* event in this thread's user-space code, and in that of the threads that it starts.
class HardwareCounter {
 public:
  HardwareCounter(std::uint64_t event);
  HardwareCounter(const HardwareCounter&) = delete;
  HardwareCounter& operator=(const HardwareCounter&) = delete;
  ~HardwareCounter();

  /// Returns NaN unless the event is counted on every kind of core.
  [[nodiscard]] double read_value() const;

 private:
  std::vector<int> descriptors_;
};

[[nodiscard]] bool can_count_instructions();

}  // namespace hardware_counters
