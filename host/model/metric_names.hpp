#pragma once
// The metrics that the host derives from operations and spans.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

namespace host {

/// The metrics that have rules of their own.
enum class MetricId : std::uint8_t { other, time, p95, peak_memory, max_rate };

inline constexpr const char* time_metric = "time";
inline constexpr const char* memory_metric = "peak_memory";
inline constexpr const char* max_rate_metric = "max_rate";

inline MetricId identify_metric(std::string_view name) {
  if (name == time_metric) return MetricId::time;
  if (name == memory_metric) return MetricId::peak_memory;
  return name == "p95" ? MetricId::p95 : MetricId::other;
}

struct Percentile {
  std::string_view name;
  double quantile;

  /// Returns the minimum sample count at which this percentile differs from the maximum.
  [[nodiscard]] double min_samples() const { return std::round(1 / (1 - quantile)); }
};

inline constexpr auto percentiles =
    std::to_array<Percentile>({{"p50", 0.5}, {"p75", 0.75}, {"p95", 0.95}, {"p99", 0.99}});

inline const Percentile* find_percentile(std::string_view name) {
  const auto* found = std::ranges::find(percentiles, name, &Percentile::name);
  return found == percentiles.end() ? nullptr : found;
}

/// An event count or resource that a separate process measures per operation.
struct Counter {
  std::string_view name;
  std::string_view unit;
  double min_difference;  ///< A smaller difference is not reported as a cause.
};

inline constexpr auto counters = std::to_array<Counter>({{"allocations", "", 0.01},
                                                         {"allocated_bytes", "B", 1},
                                                         {"cpu_time", "ns", 0},
                                                         {"page_faults", "", 0.01},
                                                         {"context_switches", "", 0.01},
                                                         {"instructions", "", 1},
                                                         {"cycles", "", 1},
                                                         {"cache_misses", "", 0.01},
                                                         {"branch_misses", "", 0.01}});

inline const Counter* find_counter(std::string_view name) {
  const auto* found = std::ranges::find(counters, name, &Counter::name);
  return found == counters.end() ? nullptr : found;
}

/// Returns true if `name` is one of the durations that every measured scenario has.
inline bool is_timing_metric(std::string_view name) {
  return name == time_metric || name == "max" || find_percentile(name) != nullptr;
}

}  // namespace host
